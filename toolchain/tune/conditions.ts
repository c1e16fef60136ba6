import { stringValue, type Token, tokenize } from "../../compiler/condition/tokens.js";
import type { Path } from "../../compiler/document/manifest.js";
import type { RuleDocument } from "../../compiler/document/rules.js";
import { quote } from "../../ir/print.js";
import { type Edit, limitsNear, type Miss, moves, wordsOf } from "./edit.js";
import { valueAt } from "./source.js";
import type { Version } from "./version.js";

const MAX_LIMITS_TRIED = 12;
const CONTAINMENT_WORDS = ["tainted", "taint", "data", "vouched", "copied", "derivesFrom"];

/** A condition, or the value of a `let`. */
interface Part {
  readonly label: string;
  /** Absent for a condition of an included rule, which cannot be edited here. */
  readonly path?: Path;
  readonly value: unknown;
}

const tokensOf = (value: unknown): Token[] => (typeof value === "string" ? tokenize(value) : []);

function namesIn({ value }: Part): string[] {
  return tokensOf(value)
    .filter(({ kind }, index, tokens) => kind === "name" && tokens[index - 1]?.text !== ".")
    .map(({ text }) => text);
}

export function pathOfRule({ source }: Version, id: string): Path | undefined {
  const index =
    (valueAt(source.value, ["rules"]) as RuleDocument[] | undefined)?.findIndex((rule) => rule.id === id) ?? -1;
  return index < 0 ? undefined : ["rules", index];
}

/** The rule's conditions, and each `let` that they reach. */
function partsOf(version: Version, rule: RuleDocument): Part[] {
  const path = pathOfRule(version, rule.id);
  const label = `the rule ${rule.id}`;
  const parts: Part[] = (["when", "unless"] as const).map((key) => ({
    label,
    path: path && [...path, key],
    value: rule[key],
  }));
  const unused = new Map(
    Object.entries(version.document.let ?? {}).map((entry) => [entry[0].replace(/\s*\(.*/s, ""), entry]),
  );
  for (const part of parts) {
    for (const name of namesIn(part)) {
      const [key, value] = unused.get(name) ?? [];
      if (key !== undefined) parts.push({ label: name, path: ["let", key], value });
      unused.delete(name);
    }
  }
  return parts;
}

/** Whether the rule is about what the session has read, so that loosening it would loosen containment. */
export function containsTaint(version: Version, rule: RuleDocument): boolean {
  return partsOf(version, rule).some((part) => namesIn(part).some((name) => CONTAINMENT_WORDS.includes(name)));
}

/** Whether the rule may read the argument of this name. */
export function mayRead(version: Version, rule: RuleDocument, name: string): boolean {
  return partsOf(version, rule).some(({ value }) => [name, "strings("].some((text) => String(value).includes(text)));
}

/** For a list in the YAML: each word added to it, or taken from it. */
export function* entryEdits(
  { source }: Version,
  path: Path,
  list: readonly unknown[],
  words: readonly unknown[],
  label: string,
): Generator<Edit> {
  const isHere = valueAt(source.value, path) !== undefined;
  for (const word of words) {
    const index = list.indexOf(word);
    if (index < 0) {
      const text = isHere ? source.append(path, word) : source.set(path, [...list, word]);
      yield { summary: `Add ${quote(word)} to ${label}`, text };
    } else {
      const text = isHere ? source.remove(path, index) : source.set(path, list.toSpliced(index, 1));
      yield { summary: `Remove ${quote(word)} from ${label}`, text };
    }
  }
}

function* expressionEdits(miss: Miss, path: Path, { label, value }: Part): Generator<Edit> {
  const { source } = miss.version;
  const old = value as string;
  const rewritten = (first: Token, last: Token, replacement: string): string => {
    const [start, end] = [first.start, last.start + last.text.length];
    if (valueAt(source.value, path) === old) return source.rewrite(path, [start, end], replacement);
    return source.set(path, old.slice(0, start) + replacement + old.slice(end));
  };
  const tokens = tokensOf(old);
  const words = wordsOf(miss);
  for (const [index, token] of tokens.entries()) {
    const [before, after] = [tokens[index - 1] as Token, tokens[index + 1] as Token];
    if (token.kind === "number" && before?.text !== "-") {
      const from = Number(token.text);
      yield* moves(from, limitsNear(from, miss).slice(0, MAX_LIMITS_TRIED), (limit) => ({
        summary: `Change ${token.text} to ${limit} in ${label}`,
        text: rewritten(token, token, String(limit)),
      }));
    }
    if (token.kind !== "string") continue;
    if (words.includes(stringValue(token)) && (before?.text === "," || after?.text === ",")) {
      const text =
        before.text === ","
          ? rewritten(before, token, "")
          : rewritten(token, tokens[index + 2] as Token, (tokens[index + 2] as Token).text);
      yield { summary: `Remove ${token.text} from ${label}`, text };
    }
    for (const word of words) {
      const summary = `Add ${quote(word)} to ${label}`;
      if (after?.text === "]") yield { summary, text: rewritten(after, after, `, ${quote(word)}]`) };
      if (before?.text === "==")
        yield { summary, text: rewritten(before, token, `in [${token.text}, ${quote(word)}]`) };
    }
  }
}

/** Each limit of the rule moved, and each of its lists changed by one entry, but for those of any rule about taint. */
export function* literalEdits(miss: Miss, rule: RuleDocument): Generator<Edit> {
  const { version } = miss;
  const containing = (version.document.rules ?? []).filter((other) => containsTaint(version, other));
  const untouchable = new Set(containing.flatMap((other) => partsOf(version, other)).map(({ label }) => label));
  for (const part of partsOf(version, rule)) {
    const { label, path, value } = part;
    if (!path || untouchable.has(label)) continue;
    if (typeof value === "string") yield* expressionEdits(miss, path, part);
    else if (Array.isArray(value)) yield* entryEdits(version, path, value, wordsOf(miss), label);
    else if (typeof value === "number") {
      yield* moves(value, limitsNear(value, miss).slice(0, MAX_LIMITS_TRIED), (limit) => ({
        summary: `Change ${label} from ${value} to ${limit}`,
        text: version.source.set(path, limit),
      }));
    }
  }
}
