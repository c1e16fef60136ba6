import { isNumber } from "../../../ir/data.js";
import { type Decision, freezeDecision, type Reason, type Verdict } from "../../../ir/decision.js";
import { lowerAscii } from "../../../ir/text.js";

const NO_ITEMS: readonly unknown[] = [];

export function decision(
  verdict: Verdict,
  reason: Reason,
  action: string | null,
  rule: string | null,
  message: string,
  approvers?: readonly string[],
): Decision {
  const common = { verdict, reason, action, rule, message };
  return freezeDecision(approvers ? { ...common, approvers } : common);
}

export function isOwnKey(object: object, key: string): boolean {
  // biome-ignore lint/suspicious/noPrototypeBuiltins: inside `for...in`, V8 makes this form free, but not `Object.hasOwn`.
  return Object.prototype.hasOwnProperty.call(object, key);
}

export function isInteger(value: unknown): boolean {
  return isNumber(value) && Number.isInteger(value);
}

export function asString(value: unknown): string {
  return typeof value === "string" ? value : "";
}

export function asNumber(value: unknown): number {
  return isNumber(value) ? value : 0;
}

export function asBool(value: unknown): boolean {
  return value === true;
}

export function asList(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : NO_ITEMS;
}

// Unlike the methods of arrays, these do not skip the holes of a sparse one.

export function some(list: readonly unknown[], test: (item: unknown) => boolean): boolean {
  for (let index = 0; index < list.length; index++) if (test(list[index])) return true;
  return false;
}

export function every(list: readonly unknown[], test: (item: unknown) => boolean): boolean {
  for (let index = 0; index < list.length; index++) if (!test(list[index])) return false;
  return true;
}

export function filter(list: readonly unknown[], test: (item: unknown) => boolean): unknown[] {
  return [...list].filter(test);
}

export function map(list: readonly unknown[], make: (item: unknown) => unknown): unknown[] {
  return [...list].map(make);
}

export function sameList(left: readonly unknown[], right: readonly unknown[]): boolean {
  return left.length === right.length && left.every((item, index) => item === right[index]);
}

type Matcher = (text: string) => boolean;

/** Compiles the pattern when it is first needed, so that a policy with many starts quickly. */
export function onFirstUse(compile: (pattern: string) => Matcher, pattern: string): Matcher {
  let matcher: Matcher | undefined;
  return (text) => {
    matcher ??= compile(pattern);
    return matcher(text);
  };
}

/** `canonicalName` for text as it came, with the names indexed. Their usual spellings need no change of case. */
export function canonicalAmong(all: readonly string[]): (text: string) => string {
  const names = all.filter((name) => name.isWellFormed());
  const folded = new Map(names.toReversed().map((name) => [lowerAscii(name), name]));
  const usual = new Map([...folded, ...names.map((name) => [name, name] as const)]);
  const unusual = (text: string): string => usual.get(text) ?? folded.get(lowerAscii(text)) ?? text;
  return (text) => usual.get(text) ?? unusual(text.toWellFormed());
}
