import type { Declaration, RecordKeys } from "./action.js";
import { bindingScopes } from "./candidates.js";
import type { Dict } from "./data.js";
import { evaluate, type Scope } from "./evaluate.js";
import type { Expression, Scalar } from "./expression.js";
import type { Source } from "./written.js";

/** What a session keeps of the results of some actions, for rules to read as `records.NAME[key]`. */
export interface RecordType {
  readonly name: string;
  readonly fields: readonly Declaration[];
  /** Whether the variable `item` is a dict that fits `fields`. */
  readonly fits: Expression;
  /** The way to the records inside an output, where `*` steps through a list or a dict's values. */
  readonly each: readonly string[];
  readonly keep: "last" | "first";
  readonly maxAgeSeconds: number | null;
  readonly from: readonly RecordSource[];
  readonly changedBy: readonly RecordChange[];
  readonly source?: Source;
}

/** An action whose results give the record. Its expressions read the variable `item`, and the call's `args`. */
export interface RecordSource {
  readonly action: string;
  /** Whether the item names a key. */
  readonly when: Expression;
  /** The parts of the key. None, for a record of which there is only one. */
  readonly keys: readonly Expression[];
  /** The arguments that these read, which the session keeps until the result comes. */
  readonly args: readonly string[];
}

/** Its keys are evaluated on the request with the answers in it. */
export interface RecordChange extends RecordKeys {
  readonly action: string;
}

/** How the id of a question about one record starts. */
export const RECORD_FACT = "records.";

/** The member that holds a part of the key, in an entry of the answer to `recordEach`. */
export function keyMember(index: number): string {
  return `key${index}`;
}

export function keyedRecord(key: readonly Scalar[], value: unknown): Dict {
  return { ...Object.fromEntries(key.map((part, index) => [keyMember(index), part])), value };
}

/** Each distinct key, by its JSON. */
export function distinctKeys({ bindings, keys }: RecordKeys, scope: Scope): Map<string, Scalar[]> {
  const all = bindingScopes(bindings, scope).map((inner) => keys.map((key) => evaluate(key, inner) as Scalar));
  return new Map(all.map((key) => [JSON.stringify(key), key]));
}
