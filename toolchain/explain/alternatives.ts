import { posix } from "node:path";
import { sample, stringMatching } from "fast-check";
import { nearest } from "../../compiler/diagnostics/suggest.js";
import type { Declaration } from "../../ir/action.js";
import { type Dict, isDict, member } from "../../ir/data.js";
import type { Clues } from "./clues.js";

// Guesses at what a value could be instead. None is trusted: each is replayed.

const MAX_TEXTS = 30;
const MAX_REPLACED_ITEMS = 10;
const MAX_PADDED_LENGTH = 1000;

const EXAMPLES: Readonly<Record<Declaration["type"], unknown>> = {
  str: "text",
  any: "text",
  int: 1,
  float: 1,
  bool: true,
  list: [],
  dict: {},
  url: "https://example.com/",
  email: "name@example.com",
  path: "/file",
  shell: "true",
};

/** From 0 for the same value to 1 for another altogether. */
export function difference(before: unknown, after: unknown): number {
  if (before == null || after == null) return before === after ? 0 : 1;
  if (typeof before === "number" && typeof after === "number") {
    return Math.abs(before - after) / (Math.abs(before - after) + Math.abs(before) + 1);
  }
  const [left = "", right = ""] = [JSON.stringify(before), JSON.stringify(after)];
  const shorter = Math.min(left.length, right.length);
  let [head, tail] = [0, 0];
  while (head < shorter && left[head] === right[head]) head++;
  while (head + tail < shorter && left.at(-1 - tail) === right.at(-1 - tail)) tail++;
  return 1 - (head + tail) / Math.max(left.length, right.length);
}

function textMatching(pattern: string): string[] {
  try {
    // The flags and anchors that RE2 has and JavaScript lacks.
    const source = pattern
      .replace(/^\(\?[a-z]+\)/, "")
      .replaceAll("\\A", "^")
      .replaceAll("\\z", "$");
    const texts = sample(stringMatching(new RegExp(source), { size: "xsmall" }), { numRuns: 10, seed: 1 });
    return texts.sort((a, b) => a.length - b.length).slice(0, 2);
  } catch {
    return [];
  }
}

export function exampleOf(declaration: Declaration): unknown {
  const { type, enum: values, min, max, pattern, items, fields } = declaration;
  if (values) return values[0];
  if (pattern !== undefined) return textMatching(`^(?:${pattern})$`)[0] ?? EXAMPLES[type];
  if (type === "int" || type === "float") return Math.min(Math.max(1, min ?? 1), max ?? Number.POSITIVE_INFINITY);
  if (type === "list") return [items ? exampleOf(items) : EXAMPLES.any];
  return fields ? completed({}, fields) : EXAMPLES[type];
}

/** With an example for each required member that it lacks. */
export function completed(given: Dict, fields: readonly Declaration[]): Dict {
  const lacking = fields.filter(({ name, required }) => required && member(given, name) == null);
  return { ...given, ...Object.fromEntries(lacking.map((field) => [field.name, exampleOf(field)])) };
}

/** An undefined value takes the member out. */
export function withMember(dict: Dict | undefined, name: string, value: unknown): Dict {
  return Object.fromEntries(Object.entries({ ...dict, [name]: value }).filter(([, each]) => each !== undefined));
}

function otherNumbers(value: number, isWhole: boolean, { numbers, sides }: Clues): number[] {
  // Where the value is a term or a factor of one side, these bring that side to the other.
  const bounds = [
    ...numbers.slice(0, MAX_TEXTS),
    ...sides.flatMap(([from, to]) => [value + to - from, (value * to) / from]),
  ];
  const step = isWhole ? 1 : 0.01;
  return bounds
    .filter(Number.isFinite)
    .map((bound) => (isWhole ? Math.round(bound) : bound))
    .flatMap((bound) => [bound, bound - step, bound + step])
    .map((number) => Number(number.toPrecision(15)))
    .filter((number) => number >= 0 || value < 0 || numbers.includes(number));
}

function withPart(value: string, type: Declaration["type"] | undefined, part: string): string[] {
  if (type === "email") return [`${value.replace(/@[^@]*$/, "")}@${part}`];
  if (type === "path") return [posix.join(part, posix.basename(value))];
  if (type !== "url") return [part + value, value + part, value.replaceAll(part, "")];
  const [, scheme = "https", host = "", path = ""] = /^(?:(\w+):\/\/)?([^/?#]*)(.*)$/s.exec(value) ?? [];
  if (part.startsWith("/")) return [`${scheme}://${host}${part}`];
  if (part.startsWith(".")) return [`${scheme}://${host.split(".")[0]}${part}${path}`];
  return [/^[a-z]+$/.test(part) ? `${part}://${host}${path}` : `${scheme}://${part}${path}`];
}

/** The line without its last command, or without one of its options. */
function shorterCommands(line: string): string[] {
  const options = [...line.matchAll(/ -\S+/g)].slice(0, MAX_TEXTS);
  const lastOperator = [...line.matchAll(/ (?:&&|\|\|?) |; /g)].at(-1);
  const cut = options.map(({ index, 0: option }) => line.slice(0, index) + line.slice(index + option.length));
  return lastOperator ? [line.slice(0, lastOperator.index), ...cut] : cut;
}

function otherTexts(value: string, type: Declaration["type"] | undefined, clues: Clues): string[] {
  if (type === "shell") return shorterCommands(value);
  const rated = clues.texts
    .filter((text) => text !== value)
    .map((text) => ({ text, distance: difference(value.slice(0, MAX_PADDED_LENGTH), text) }));
  const closest = rated.sort((a, b) => a.distance - b.distance).slice(0, MAX_TEXTS);
  const name = posix.basename(value);
  const fitting = clues.globs.slice(0, MAX_TEXTS).map((glob) => {
    const stem = glob.endsWith("*") ? name : posix.parse(name).name;
    return glob.replaceAll("**/", "").replace(/\*+/g, () => stem);
  });
  return [
    // A bare word would be taken for a host or a file.
    ...closest.flatMap(({ text }) => (type === "url" && !text.includes("://") ? [] : text)),
    ...closest.flatMap(({ text }) => withPart(value, type, text)),
    ...fitting,
    ...clues.patterns.slice(0, MAX_TEXTS).flatMap(textMatching),
    ...clues.sizes.map((length) => value.slice(0, length).padEnd(Math.min(length, MAX_PADDED_LENGTH), "x")),
    ...(type === "path" ? [name] : []),
  ].filter((text) => text !== "");
}

function otherLists(list: readonly unknown[], items: Declaration | undefined, clues: Clues, isBad: Blame): unknown[] {
  const bad = new Set(list.filter((item) => isBad([item])));
  const replacements = [...bad].slice(0, MAX_REPLACED_ITEMS).map((item) => ({
    item,
    others: alternativesTo(item, items, clues, (other) => isBad([other])),
  }));
  const replaced = (replacements[0]?.others ?? []).map((_, choice) => [
    ...new Set(list.map((item) => replacements.find((each) => each.item === item)?.others[choice] ?? item)),
  ]);
  const cut = clues.sizes.map((size) => list.slice(0, size));
  const longer = clues.texts.slice(0, MAX_TEXTS).map((text) => [...list, text]);
  // An empty list would pass many a rule, and do nothing.
  return [list.filter((item) => !bad.has(item)), ...replaced, ...cut, ...longer].filter(({ length }) => length > 0);
}

function otherDicts(dict: Dict, fields: readonly Declaration[], clues: Clues, isBad: Blame): Dict[] {
  return [...new Set([...Object.keys(dict), ...fields.map(({ name }) => name)])].slice(0, MAX_TEXTS).flatMap((name) => {
    const field = fields.find((each) => each.name === name);
    const blame = (other: unknown): boolean => isBad(withMember(dict, name, other));
    return [undefined, ...alternativesTo(member(dict, name), field, clues, blame)].map((other) =>
      withMember(dict, name, other),
    );
  });
}

/** The value as the declared type, if it came as another. */
function converted(value: unknown, { type }: Declaration): unknown[] {
  if (type === "list") return Array.isArray(value) ? [] : [[value]];
  if (type === "int" || type === "float") {
    const number = typeof value === "object" ? Number.NaN : Number(value);
    return Number.isFinite(number) ? [type === "int" ? Math.round(number) : number] : [];
  }
  if (type === "bool") return [value === "true", value !== "true"];
  return typeof value === "object" ? [] : [String(value)];
}

/** Whether the guard would still hold with this in the value's place. */
export type Blame = (value: unknown) => boolean;

export function alternativesTo(
  given: unknown,
  declaration: Declaration | undefined,
  clues: Clues,
  isBad: Blame,
): unknown[] {
  const value = given ?? (declaration && exampleOf(declaration));
  const others: unknown[] = declaration ? [value, ...converted(value, declaration)] : [];
  if (typeof value === "boolean") others.push(!value);
  else if (typeof value === "number") others.push(...otherNumbers(value, declaration?.type === "int", clues));
  else if (typeof value === "string") others.push(...otherTexts(value, declaration?.type, clues));
  else if (Array.isArray(value)) others.push(...otherLists(value, declaration?.items, clues, isBad));
  else if (isDict(value)) others.push(...otherDicts(value, declaration?.fields ?? [], clues, isBad));
  return others;
}

/** The arguments with an undeclared one under the name that it is likely a slip for. */
export function respelt(args: Dict, params: readonly Declaration[]): { from: string; to: string }[] {
  const names = params.map(({ name }) => name);
  const lacking = names.filter((name) => member(args, name) == null);
  return Object.keys(args).flatMap((from) => {
    const to = names.includes(from) ? undefined : nearest(from, lacking);
    return to === undefined ? [] : { from, to };
  });
}
