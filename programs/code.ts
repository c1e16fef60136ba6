// Pieces of JavaScript for people to read. Whatever text goes in stays text.

import { isWord } from "../backends/typescript/code.js";
import { isDict } from "../ir/data.js";
import { spellOut } from "../ir/print.js";

/** JSON on one line, with nothing invisible. */
export function visibleJson(value: unknown): string {
  return JSON.stringify(value).replace(/[\p{C}\p{Zl}\p{Zp}]/gu, spellOut);
}

export function memberCode(parent: string, key: string | number): string {
  if (typeof key === "number") return `${parent}[${key}]`;
  return isWord(key) ? `${parent}.${key}` : `${parent}[${visibleJson(key)}]`;
}

export function keyCode(key: string): string {
  // Written plainly, it would set the object's prototype.
  if (key === "__proto__") return `["${key}"]`;
  return isWord(key) ? key : visibleJson(key);
}

export function objectCode(members: readonly (readonly [key: string, code: string])[]): string {
  const written = members.map(([key, code]) => `${keyCode(key)}: ${code}`);
  return written.length > 0 ? `{ ${written.join(", ")} }` : "{}";
}

export function literalCode(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(literalCode).join(", ")}]`;
  if (!isDict(value)) return visibleJson(value);
  return objectCode(Object.entries(value).map(([key, inner]) => [key, literalCode(inner)]));
}
