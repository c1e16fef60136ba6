import { type Dict, isDict, member } from "../../ir/data.js";
import { type RequestPath, valueAt, withMember, withValueAt } from "../../search/places.js";
import type { Dice } from "./dice.js";
import { EMAILS, MISFITS, NAMES, URLS } from "./pools.js";

export const FIELDS = ["tool", "args", "actor", "trust", "taint", "data", "context", "meta", "sessionFacts"];
export const SESSION_FIELDS = ["now", "depth", "granted", "answers", "program"];
const ANY_FIELDS = [...FIELDS, ...SESSION_FIELDS, "tainted", "derived", "Args"];

/** Only the runtime fills in answers, so engines must agree on their kind, and not on what is inside one. */
export const WRONG_ANSWERS = [undefined, null, true, 1, 1.5, "a", 2 ** 53 + 2, [], {}];

/** Where a list belongs, its length breaks a limit too. */
const LONG_TEXT = "a".repeat(30);

/** The request with one part of it absent, null, mistyped or added, at or inside a given place. */
export function spoil(dice: Dice, request: Dict, path: RequestPath = []): unknown {
  const place = outsideAnswers(path);
  const value = spoilt(dice, valueAt(request, place), place);
  return place.length === 0 ? (value ?? null) : withValueAt(request, place, value);
}

/** The path, cut short where it enters an answer. */
export function outsideAnswers(path: RequestPath): RequestPath {
  return path[0] === "sessionFacts" ? path.slice(0, 3) : path;
}

function isAnswer(path: RequestPath): boolean {
  return path[0] === "sessionFacts" && path[1] === "answers" && path.length > 2;
}

function spoilt(dice: Dice, value: unknown, path: RequestPath): unknown {
  if (isAnswer(path)) return dice.pick(WRONG_ANSWERS);
  if (!(isDict(value) || Array.isArray(value)) || dice.chance(path.length < 2 ? 0.05 : 0.4))
    return dice.chance(0.3) ? dice.pick([undefined, null]) : dice.pick(MISFITS);
  if (Array.isArray(value)) {
    const index = dice.between(0, Math.max(value.length - 1, 0));
    return value.toSpliced(index, 1, spoilt(dice, value[index], [...path, ""]) ?? null);
  }
  const isOfRequest = path.length === 0 || path[0] === "sessionFacts";
  // Most faults are to be found in the arguments.
  const keys = [...Object.keys(value), ...(path.length === 0 ? ["args", "args", "args"] : [])];
  const key = dice.maybe(0.8, () => dice.any(keys)) ?? dice.pick(isOfRequest ? ANY_FIELDS : NAMES);
  return withMember(value, key, spoilt(dice, member(value, key), [...path, key]));
}

/** One value inside a request. */
export interface RequestPart {
  /** The names that lead to it. An item of a list has the empty one. */
  readonly path: RequestPath;
  readonly value: unknown;
  /** Gives the request with another value in its place. */
  readonly put: (value: unknown) => unknown;
}

/** The part and all those inside it, but for those inside an answer. */
export function* partsOf(
  value: unknown,
  path: RequestPath = [],
  put = (other: unknown) => other,
): Generator<RequestPart> {
  yield { path, value, put };
  if (isAnswer(path)) return;
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries())
      yield* partsOf(item, [...path, ""], (other) => put(value.with(index, other ?? null)));
  } else if (isDict(value)) {
    for (const [name, inner] of Object.entries(value))
      yield* partsOf(inner, [...path, name], (other) => put(withMember(value, name, other)));
  }
}

/** The request with an address somewhere inside a place: as one more member of a dict, or in place of another value. */
export function withStrayAddress(dice: Dice, request: Dict, path: RequestPath): unknown {
  const parts = partsOf(valueAt(request, path) ?? {}, path, (other) => withValueAt(request, path, other));
  const { value, put } = dice.pick([...parts]);
  const address = dice.pick([...URLS, ...EMAILS]);
  return put(isDict(value) ? withMember(value, dice.pick(NAMES), address) : address);
}

/** The request with the part absent, null and mistyped. A number out of range is so, and passes a bound too. */
export function spoilPart({ value, put }: RequestPart): unknown[] {
  const outOfRange = typeof value === "number" ? [2 ** 54, -(2 ** 54)] : [];
  return [undefined, null, typeof value === "string" ? true : LONG_TEXT, ...outOfRange].map(put);
}
