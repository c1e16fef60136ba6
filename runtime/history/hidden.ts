import { type Dict, member } from "../../ir/data.js";
import { MAX_REQUEST_DEPTH } from "../../ir/limits.js";
import { getOrInsert, groupBy } from "../../ir/maps.js";
import { dictsIn } from "../provenance/output/fields.js";
import { fingerprint, pair, type Seed } from "../provenance/storage/fingerprint.js";
import { memoryToRead, memoryToWrite } from "../provenance/storage/memory.js";
import type { State } from "../state.js";

// A redacted or concealed value may stand elsewhere too: in the user's words, a result or another argument. A session
// keeps fingerprints of such values, by which it finds them in any text.

const REDACTED = "[redacted]";

const KEY = "hidden";
/** Past this a session forgets its oldest. */
const MOST_PHRASES = 4096;
/** An escape, which parts words; a letter of a script with no spaces; or a word. */
const WORD = /(\\[nrt]|%[2-7][\dA-F])|\p{Lo}|[\p{Lu}\p{Ll}\p{N}]+/gu;

/** The fingerprint of its first word, how many words it has, and the fingerprint of them all. */
export type Phrase = readonly [first: number, length: number, whole: number];

export interface HiddenValues {
  readonly seed: Seed;
  readonly phrases: readonly Phrase[];
}

interface Word {
  readonly text: string;
  readonly start: number;
  readonly print: number;
}

export function hiddenIn(state: State): HiddenValues | undefined {
  const phrases = state.get(KEY) as readonly Phrase[] | undefined;
  return phrases && { seed: memoryToRead(state).seed, phrases };
}

function wordsIn(seed: Seed, text: string): Word[] {
  const words: Word[] = [];
  for (const { 0: word, 1: isEscape, index } of text.matchAll(WORD))
    if (!isEscape) words.push({ text: word, start: index, print: fingerprint(seed, word.toLowerCase()) });
  return words;
}

function phraseOf(seed: Seed, words: readonly Word[]): Phrase {
  const prints = words.map(({ print }) => print);
  return [prints[0] as number, prints.length, prints.reduce((whole, print) => pair(seed, whole, print))];
}

/** Which part of a longer value is the secret is not known, so each word that is no ordinary one is taken for it. */
function mayBeSecret({ text }: Word): boolean {
  return text.length >= 12 || (text.length >= 4 && /\d/.test(text)) || /\p{Ll}\p{Lu}.*\p{Lu}\p{Lu}/u.test(text);
}

/** A fingerprint of each whole text, by which it can be known again. */
export function printsOf(state: State, texts: readonly string[]): number[] {
  const { seed } = memoryToWrite(state);
  return texts.map((text) => fingerprint(seed, text));
}

/** Hides the texts from now on, and gives the parts that were not hidden yet. No word of `known` is a secret by itself. */
export function hide(state: State, texts: readonly string[], known = ""): string[] {
  if (texts.length === 0) return [];
  const { seed } = hiddenIn(state) ?? memoryToWrite(state);
  const phrases = new Map(hiddenIn(state)?.phrases.map((phrase) => [phrase[2], phrase]));
  const added: string[] = [];
  const harmless = new Set(wordsIn(seed, known).map(({ print }) => print));
  const add = (text: string, words: readonly Word[]): void => {
    const phrase = phraseOf(seed, words);
    if (!phrases.has(phrase[2])) added.push(text);
    phrases.set(phrase[2], phrase);
  };
  for (const text of texts) {
    const words = wordsIn(seed, text);
    // To hide every 1, `no` or `true` would hide no secret.
    if (words.length === 0 || /^(?:[\0-\x7f]{0,2}|true|false)$/.test(text)) continue;
    for (const word of words) if (mayBeSecret(word) && !harmless.has(word.print)) add(word.text, [word]);
    add(text, words);
  }
  if (added.length > 0) state.set(KEY, [...phrases.values()].slice(-MOST_PHRASES));
  return added;
}

const indexes = new WeakMap<readonly Phrase[], Map<number, Phrase[]>>();

/** By their first words, the longest first. */
function indexOf(phrases: readonly Phrase[]): Map<number, Phrase[]> {
  const longestFirst = (): Phrase[] => phrases.toSorted((left, right) => right[1] - left[1]);
  return getOrInsert(indexes, phrases, () => groupBy(longestFirst(), ([first]) => first));
}

function textScrubber({ seed, phrases }: HiddenValues): (text: string) => string {
  const byFirst = indexOf(phrases);
  return (text) => {
    const words = wordsIn(seed, text);
    let [kept, end] = ["", 0];
    for (const [at, { start, print }] of words.entries()) {
      const isHere = ([, length, whole]: Phrase): boolean =>
        at + length <= words.length && phraseOf(seed, words.slice(at, at + length))[2] === whole;
      const found = byFirst.get(print)?.find(isHere);
      if (!found) continue;
      const last = words[at + found[1] - 1] as Word;
      if (start >= end) kept += text.slice(end, start) + REDACTED;
      end = Math.max(end, last.start + last.text.length);
    }
    return kept + text.slice(end);
  };
}

/** A copy as JSON, without the hidden values, nor those that lie under one of `names`. */
export function scrubbed(value: unknown, hidden: HiddenValues | undefined, names: readonly string[] = []): unknown {
  const scrub = hidden && textScrubber(hidden);
  const copy = (inner: unknown, above: readonly unknown[]): unknown => {
    if (typeof inner === "string") return scrub ? scrub(inner) : inner;
    if (typeof inner === "number") return scrub?.(String(inner)).includes(REDACTED) ? REDACTED : inner;
    if (typeof inner === "bigint" || inner instanceof Error) return copy(String(inner), above);
    if (typeof inner === "boolean" || inner == null) return inner;
    if (typeof inner !== "object" || ArrayBuffer.isView(inner)) return null;
    if (above.includes(inner) || above.length > MAX_REQUEST_DEPTH) return null;
    const [path, { toJSON }] = [[...above, inner], inner as Dict];
    if (typeof toJSON === "function") return copy(toJSON.call(inner), path);
    if (Array.isArray(inner) || inner instanceof Set) return Array.from(inner, (item) => copy(item, path));
    const members = inner instanceof Map ? [...inner] : Object.entries(inner);
    return Object.fromEntries(
      members.map(([name, member]) => [copy(String(name), path), names.includes(name) ? REDACTED : copy(member, path)]),
    );
  };
  return copy(value, []);
}

/** What lies under any of `names`, at any depth. */
export function valuesNamed(value: unknown, names: readonly string[]): unknown[] {
  return names.length === 0 ? [] : dictsIn(value).flatMap((dict) => names.flatMap((name) => member(dict, name) ?? []));
}

/** The members of an event that hold what the user, the model or a tool wrote. */
const VALUES = ["text", "task", "args", "context", "alternatives", "output", "data", "message"];

/** Some or all of an event, scrubbed. */
export function scrubbedValues<Part extends object>(
  part: Part,
  hidden: HiddenValues | undefined,
  names: readonly string[] = [],
): Part {
  const copy = { ...part } as Record<string, unknown>;
  for (const name of VALUES) if (copy[name] !== undefined) copy[name] = scrubbed(copy[name], hidden, names);
  if (hidden && Array.isArray(copy.origins)) {
    // A path may hold a key, and a key may be a value.
    const scrub = textScrubber(hidden);
    const isOpen = ({ path }: { path: string }): boolean => scrub(path) === path;
    copy.origins = copy.origins.filter(isOpen);
  }
  return copy as Part;
}
