import { type Dict, isDict } from "../../ir/data.js";
import { type RequestPath, valueAt, withMember, withValueAt } from "../../search/places.js";
import type { Dice } from "./dice.js";
import { MISFITS, NAMES } from "./pools.js";

const FIELDS = ["tool", "args", "actor", "trust", "taint", "data", "context", "meta", "sessionFacts"];
const STRAY_FIELDS = ["tainted", "derived", "Args", "now", "depth", "granted", "answers"];

/** Only the runtime fills in answers, so engines must agree on their kind, and not on what is inside one. */
const WRONG_ANSWERS = [undefined, null, true, 1, 1.5, "a", 2 ** 53 + 2, [], {}];

/** Where a list belongs, its length breaks a limit too. */
const LONG_TEXT = "a".repeat(30);

/** The request with one part of it absent, null, mistyped or added. */
export function spoil(dice: Dice, request: Dict): unknown {
  if (dice.chance(0.02)) return dice.pick(MISFITS);
  const field = dice.pick([
    "",
    "args",
    "args",
    "args",
    "args",
    "args",
    "args",
    "context",
    "context",
    "sessionFacts",
    "sessionFacts",
  ]);
  const part = request[field];
  if (!isDict(part)) return withMember(request, dice.pick(dice.chance(0.8) ? FIELDS : STRAY_FIELDS), misfit(dice));
  if (field !== "sessionFacts") return withMember(request, field, spoilInside(dice, part));
  const ids = isDict(part.answers) ? Object.keys(part.answers) : [];
  const facts =
    ids.length > 0 && dice.chance(0.7)
      ? withMember(part, "answers", withMember(part.answers as Dict, dice.pick(ids), dice.pick(WRONG_ANSWERS)))
      : withMember(part, dice.pick(STRAY_FIELDS), misfit(dice));
  return withMember(request, field, facts);
}

/** Like `spoil`, at or inside a given place. */
export function spoilAt(dice: Dice, request: Dict, path: RequestPath): unknown {
  if (path.length === 0) return spoil(dice, request);
  const whole = outsideAnswers(path);
  const place = dice.chance(0.8) ? whole : whole.slice(0, dice.between(1, whole.length));
  if (place[0] === "sessionFacts") {
    return withValueAt(request, place, place.length > 2 ? dice.pick(WRONG_ANSWERS) : undefined);
  }
  const value = valueAt(request, place);
  if (isDict(value) && dice.chance(0.4)) return withValueAt(request, [...place, dice.pick(NAMES)], misfit(dice));
  return withValueAt(request, place, dice.chance(0.5) ? spoilInside(dice, value) : misfit(dice));
}

/** The path, cut short where it enters an answer. */
export function outsideAnswers(path: RequestPath): RequestPath {
  return path[0] === "sessionFacts" ? path.slice(0, 3) : path;
}

function misfit(dice: Dice): unknown {
  return dice.chance(0.3) ? dice.pick([undefined, null]) : dice.pick(MISFITS);
}

function spoilInside(dice: Dice, value: unknown): unknown {
  const deeper = (inner: unknown): unknown => (dice.chance(0.6) ? spoilInside(dice, inner) : misfit(dice));
  if (Array.isArray(value)) {
    const index = dice.between(0, Math.max(value.length - 1, 0));
    return value.toSpliced(index, 1, deeper(value[index]) ?? null);
  }
  if (!isDict(value)) return misfit(dice);
  const keys = Object.keys(value);
  if (keys.length === 0 || dice.chance(0.15)) return withMember(value, dice.pick(NAMES), misfit(dice));
  const key = dice.pick(keys);
  return withMember(value, key, deeper(value[key]));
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
  if (path[0] === "sessionFacts" && path[1] === "answers" && path.length > 2) return;
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries())
      yield* partsOf(item, [...path, ""], (other) => put(value.with(index, other ?? null)));
  } else if (isDict(value)) {
    for (const [name, inner] of Object.entries(value))
      yield* partsOf(inner, [...path, name], (other) => put(withMember(value, name, other)));
  }
}

/** The request with the part absent, and with it mistyped. A number out of range is so, and passes a bound too. */
export function spoilPart({ value, put }: RequestPart): unknown[] {
  const outOfRange = typeof value === "number" ? [2 ** 54, -(2 ** 54)] : [];
  return [undefined, typeof value === "string" ? true : LONG_TEXT, ...outOfRange].map(put);
}
