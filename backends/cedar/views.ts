import { isDict, isNumber } from "../../ir/data.js";
import { asBool, asNumber } from "../typescript/library/values.js";

// The typed encoding. Cedar has no null, float or list, and a dict with the key `__entity` would turn into an entity,
// so no JSON is handed over as it is. A policy reads a value through views, each a plain Cedar value.

export interface CedarView {
  /** In the schema. */
  readonly type: string;
  /** Whether a value of the request may give nothing under it. */
  readonly optional?: true;
  readonly encode: (value: unknown) => unknown;
}

/** `other` is a number past ±2^53 and whatever JSON cannot hold. */
export type KindName = "null" | "string" | "int" | "float" | "bool" | "list" | "dict" | "other";

function kindOf(value: unknown): KindName {
  if (typeof value === "string") return "string";
  if (isNumber(value)) return Number.isInteger(value) ? "int" : "float";
  if (typeof value === "boolean") return "bool";
  if (value == null) return "null";
  return Array.isArray(value) ? "list" : isDict(value) ? "dict" : "other";
}

const bits = new DataView(new ArrayBuffer(8));

/** The two halves of a double's magnitude, each with its sign: pairs order as the doubles do, and -0 is 0. */
function orderedPair(value: number): { high: number; low: number } {
  bits.setFloat64(0, Number.isNaN(value) ? Number.NaN : Math.abs(value));
  const sign = value < 0 ? -1 : 1;
  return { high: sign * bits.getUint32(0) + 0, low: sign * bits.getUint32(4) + 0 };
}

function clamped(whole: number): number {
  return Math.max(-Number.MAX_SAFE_INTEGER, Math.min(Number.MAX_SAFE_INTEGER, whole || 0));
}

/** Whether comparing `floor` or `ceil` with this literal is exact, although those are clamped. */
export function isSmallInteger(value: unknown): value is number {
  return Number.isInteger(value) && Math.abs(value as number) < Number.MAX_SAFE_INTEGER;
}

/** A name as JSON writes it, without the quotes, so that names with different lone surrogates stay different. */
export function escapedName(name: string): string {
  return JSON.stringify(name).slice(1, -1);
}

function lengthOf(value: unknown): number {
  if (typeof value === "string" || Array.isArray(value)) return value.length;
  return isDict(value) ? Object.keys(value).length : -1;
}

function presentMembers(value: unknown): [string, unknown][] {
  return isDict(value) ? Object.entries(value).filter(([, member]) => member != null) : [];
}

/** The names and kinds of a dict's members in one string, as in `amount:int to:string`. */
export function signatureOf(members: readonly (readonly [name: string, kind: KindName])[]): string {
  const parts = members.map(([name, kind]) => `${/^\w+$/.test(name) ? name : JSON.stringify(name)}:${kind}`);
  return parts.sort().join(" ");
}

function signature(value: unknown): string {
  return signatureOf(presentMembers(value).map(([name, member]) => [name, kindOf(member)]));
}

const asString = (value: unknown): string => (typeof value === "string" ? value.toWellFormed() : "");

/** FNV-1a over UTF-16 code units. It only picks a bucket, in which the strings themselves are compared. */
export function hashOf(value: unknown): number {
  const text = asString(value);
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash >>> 0;
}

function numberView(encode: (value: number) => number): CedarView {
  return { type: "Long", encode: (value) => encode(typeof value === "number" ? value : 0) };
}

function setView(item: string, encode: (item: unknown) => unknown): CedarView {
  return {
    type: `Set<${item}>`,
    optional: true,
    encode: (value) => (Array.isArray(value) && value.length > 0 ? [...new Set(Array.from(value, encode))] : undefined),
  };
}

function sequenceView(encode: (item: unknown) => unknown): CedarView {
  return { type: "String", encode: (value) => JSON.stringify(Array.isArray(value) ? Array.from(value, encode) : []) };
}

export const NUMBER_VIEWS = {
  floor: numberView((value) => clamped(Math.floor(value))),
  ceil: numberView((value) => clamped(Math.ceil(value))),
  high: numberView((value) => orderedPair(value).high),
  low: numberView((value) => orderedPair(value).low),
};

export const VIEWS = {
  kind: { type: "String", optional: true, encode: (value) => (value == null ? undefined : kindOf(value)) },
  length: { type: "Long", encode: lengthOf },
  members: { type: "Long", encode: (value) => presentMembers(value).length },
  signature: { type: "String", encode: signature },
  string: { type: "String", encode: asString },
  hash: { type: "Long", encode: hashOf },
  bool: { type: "Bool", encode: asBool },
  ...NUMBER_VIEWS,
  nan: { type: "Bool", encode: Number.isNaN },
  kinds: setView("String", kindOf),
  strings: setView("String", asString),
  bools: setView("Bool", asBool),
  numbers: setView("{high: Long, low: Long}", (item) => orderedPair(asNumber(item))),
  stringSequence: sequenceView(asString),
  boolSequence: sequenceView(asBool),
  numberSequence: sequenceView(asNumber),
} as const satisfies Record<string, CedarView>;

export type ViewName = keyof typeof VIEWS;
