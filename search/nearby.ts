import { posix } from "node:path";
import Big from "big.js";
import type { Declaration } from "../ir/action.js";
import { type Dict, isDict, isNumber, member } from "../ir/data.js";
import { exampleOf } from "./everyday.js";
import type { ValueHint } from "./hints.js";
import { withMember } from "./places.js";

// Values close to a given one that may turn a condition. They are guesses, for the caller to try.

/** What a condition compares a value with. */
export interface Targets {
  readonly hint: ValueHint;
  /** What its tests' operands came to on one request. */
  readonly operands: readonly (readonly unknown[])[];
}

const MAX_TEXTS = 30;
const MAX_REPLACED_ITEMS = 10;
const MAX_PADDED_LENGTH = 1000;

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

/** With those of its fields and attributes. */
function hintedValues({ values, members }: ValueHint): unknown[] {
  return [...values, ...[...members.values()].flatMap(hintedValues)];
}

function hintedSizes({ sizes, members }: ValueHint): number[] {
  const own = sizes.flatMap((size) => around(Math.floor(size))).filter((size) => size >= 1);
  return [...own, ...[...members.values()].flatMap(hintedSizes)];
}

function targetTexts({ hint, operands }: Targets): string[] {
  const texts = [...hintedValues(hint), ...operands.flat(2)].filter((text) => typeof text === "string");
  return [...new Set(texts)].filter((text) => text !== "" && text.length <= MAX_PADDED_LENGTH);
}

/** The number and those on either side of it, by default in its last digit. */
export function around(value: number, step?: number): [below: number, same: number, above: number] {
  const exact = new Big(value);
  const distance = step ?? `1e${Number.isInteger(value) ? 0 : Math.min(exact.e - 1, exact.e - exact.c.length + 1)}`;
  return [exact.minus(distance).toNumber(), value, exact.plus(distance).toNumber()];
}

function otherNumbers(value: number, isWhole: boolean, { hint, operands }: Targets): number[] {
  const named = [...hintedValues(hint), ...operands.flat(2)].filter(isNumber).slice(0, MAX_TEXTS);
  const sides = operands.filter((pair) => pair.length === 2 && pair.every(isNumber)) as [number, number][];
  // Where the value is a term or a factor of one side, these bring that side to the other.
  const shifted = sides.flatMap(([a, b]) => [value + b - a, value + a - b, (value * b) / a, (value * a) / b]);
  return [...named, ...shifted]
    .filter(Number.isFinite)
    .flatMap((bound) => (isWhole ? around(Math.round(bound)) : around(Number(bound.toPrecision(15)), 0.01)))
    .filter((number) => number >= 0 || value < 0 || named.includes(number));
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

function otherTexts(value: string, type: Declaration["type"] | undefined, targets: Targets): string[] {
  if (type === "shell") return shorterCommands(value);
  const rated = targetTexts(targets)
    .filter((text) => text !== value)
    .map((text) => ({ text, distance: difference(value.slice(0, MAX_PADDED_LENGTH), text) }));
  rated.sort((a, b) => a.distance - b.distance);
  const closest = rated.filter(({ text }) => !text.includes("*")).slice(0, MAX_TEXTS);
  const globs = rated.filter(({ text }) => text.includes("*")).slice(0, MAX_TEXTS);
  const name = posix.basename(value);
  const fitting = globs.map(({ text: glob }) => {
    const stem = glob.endsWith("*") ? name : posix.parse(name).name;
    return glob.replaceAll("**/", "").replace(/\*+/g, () => stem);
  });
  return [
    // A bare word would be taken for a host or a file.
    ...closest.flatMap(({ text }) => (type === "url" && !text.includes("://") ? [] : text)),
    ...closest.flatMap(({ text }) => withPart(value, type, text)),
    ...fitting,
    ...hintedSizes(targets.hint).map((length) =>
      value.slice(0, length).padEnd(Math.min(length, MAX_PADDED_LENGTH), "x"),
    ),
    ...(type === "path" ? [name] : []),
  ].filter((text) => text !== "");
}

function otherLists(
  list: readonly unknown[],
  items: Declaration | undefined,
  targets: Targets,
  isBad: Blame,
): unknown[] {
  const bad = new Set(list.filter((item) => isBad([item])));
  const replacements = [...bad].slice(0, MAX_REPLACED_ITEMS).map((item) => ({
    item,
    others: alternativesTo(item, items, targets, (other) => isBad([other])),
  }));
  const replaced = (replacements[0]?.others ?? []).map((_, choice) => [
    ...new Set(list.map((item) => replacements.find((each) => each.item === item)?.others[choice] ?? item)),
  ]);
  // A sum or a count may be too large with no one item to blame.
  const shorter = list.slice(0, MAX_REPLACED_ITEMS).map((_, dropped) => list.length - 1 - dropped);
  const cut = [...hintedSizes(targets.hint), ...shorter].map((size) => list.slice(0, size));
  const longer = targetTexts(targets)
    .slice(0, MAX_TEXTS)
    .map((text) => [...list, text]);
  // An empty list would pass many a rule, and do nothing.
  return [list.filter((item) => !bad.has(item)), ...replaced, ...cut, ...longer].filter(({ length }) => length > 0);
}

function otherDicts(dict: Dict, fields: readonly Declaration[], targets: Targets, isBad: Blame): Dict[] {
  return [...new Set([...Object.keys(dict), ...fields.map(({ name }) => name)])].slice(0, MAX_TEXTS).flatMap((name) => {
    const field = fields.find((each) => each.name === name);
    const inner = { ...targets, hint: targets.hint.at(name) };
    const blame = (other: unknown): boolean => isBad(withMember(dict, name, other));
    return [undefined, ...alternativesTo(member(dict, name), field, inner, blame)].map((other) =>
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
  targets: Targets,
  isBad: Blame,
): unknown[] {
  const value = given ?? (declaration && exampleOf(declaration));
  const others: unknown[] = declaration ? [value, ...converted(value, declaration)] : [];
  if (typeof value === "boolean") others.push(!value);
  else if (typeof value === "number") others.push(...otherNumbers(value, declaration?.type === "int", targets));
  else if (typeof value === "string") others.push(...otherTexts(value, declaration?.type, targets));
  else if (Array.isArray(value)) others.push(...otherLists(value, declaration?.items, targets, isBad));
  else if (isDict(value)) others.push(...otherDicts(value, declaration?.fields ?? [], targets, isBad));
  return others;
}
