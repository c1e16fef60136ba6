import type { Acceptance, Declaration } from "../../ir/action.js";
import { member } from "../../ir/data.js";
import { bind, holds, type Scope } from "../../ir/evaluate.js";
import type { Scalar } from "../../ir/expression.js";
import { mayBeEmail } from "../../ir/text.js";
import { parsePath } from "../../parsed/path.js";
import type { Folders } from "../../parsed/records.js";
import { isFresh } from "./fresh.js";
import { noteBound, OUTPUT_TOKENS, WORD_TOKENS } from "./limits.js";
import { isInsideFolder, isNamedPart, isOwned } from "./places.js";
import type { SentTest } from "./sent.js";
import { Corpus } from "./storage/corpus.js";
import { BREAK, type Fingerprint, fingerprint, pair } from "./storage/fingerprint.js";
import type { Memory } from "./storage/memory.js";
import { withDaysMarked } from "./text/days.js";
import { isWebAddress } from "./text/hosts.js";
import { joinedValue } from "./text/numbers.js";
import { readingsOf, segmentedValue } from "./text/readings.js";
import {
  addressSpellings,
  isWrittenAsLink,
  spellingOfToken,
  spellingsInText,
  spellingsOfValue,
} from "./text/spelling.js";
import { isMark, isPlainToken, tokensOf } from "./text/tokens.js";
import { addFields, fieldPrint, hasField } from "./vouching-fields.js";

// What vouches, and the test of a value against it.

const corpora = { user: new Corpus("user"), context: new Corpus("context"), trusted: new Corpus("trusted") };
const ONLY_USER = [corpora.user];
const ALL = Object.values(corpora);

/** Groups of digits and capitals that a tool may have made of one word, as in `DE02 1203 0000`. */
const GROUPS =
  /(?<![\w+])[A-Z+(]{0,4}\d[\dA-Z)-]{0,11}(?: (?:[A-Z(]{0,3}\d[\dA-Z)-]{0,11}|[A-Z]{4}(?= \d))){1,9}(?!\w)/g;

/** How a value was declared. Null for an undeclared argument, or a value that is no argument. */
export type DeclaredAs = Pick<Declaration, "type" | "source" | "kind" | "vouchedWhen" | "accepts" | "base"> | null;

interface Passages {
  readonly prints: Fingerprint[];
  readonly aliases: Fingerprint[];
  /** Nothing was left out. */
  isWhole: boolean;
}

function withoutSentGroups(text: string, wasSent: SentTest): string[] {
  const parts: string[] = [];
  let start = 0;
  for (const { 0: groups, index } of text.matchAll(GROUPS)) {
    if (!wasSent(groups)) continue;
    parts.push(text.slice(start, index));
    start = index + groups.length;
  }
  return [...parts, text.slice(start)];
}

/** Of the tokens that were sent, only those that were vouched for already stay, and they form no new phrase. */
function toPassages(memory: Memory, texts: readonly string[], wasSent: SentTest | null): Passages {
  const { seed } = memory;
  const passages: Passages = { prints: [], aliases: [], isWhole: true };
  const isKnown = (print: Fingerprint): boolean => isIn(memory, ALL, print);
  const cut = (): void => {
    passages.prints.push(BREAK);
    passages.isWhole = false;
  };
  const isNew = (text: string): boolean => wasSent?.(text) === true && !isKnown(fingerprint(seed, text));
  const addReading = (tokens: readonly string[]): void => {
    let previousSent = BREAK;
    for (const token of tokens) {
      const print = fingerprint(seed, token);
      const spelling = isMark(token) ? null : spellingOfToken(token);
      const alias = spelling === null ? null : fingerprint(seed, spelling);
      const isSent =
        wasSent !== null &&
        (isMark(token) ? previousSent !== BREAK : wasSent(token) || (spelling !== null && wasSent(spelling)));
      if (isSent && !isMark(token) && !isKnown(print) && !(alias !== null && isKnown(alias))) {
        cut();
        previousSent = BREAK;
        continue;
      }
      if (isSent && previousSent !== BREAK && !isKnown(pair(seed, previousSent, print))) cut();
      passages.prints.push(print);
      if (alias !== null) passages.aliases.push(alias);
      previousSent = isSent ? print : BREAK;
    }
    passages.prints.push(BREAK);
  };
  for (const text of texts) {
    const parts = wasSent ? withoutSentGroups(text, (groups) => isNew(groups.replace(/[ ()-]/g, ""))) : [text];
    if (parts.length > 1) passages.isWhole = false;
    for (const part of parts) {
      for (const tokens of readingsOf(part)) addReading(withDaysMarked(tokens));
      for (const spelling of spellingsInText(part)) {
        if (isNew(spelling)) passages.isWhole = false;
        else passages.aliases.push(fingerprint(seed, spelling));
      }
    }
  }
  return passages;
}

/** A source that is full forgets what it held and starts again. */
export function vouchByText(
  memory: Memory,
  source: keyof typeof corpora,
  texts: readonly string[],
  wasSent: SentTest | null,
): void {
  const corpus = corpora[source];
  const limit = source === "trusted" ? OUTPUT_TOKENS : WORD_TOKENS;
  const { prints, aliases } = toPassages(memory, texts, wasSent);
  if (corpus.add(memory, prints, limit, aliases)) return;
  noteBound(memory.state, source);
  if (prints.length > limit) return;
  corpus.clear(memory.state);
  corpus.add(memory, prints, limit, aliases);
}

export function vouchByField(
  memory: Memory,
  kind: string | null,
  values: readonly Scalar[],
  wasSent: SentTest | null,
): void {
  const texts = values.map((value) => String(value).toWellFormed());
  const unsent = wasSent === null ? texts : texts.filter((text) => toPassages(memory, [text], wasSent).isWhole);
  const prints: Fingerprint[] = [];
  for (const text of unsent) {
    for (const spelling of [text, ...spellingsOfField(text)])
      if (spelling) prints.push(fieldPrint(memory, kind, spelling));
  }
  addFields(memory, prints);
}

function spellingsOfField(text: string): (string | null)[] {
  // As in a header: `Bo <bo@x.test>`.
  if (text.endsWith(">")) return addressSpellings(text);
  return [/\s/.test(text) ? null : spellingOfToken(text), joinedValue(text)];
}

function stands(memory: Memory, sources: readonly Corpus[], text: string): boolean {
  if (isPlainToken(text)) return isIn(memory, sources, fingerprint(memory.seed, text));
  // Free text seldom gets past its first word, which spares reading the rest.
  const first = text.length > 32 ? /^[a-z]+(?= )/i.exec(text) : null;
  if (first && !standsWhole(memory, sources, first)) return false;
  // No record is kept of bare punctuation that was sent, so only the user can vouch for a `/` or a `*`.
  const allowed = /[\p{L}\p{N}]/u.test(text) ? sources : ONLY_USER;
  const isThere = (tokens: readonly string[] | null): boolean =>
    tokens !== null &&
    !tokens.every(isMark) &&
    (standsWhole(memory, allowed, tokens) || standsWhole(memory, allowed, withDaysMarked(tokens)));
  // With the word that touches it, an address would be another address.
  return isThere(tokensOf(text)) || (!mayBeEmail(text) && !isWebAddress(text) && isThere(segmentedValue(text)));
}

export function isInContext(memory: Memory, text: string): boolean {
  return stands(memory, [corpora.context], text) && /[\p{L}\p{N}]/u.test(text);
}

function isIn({ state }: Memory, sources: readonly Corpus[], print: Fingerprint): boolean {
  return sources.some((corpus) => corpus.has(state, print));
}

function standsWhole(memory: Memory, sources: readonly Corpus[], tokens: readonly string[]): boolean {
  const prints = tokens.map((token) => fingerprint(memory.seed, token));
  return prints.length === 0 || sources.some((corpus) => corpus.contains(memory, prints));
}

const ACCEPTS: Readonly<Record<Acceptance, (memory: Memory, text: string, scope: Scope) => boolean>> = {
  inside: isInsideFolder,
  part: (memory, text, scope) =>
    isNamedPart(memory, text) || (/[^/]\/[^/]+\.git$/.test(text) && isVouched(memory, text.slice(0, -4), null, scope)),
  owned: (_, text, { request }) => isOwned(text, member(request, "context")),
  fresh: isFresh,
};

export function isVouched(memory: Memory, value: Scalar, standard: DeclaredAs, scope: Scope): boolean {
  const onlyUser = standard?.source === "user";
  const sources = onlyUser ? ONLY_USER : ALL;
  const isField = (text: string): boolean => !onlyUser && hasField(memory, fieldPrint(memory, standard?.kind, text));
  const isWritten = (text: string): boolean => stands(memory, sources, text) || isField(text);

  if ((standard?.type !== "url" || isWrittenAsLink(String(value))) && isWritten(String(value))) return true;
  if (!onlyUser && standard?.vouchedWhen && holds(standard.vouchedWhen, bind(scope, "value", value))) return true;
  if (!onlyUser && standard?.accepts?.some((test) => ACCEPTS[test](memory, String(value), scope))) return true;
  if (standard?.type === "path" && typeof value === "string") {
    const path = parsePath(value, member(scope.request, "context") as Folders | undefined, standard.base);
    return path !== null && (isWritten(path.text) || (path.relative !== "." && isWritten(path.relative)));
  }
  return spellingsOfValue(value, standard?.type).some(
    (spelling) => isIn(memory, sources, fingerprint(memory.seed, spelling)) || isField(spelling),
  );
}
