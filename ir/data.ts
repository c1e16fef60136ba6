import type { Kind } from "./expression.js";

// The meaning of the operators on JSON whose kind is not known yet.

export type Dict = Readonly<Record<string, unknown>>;

export function isDict(value: unknown): value is Dict {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isNumber(value: unknown): value is number {
  return typeof value === "number" && Math.abs(value) <= 2 ** 53;
}

export function isKind(value: unknown, kind: Kind): boolean {
  switch (kind) {
    case "string":
      return typeof value === "string";
    case "number":
      return isNumber(value);
    case "int":
      return isNumber(value) && Number.isInteger(value);
    case "bool":
      return typeof value === "boolean";
    case "list":
      return Array.isArray(value);
    case "dict":
      return isDict(value);
  }
}

/** Own members only, so that a param named `constructor` is absent unless it was sent. */
export function member(value: unknown, name: string): unknown {
  return isDict(value) && Object.hasOwn(value, name) ? value[name] : undefined;
}

export function at(container: unknown, key: unknown): unknown {
  if (typeof key === "string") return member(container, key);
  return Array.isArray(container) ? container[key as number] : undefined;
}

function byCodePoints(left: string, right: string): number {
  let index = 0;
  while (index < left.length && left[index] === right[index]) index++;
  return (left.codePointAt(index) ?? -1) - (right.codePointAt(index) ?? -1);
}

/** Sorted, so that no decision depends on the order of a dict. A key with null counts: in a patch it deletes. */
export function keysIn(value: unknown): string[] {
  const keys = isDict(value) ? Object.keys(value) : [];
  return keys.map((key) => key.toWellFormed()).sort(byCodePoints);
}

export function indicesOf(list: readonly unknown[]): number[] {
  return [...list.keys()];
}

export function isFilled(value: unknown): boolean {
  if (value == null || value === "") return false;
  return typeof value !== "object" || (Array.isArray(value) ? value : Object.keys(value)).length > 0;
}

export function isClosed(value: unknown, keys: readonly string[]): boolean {
  return !isDict(value) || Object.keys(value).every((key) => value[key] == null || keys.includes(key));
}

/**
 * The keys of inner dicts count, since a tool may send them on as readily as values. Those of the outermost dict are
 * the names of params, and do not.
 */
export function stringsIn(value: unknown): string[] {
  const found: string[] = [];
  const collect = (inner: unknown): void => {
    if (typeof inner === "string") found.push(inner.toWellFormed());
    else if (Array.isArray(inner)) inner.forEach(collect);
    else if (isDict(inner)) Object.entries(inner).forEach(collect);
  };
  collect(isDict(value) ? Object.values(value) : value);
  return found;
}
