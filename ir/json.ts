import { isDict } from "./data.js";

export function jsonOr(text: string, otherwise: unknown): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return otherwise;
  }
}

/** A copy with each key changed, and each value that is neither a list nor a dict. */
export function mapLeaves(value: unknown, map: (leaf: unknown) => unknown, mapKey = (key: string) => key): unknown {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, map, mapKey));
  if (!isDict(value)) return map(value);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [mapKey(key), mapLeaves(item, map, mapKey)]));
}

/** The strings and numbers in a value, down to `depth`. */
export function scalarsIn(value: unknown, depth = Infinity, found: (string | number)[] = []): (string | number)[] {
  if (typeof value === "string" || typeof value === "number") found.push(value);
  else if (depth > 0 && (Array.isArray(value) || isDict(value))) {
    for (const part of Object.values(value)) scalarsIn(part, depth - 1, found);
  }
  return found;
}
