import type { Declaration } from "../../ir/action.js";
import {
  and,
  at,
  exists,
  field,
  has,
  is,
  isIn,
  keys,
  less,
  literal,
  literalList,
  not,
  size,
  TRUE,
  variable,
} from "../../ir/construct.js";
import type { Reason } from "../../ir/decision.js";
import type { Expression, Type } from "../../ir/expression.js";
import { quote } from "../../ir/print.js";
import type { SchemaKeyword, Written } from "../../ir/written.js";
import { kindOf } from "../check/declarations.js";
import { wholeValuePattern } from "../check/regex.js";
import { declaredType, isParsedType, scalarTypeOf, storedType } from "../condition/types.js";
import type { Definitions } from "./definitions.js";
import { declaredValue, scalarOf, shapeOf } from "./values.js";

// The ways in which a value can fail its declaration. `schema.ts` makes guards of them.

/** One way in which a value can be wrong. It is tested only after those before it, and on the value read as `type`. */
export interface SchemaFault {
  readonly reason: Reason;
  readonly message: string;
  readonly written: Written;
  readonly type: Type;
  readonly when: (value: Expression) => Expression;
}

const TYPE_NAMES: Readonly<Record<Declaration["type"], string>> = {
  str: "a string",
  int: "a whole number within ±2^53",
  float: "a number within ±2^53",
  bool: "a boolean",
  list: "a list",
  dict: "an object",
  map: "an object",
  time: "an ISO 8601 date and time with its offset, such as 2027-06-30T17:00:00+02:00",
  any: "present",
  url: "a URL with no user info, backslash or control character",
  email: "one e-mail address",
  path: "a plain path from a known folder",
  shell: "a string",
};
const LOCAL_TIME = "an ISO 8601 date, or a date and time that clocks show once, such as 2027-06-30T17:00:00";
/** A message lists the values of an `enum` up to this long. */
const MAX_LISTED = 12;

/** The way from `args` to a value, with null for a list's items and a map's values. */
export type ValuePath = readonly (string | null)[];

/** Such as `lines[].price`. */
export function labelOf(path: ValuePath): string {
  return path.map((step, index) => (step === null ? "[]" : index > 0 ? `.${step}` : step)).join("");
}

function writtenFault(path: ValuePath, keyword: SchemaKeyword, fault: string): Written {
  return { text: `${labelOf(["args", ...path])} ${fault}`, schema: { of: "args", path, keyword } };
}

export function fieldFaults(
  fields: readonly Declaration[],
  open: boolean,
  path: ValuePath,
  definitions: Definitions,
): SchemaFault[] {
  const faults = fields.flatMap((declaration): SchemaFault[] => {
    const { name, required } = declaration;
    const isPresent = (parent: Expression): Expression => has(field(parent, name));
    const missing: SchemaFault = {
      reason: "SCHEMA_MISSING_REQUIRED_PARAM",
      message: `The argument ${quote(labelOf([...path, name]))} is required.`,
      written: writtenFault([...path, name], "required", "is missing"),
      type: "data",
      when: (parent) => not(isPresent(parent)),
    };
    const wrong = valueFaults(declaration, [...path, name], definitions).map(
      (fault): SchemaFault => ({
        ...fault,
        type: "data",
        when: (parent) => and(required ? TRUE : isPresent(parent), fault.when(field(parent, name, fault.type))),
      }),
    );
    return required ? [missing, ...wrong] : wrong;
  });
  if (open) return faults;
  const names = fields.map(({ name }) => name);
  const owner = path.length > 0 ? quote(labelOf(path)) : "This tool";
  const message = names.length > 0 ? `${owner} takes only: ${names.join(", ")}.` : `${owner} takes no arguments.`;
  return [
    ...faults,
    {
      reason: "SCHEMA_UNKNOWN_PARAM",
      message,
      written: writtenFault(path, "extra_fields", "has a member that is not declared"),
      type: "data",
      when: (parent) => not({ op: "closed", operands: [parent], keys: names }),
    },
  ];
}

function valueFaults(
  declaration: Declaration,
  path: ValuePath,
  definitions: Definitions,
  isParsedWithList = false,
): SchemaFault[] {
  const { type, items, values, fields } = declaration;
  const kind = kindOf(type);
  if (!kind) return [];
  const mismatch = (of: Declaration, subject: ValuePath, when: SchemaFault["when"]): SchemaFault => {
    const wanted = of.zone === undefined ? TYPE_NAMES[of.type] : LOCAL_TIME;
    return {
      reason: "SCHEMA_TYPE_MISMATCH",
      message: `The argument ${quote(labelOf(subject))} must be ${wanted}.`,
      written: writtenFault(subject, "type", `is not ${wanted}`),
      type: "data",
      when,
    };
  };
  const canFailToParse = (of: Declaration): boolean =>
    of.type === "time" || (isParsedType(of.type) && of.type !== "shell");
  const shape = shapeOf(declaration);
  const doesNotParse: SchemaFault["when"] = (value) =>
    not({ op: "parses", operands: [value], shape: shape as NonNullable<typeof shape> });

  const faults = [mismatch(declaration, path, (value) => not(is(value, kind)))];
  if (canFailToParse(declaration) && !isParsedWithList) faults.push(mismatch(declaration, path, doesNotParse));
  if (type === "dict") faults.push(...fieldFaults(fields ?? [], declaration.open === true, path, definitions));
  const name = `element${path.filter((step) => step === null).length || ""}`;
  const itemPath = [...path, null];
  if (type === "map") {
    const key = variable(name, "string");
    // Parsers mend a lone surrogate in different ways, so that two keys may be one to the tool and two to a rule.
    faults.push({
      reason: "SCHEMA_TYPE_MISMATCH",
      message: `The keys of the argument ${quote(labelOf(path))} must be valid Unicode, with no U+FFFD.`,
      written: writtenFault(path, "type", "has a key that is not valid Unicode"),
      type: "data",
      when: (map) => exists(keys(map), name, { op: "contains", operands: [key, literal("\ufffd")] }),
    });
    for (const fault of values ? valueFaults(values, itemPath, definitions) : [])
      faults.push({
        ...fault,
        type: "data",
        when: (map) => exists(keys(map), name, fault.when(at(map, key, fault.type))),
      });
  }
  if (items) {
    const ofItems = valueFaults(items, itemPath, definitions, true).map(
      (fault): SchemaFault => ({
        ...fault,
        type: { list: fault.type },
        when: (list) => exists(list, name, fault.when(variable(name, fault.type))),
      }),
    );
    // The list is parsed as a whole, just as rules read it, so that an engine has one derived fact and not two.
    if (canFailToParse(items)) ofItems.splice(1, 0, mismatch(items, itemPath, doesNotParse));
    faults.push(...ofItems);
  }
  return [...faults, ...constraintFaults(declaration, path, definitions)];
}

function constraintFaults(declaration: Declaration, path: ValuePath, definitions: Definitions): SchemaFault[] {
  const { min, max, enum: values, pattern } = declaration;
  if (min === undefined && max === undefined && !values && pattern === undefined) return [];
  const valueType = declaredType(declaration);
  const [isList, isNumeric] = [valueType.kind === "list", valueType.kind === "number"];
  const hasItems = isList || valueType.kind === "map";
  const type: Type = isList ? { list: "data" } : storedType(valueType);
  const scalar = (value: Expression): Expression => scalarOf(declaredValue(declaration, () => value));
  const measure = (value: Expression): Expression => {
    if (hasItems) return size(isList ? value : keys(value));
    return isNumeric ? value : { op: "length", operands: [scalar(value)] };
  };
  const amount = (bound: string): string =>
    isNumeric ? `be ${bound}` : `have ${bound} ${hasItems ? "items" : "characters"}`;

  const faults: SchemaFault[] = [];
  const must = (keyword: SchemaKeyword, what: string, when: SchemaFault["when"]): void => {
    faults.push({
      reason: "SCHEMA_CONSTRAINT_VIOLATION",
      message: `The argument ${quote(labelOf(path))} must ${what}.`,
      written: writtenFault(path, keyword, what.startsWith("be ") ? `is not ${what.slice(3)}` : `does not ${what}`),
      type,
      when,
    });
  };
  if (min !== undefined) must("min", amount(`at least ${min}`), (value) => less(measure(value), literal(min || 0)));
  if (max !== undefined) must("max", amount(`at most ${max}`), (value) => less(literal(max || 0), measure(value)));
  if (values) {
    const list = literalList(values, scalarTypeOf(valueType));
    definitions.suggestName(values, `${declaration.name}_values`);
    must(
      "enum",
      `be one of ${values.length > MAX_LISTED ? "its listed values" : values.map(quote).join(", ")}`,
      (value) => not(isIn(scalar(value), definitions.shareList(list))),
    );
  }
  if (pattern !== undefined)
    must("pattern", `match the pattern ${pattern}`, (value) =>
      not({ op: "matches", operands: [scalar(value)], pattern: wholeValuePattern(pattern) }),
    );
  return faults;
}
