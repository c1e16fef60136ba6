import type { Vouching } from "../../../ir/action.js";
import { isDict, member } from "../../../ir/data.js";
import { bind, holds, type Scope } from "../../../ir/evaluate.js";
import type { Scalar } from "../../../ir/expression.js";
import { linksIn } from "../text/links.js";
import { textsIn } from "./parts.js";

function itemsOf(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [value];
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
