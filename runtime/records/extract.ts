import type { Declaration } from "../../ir/action.js";
import { type Dict, isDict, member } from "../../ir/data.js";
import { bind, evaluate, holds, type Scope } from "../../ir/evaluate.js";
import type { Scalar } from "../../ir/expression.js";
import { MAX_REQUEST_DEPTH, nestsDeeperThan } from "../../ir/limits.js";
import type { RecordSource, RecordType } from "../../ir/records.js";
import { itemsOf, unwrap } from "../provenance/output/fields.js";
import { dataOf, partsOf } from "../provenance/output/parts.js";
import { entryName } from "./entries.js";

// Takes records out of a tool's output.

/** A `Date`, or a row of an ORM, is what the model would be shown of it. */
function asJson(value: unknown): unknown {
  const toJson = (value as { toJSON?: unknown } | null | undefined)?.toJSON;
  return typeof toJson === "function" ? toJson.call(value) : value;
}

/** What is declared of the value. One of another type stays as it is, to be found unfit. */
function declaredPart(
  given: unknown,
  { items, values, fields }: Pick<Declaration, "items" | "values" | "fields">,
): unknown {
  const value = asJson(given);
  if (items && Array.isArray(value)) return value.map((item) => declaredPart(item, items));
  if (!isDict(value)) return value;
  if (values) {
    // In a result, unlike in a call, null only says that there is no value.
    const entries = Object.entries(value).filter(([, each]) => each != null);
    return Object.fromEntries(entries.map(([key, each]) => [key, declaredPart(each, values)]));
  }
  if (fields)
    return Object.fromEntries(fields.map((field) => [field.name, declaredPart(member(value, field.name), field)]));
  return value;
}

function jsonOf(value: unknown): string | undefined {
  if (nestsDeeperThan(value, MAX_REQUEST_DEPTH / 2)) return undefined;
  // A bigint has no JSON. As text it fits only where text is wanted.
  return JSON.stringify(value, (_, inner) => (typeof inner === "bigint" ? String(inner) : inner));
}

/** A copy of the item's declared fields, if they fit. It is frozen, since requests hand it to observers. */
export function fitting(item: unknown, { fields, fits }: RecordType, scope: Scope): Dict | undefined {
  if (fields.length === 0) return {};
  const json = jsonOf(declaredPart(item, { fields }));
  const value = json && JSON.parse(json, (_, inner) => Object.freeze(inner));
  return holds(fits, bind(scope, "item", value)) ? value : undefined;
}

function itemsIn(data: unknown, { each, fields }: RecordType): unknown[] {
  const names = fields.map(({ name }) => name);
  let found = [each.length > 0 ? data : unwrap(data, names)];
  for (const step of each) {
    found = found.map(asJson).flatMap((value) => {
      if (step !== "*") return itemsOf(value).map((item) => member(item, step));
      return typeof value === "object" && value !== null ? Object.values(value) : [];
    });
  }
  return found.flatMap(itemsOf).map(asJson);
}

/** By the name of its entry, each record that the output names: undefined where it does not fit. */
export function recordsIn(
  output: unknown,
  type: RecordType,
  source: RecordSource,
  scope: Scope,
): Map<string, Dict | undefined> {
  const records = new Map<string, Dict | undefined>();
  const add = (to: typeof records, name: string, value: Dict | undefined): void => {
    if (type.keep === "last" || !to.get(name)) to.set(name, value);
  };
  for (const part of partsOf(output)) {
    const items = itemsIn(dataOf(asJson(part)), type);
    const inPart: typeof records = new Map();
    // Where there is no item, the arguments alone may still name a key.
    for (const item of items.length > 0 ? items : [undefined]) {
      const inner = bind(scope, "item", item);
      if (!holds(source.when, inner)) continue;
      const key = source.keys.map((each) => evaluate(each, inner) as Scalar);
      add(inPart, entryName(type.name, key), item === undefined ? undefined : fitting(item, type, scope));
    }
    // An MCP result may say in prose what another of its parts gives as data.
    for (const [name, value] of inPart) if (value || !records.has(name)) add(records, name, value);
  }
  return records;
}
