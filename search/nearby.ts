import { posix } from "node:path";
import Big from "big.js";
import type { Declaration } from "../ir/action.js";
import { type Dict, isDict, isNumber, member } from "../ir/data.js";
import { exampleOf } from "./everyday.js";
import type { ValueHint } from "./hints.js";
import { withMember } from "./places.js";

// Values close to a given one that may turn a condition. They are guesses, for the caller to try.

/** What the two sides of a comparison came to. */
export type ComparedValues = readonly unknown[];

/** What a condition compares a value with: as written, and on one request. */
interface Targets {
  readonly hint: ValueHint;
  readonly comparisons: readonly ComparedValues[];
}

const MAX_TEXTS = 30;
const MAX_REPLACED_ITEMS = 10;
const MAX_PADDED_LENGTH = 1000;

const sum = (numbers: readonly number[]): number => numbers.reduce((total, number) => total + number, 0);

/** From 0 for the same value to 1 for another altogether. */
export function difference(before: unknown, after: unknown): number {
  if (before === after) return 0;
  if (before == null || after == null) return 1;
  if (typeof before === "number" && typeof after === "number") {
    return Math.abs(before - after) / (Math.abs(before - after) + Math.abs(before) + 1);
  }
  if (Array.isArray(before) && Array.isArray(after)) {
    // Items that both have are the same, and the others pair off in order.
    const [old, kept] = [new Set(before), new Set(after)];
    const [gone, added] = [before.filter((item) => !kept.has(item)), after.filter((item) => !old.has(item))];
    const pairs = (gone.length > added.length ? gone : added).map((_, index) => difference(gone[index], added[index]));
    return sum(pairs) / Math.max(before.length, after.length, 1);
  }
  if (isDict(before) && isDict(after)) {
    const names = Object.keys({ ...before, ...after });
    return sum(names.map((name) => difference(member(before, name), member(after, name)) / names.length));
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

function targetValues({ hint, comparisons }: Targets): unknown[] {
  return [...new Set([...hintedValues(hint), ...comparisons.flat(2)])];
}

function targetTexts(targets: Targets): string[] {
  const texts = targetValues(targets).filter((text) => typeof text === "string");
  return texts.filter((text) => text !== "" && text.length <= MAX_PADDED_LENGTH);
}

/** The number and those on either side of it, in its last digit or by `longest` if that is less. */
export function around(value: number, longest = 1): [below: number, same: number, above: number] {
  const exact = new Big(value);
  const last = Number.isInteger(value) ? 0 : Math.min(exact.e - 1, exact.e - exact.c.length + 1);
  const step = Math.min(Number(`1e${last}`), longest);
  return [exact.minus(step).toNumber(), value, exact.plus(step).toNumber()];
}

/** Without the error of binary arithmetic, and cut short if it has no end. */
export function tidied(number: number): number {
  const exact = Number.isInteger(number) ? number : Number(number.toPrecision(15));
  if (Number.isInteger(exact) || exact === Number(exact.toPrecision(12))) return exact;
  return Number(Math.abs(exact) < 1 ? exact.toPrecision(2) : exact.toFixed(2));
}

/** Where a number would have to stand to bring one side of a comparison to the other, as a term or a factor of it. */
function crossings(value: number, comparisons: readonly ComparedValues[]): number[] {
  return (comparisons.filter((sides) => sides.every(isNumber)) as [number, number][])
    .flatMap(([a, b]) => [value + b - a, value + a - b, (value * b) / a, (value * a) / b])
    .filter(isNumber)
    .map(tidied);
}

export function nearestFirst(value: number, numbers: Iterable<number>): number[] {
  return [...new Set(numbers)].sort((a, b) => Math.abs(a - value) - Math.abs(b - value));
}

function otherNumbers(value: number, isWhole: boolean, targets: Targets): number[] {
  const named = nearestFirst(value, targetValues(targets).filter(isNumber)).slice(0, MAX_TEXTS).map(tidied);
  const numbers = [...named, ...nearestFirst(value, crossings(value, targets.comparisons)).slice(0, MAX_TEXTS)]
    .flatMap((bound) => (isWhole ? around(Math.round(bound)) : around(bound, 0.01)))
    .filter((number) => number >= 0 || value < 0 || named.includes(number));
  return nearestFirst(value, numbers);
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
  const replacements = new Map(
    [...bad].slice(0, MAX_REPLACED_ITEMS).map((item) => {
      const isBadItem = (other: unknown): boolean => isBad([other]);
      const others = alternativesTo(item, items, targets, isBadItem);
      others.sort((a, b) => difference(item, a) - difference(item, b));
      const good = others.filter((other) => !isBadItem(other));
      return [item, good.length > 0 ? good : others];
    }),
  );
  const choices = Math.max(0, ...Array.from(replacements.values(), ({ length }) => length));
  const replaced = Array.from({ length: choices }, (_, choice) => [
    ...new Set(list.map((item) => replacements.get(item)?.[choice] ?? item)),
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

function otherDicts(dict: Dict, declaration: Declaration | undefined, targets: Targets, isBad: Blame): Dict[] {
  const { fields = [], values } = declaration ?? {};
  return [...new Set([...Object.keys(dict), ...fields.map(({ name }) => name)])].slice(0, MAX_TEXTS).flatMap((name) => {
    const field = fields.find((each) => each.name === name) ?? values;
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

/** Whether the test would still be in the way with this in the value's place. */
type Blame = (value: unknown) => boolean;

export function alternativesTo(
  given: unknown,
  declaration: Declaration | undefined,
  targets: Targets,
  isBad: Blame,
): unknown[] {
  const value = given ?? (declaration && exampleOf(declaration));
  const others: unknown[] = declaration ? [value, ...converted(value, declaration), ...(declaration.enum ?? [])] : [];
  if (typeof value === "boolean") others.push(!value);
  else if (typeof value === "number") others.push(...otherNumbers(value, declaration?.type === "int", targets));
  else if (typeof value === "string") others.push(...otherTexts(value, declaration?.type, targets));
  else if (Array.isArray(value)) others.push(...otherLists(value, declaration?.items, targets, isBad));
  else if (isDict(value)) others.push(...otherDicts(value, declaration, targets, isBad));
  return others;
}
