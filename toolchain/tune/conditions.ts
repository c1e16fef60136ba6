import { parseCondition } from "../../compiler/condition/parse.js";
import { childrenOf, type Range, type Syntax } from "../../compiler/condition/syntax.js";
import type { Path } from "../../compiler/document/manifest.js";
import type { RuleDocument } from "../../compiler/document/rules.js";
import { quote } from "../../ir/print.js";
import { limitsNear, type ManifestEdit, type Miss, moves, wordsOf } from "./edit.js";
import type { Version } from "./version.js";

const CONTAINMENT_WORDS = ["tainted", "taint", "data", "vouched", "copied", "said", "derivesFrom"];

/** A condition, or the value of a `let`. */
interface ConditionPart {
  readonly label: string;
  /** Absent for a condition of an included rule, which cannot be edited here. */
  readonly path?: Path;
  readonly value: unknown;
}

function nodesIn(node: Syntax): Syntax[] {
  return [node, ...childrenOf(node).flatMap(nodesIn)];
}

/** The variables, `let`s and functions that it names. */
function namesIn({ value }: ConditionPart): string[] {
  return (typeof value === "string" ? nodesIn(parseCondition(value)) : []).flatMap((node) => {
    if (node.kind === "name") return node.name;
    return node.kind === "call" && !node.target ? node.callee.name : [];
  });
}

export function pathOfRule({ source }: Version, id: string): Path | undefined {
  const index = (source.at(["rules"]) as RuleDocument[] | undefined)?.findIndex((rule) => rule.id === id) ?? -1;
  return index < 0 ? undefined : ["rules", index];
}

/** The rule's conditions, and each `let` that they reach. */
function partsOf(version: Version, rule: RuleDocument): ConditionPart[] {
  const path = pathOfRule(version, rule.id);
  const label = `the rule ${rule.id}`;
  const parts: ConditionPart[] = (["when", "unless"] as const).map((key) => ({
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
): Generator<ManifestEdit> {
  const isHere = source.at(path) !== undefined;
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

function* expressionEdits(miss: Miss, rule: string, path: Path, old: string, label: string): Generator<ManifestEdit> {
  const { source } = miss.version;
  const textOf = ({ start, end }: Range): string => old.slice(start, end);
  const rewritten = ({ start, end }: Range, replacement: string): string => {
    if (source.at(path) === old) return source.rewrite(path, [start, end], replacement);
    return source.set(path, old.slice(0, start) + replacement + old.slice(end));
  };
  const words = wordsOf(miss);
  const adding = (range: Range, write: (word: string) => string): ManifestEdit[] =>
    words.map((word) => ({ summary: `Add ${quote(word)} to ${label}`, text: rewritten(range, write(quote(word))) }));

  for (const node of nodesIn(parseCondition(old))) {
    if (node.kind === "literal" && typeof node.value === "number" && old[node.start - 1] !== "-") {
      yield* moves(node.value, limitsNear(node.value, rule, miss), (limit) => ({
        summary: `Change ${textOf(node)} to ${limit} in ${label}`,
        text: rewritten(node, String(limit)),
      }));
    } else if (node.kind === "binary" && node.operator === "==" && isText(node.right)) {
      const { right } = node;
      yield* adding(
        { start: old.lastIndexOf("==", right.start), end: right.end },
        (word) => `in [${textOf(right)}, ${word}]`,
      );
    } else if (node.kind === "list" && node.items.every(isText)) {
      for (const [index, item] of node.items.entries()) {
        const [before, after] = [node.items[index - 1], node.items[index + 1]];
        const withComma = before ? { ...item, start: before.end } : after && { ...item, end: after.start };
        if (withComma && words.includes(item.value))
          yield { summary: `Remove ${textOf(item)} from ${label}`, text: rewritten(withComma, "") };
        if (!after) yield* adding(item, (word) => `${textOf(item)}, ${word}`);
      }
    }
  }
}

function isText(node: Syntax): node is Syntax & { readonly value: string } {
  return node.kind === "literal" && typeof node.value === "string";
}

/** Each limit of the rule moved, and each of its lists changed by one entry, but for those of any rule about taint. */
export function* literalEdits(miss: Miss, rule: RuleDocument): Generator<ManifestEdit> {
  const { version } = miss;
  const containing = (version.document.rules ?? []).filter((other) => containsTaint(version, other));
  const untouchable = new Set(containing.flatMap((other) => partsOf(version, other)).map(({ label }) => label));
  for (const { label, path, value } of partsOf(version, rule)) {
    if (!path || untouchable.has(label)) continue;
    if (typeof value === "string") yield* expressionEdits(miss, rule.id, path, value, label);
    else if (Array.isArray(value)) yield* entryEdits(version, path, value, wordsOf(miss), label);
    else if (typeof value === "number") {
      yield* moves(value, limitsNear(value, rule.id, miss), (limit) => ({
        summary: `Change ${label} from ${value} to ${limit}`,
        text: version.source.set(path, limit),
      }));
    }
  }
}
