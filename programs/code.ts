// Pieces of JavaScript for people to read. Whatever text goes in stays text.

import { isDict } from "../ir/data.js";
import { spellOut } from "../ir/print.js";

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;

function stringCode(text: string): string {
  return JSON.stringify(text).replace(/[\p{C}\p{Zl}\p{Zp}]/gu, spellOut);
}

export function memberCode(parent: string, key: string | number): string {
  if (typeof key === "number") return `${parent}[${key}]`;
  return IDENTIFIER.test(key) ? `${parent}.${key}` : `${parent}[${stringCode(key)}]`;
}

export function keyCode(key: string): string {
  // Written plainly, it would set the object's prototype.
  if (key === "__proto__") return `["${key}"]`;
  return IDENTIFIER.test(key) ? key : stringCode(key);
}

export function objectCode(members: readonly (readonly [key: string, code: string])[]): string {
  const written = members.map(([key, code]) => `${keyCode(key)}: ${code}`);
  return written.length > 0 ? `{ ${written.join(", ")} }` : "{}";
}

export function literalCode(value: unknown): string {
  if (typeof value === "string") return stringCode(value);
  if (Array.isArray(value)) return `[${value.map(literalCode).join(", ")}]`;
  if (!isDict(value)) return JSON.stringify(value);
  return objectCode(Object.entries(value).map(([key, inner]) => [key, literalCode(inner)]));
}
