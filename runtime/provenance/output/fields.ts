import type { Output, Vouching } from "../../../ir/action.js";
import { type Dict, isDict, member } from "../../../ir/data.js";
import { bind, holds, type Scope } from "../../../ir/evaluate.js";
import type { Scalar } from "../../../ir/expression.js";
import { linksIn } from "../text/links.js";
import { textsIn } from "./parts.js";

const WRAPPER_DEPTH = 3;

function itemsOf(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [value];
}

/** Its keys are data, such as ids, and not the names of a record's fields. */
function isMap(dict: Dict): boolean {
  return Object.keys(dict).some((key) => !/^[$@]?[A-Za-z_-]+$/.test(key));
}

/**
 * Takes the records out of a wrapper such as `{"orders": [...], "total": 2}`, or out of a map. A dict with any text of
 * its own, or with a field that the output names, is a record itself, and what it holds may be an outsider's.
 */
export function unwrap(data: unknown, { fields, vouches }: Output): unknown {
  const names = [...fields.map(({ name }) => name), ...vouches.map(({ field }) => field)];
  if (names.includes(".")) return data;
  const isNamed = (key: string): boolean => names.some((name) => name === key || name.startsWith(`${key}.`));
  let records = data;
  for (let depth = 0; depth < WRAPPER_DEPTH && isDict(records) && !Object.keys(records).some(isNamed); depth++) {
    const held = Object.values(records).filter((value) => value != null && !/^(?:number|boolean)$/.test(typeof value));
    if (held.length !== 1) return isMap(records) && held.every(isDict) ? held : records;
    [records] = held;
  }
  return records;
}

/** Each record that has the field, with its value. Only a dotted name leads into inner records. */
function recordsWith(data: unknown, field: string): (readonly [record: unknown, value: unknown])[] {
  return itemsOf(data).flatMap((record) => {
    const value = field === "." ? record : member(record, field);
    if (value != null) return [[record, value] as const];
    const dot = field.indexOf(".");
    const inner = dot > 0 ? member(record, field.slice(0, dot)) : undefined;
    return inner == null ? [] : recordsWith(inner, field.slice(dot + 1));
  });
}

/** A number past 2^53 may have lost digits in parsing. */
function isScalar(value: unknown): value is Scalar {
  return typeof value === "number"
    ? Math.abs(value) < 2 ** 53
    : typeof value === "string" || typeof value === "boolean";
}

function take(value: unknown, what: Vouching["take"]): Scalar[] {
  if (what === "links") return textsIn(value, false).flatMap(linksIn);
  if (what === "keys") return itemsOf(value).flatMap((item) => (isDict(item) ? Object.keys(item) : []));
  return itemsOf(value).filter(isScalar);
}

/** The values that one entry of `vouches` picks out of an output's data. */
export function fieldValues(data: unknown, vouching: Vouching, scope: Scope): Scalar[] {
  return recordsWith(data, vouching.field)
    .filter(([record]) => vouching.when === null || holds(vouching.when, bind(scope, "item", record)))
    .flatMap(([, value]) => take(value, vouching.take));
}
