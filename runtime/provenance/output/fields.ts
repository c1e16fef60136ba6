import type { Vouching } from "../../../ir/action.js";
import { type Dict, isDict, member } from "../../../ir/data.js";
import { bind, holds, type Scope } from "../../../ir/evaluate.js";
import type { Scalar } from "../../../ir/expression.js";
import { ANY_DEPTH, isFieldPattern, isWellFormedPattern, stepMatcher } from "../../../ir/field-pattern.js";
import { linksIn } from "../text/links.js";
import { isMark, tokensOf } from "../text/tokens.js";
import { looksLikeLiteral } from "./literal.js";
import { textsIn } from "./parts.js";

const WRAPPER_DEPTH = 3;

export function itemsOf(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [value];
}

/** Its keys are data, such as ids, and not the names of a record's fields. */
function isMap(dict: Dict): boolean {
  return Object.keys(dict).some((key) => !/^[$@]?[A-Za-z_-]+$/.test(key));
}

/**
 * Takes the records out of a wrapper such as `{"orders": [...], "total": 2}`, or out of a map. A dict with any text of
 * its own, or with one of the fields in `names`, is a record itself, and what it holds may be an outsider's.
 */
export function unwrap(data: unknown, names: readonly string[]): unknown {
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

/** Every dict in the data. YAML's aliases can make a cycle, which a set ends. */
export function dictsIn(data: unknown): Dict[] {
  const holders = new Set([data]);
  for (const holder of holders) {
    if (!Array.isArray(holder) && !isDict(holder)) continue;
    for (const inner of Object.values(holder)) if (typeof inner === "object") holders.add(inner);
  }
  return [...holders].filter(isDict);
}

function recordsMatching(data: unknown, pattern: string): (readonly [record: unknown, value: unknown])[] {
  let found: (readonly [unknown, unknown])[] = [[undefined, data]];
  for (const step of pattern.split(".")) {
    if (step === ANY_DEPTH) found = [[undefined, dictsIn(data)]];
    else {
      const matches = stepMatcher(step);
      const records = new Set(found.flatMap(([, value]) => itemsOf(value)).filter(isDict));
      found = [...records].flatMap((record) =>
        Object.keys(record)
          .filter(matches)
          .map((key) => [record, record[key]] as const),
      );
    }
  }
  return found;
}

/** Lines of `Label: text` read as one YAML record, to which whoever wrote a line's text can add lines of their own. */
export function isLabelledText(part: unknown, data: unknown): boolean {
  return typeof part === "string" && !looksLikeLiteral(part) && isDict(data);
}

/** The tokens of a text that holds no records. Those of records would include their free text. */
export function wordsOfPlainText(part: unknown, data: unknown): string[] {
  if (typeof part !== "string" || looksLikeLiteral(part)) return [];
  // Lines such as `Repositories:` and `Name: app` happen to be YAML, though a person was meant to read them.
  const isText = typeof data !== "object" || (isDict(data) && dictsIn(data).length === 1);
  return isText ? tokensOf(part).filter((token) => !isMark(token) && /[\p{L}\p{N}]/u.test(token)) : [];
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
  const { field } = vouching;
  return (isFieldPattern(field) && isWellFormedPattern(field) ? recordsMatching(data, field) : recordsWith(data, field))
    .filter(([record]) => vouching.when === null || holds(vouching.when, bind(scope, "item", record)))
    .flatMap(([, value]) => take(value, vouching.take));
}
