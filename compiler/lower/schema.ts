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
  or,
  size,
  TRUE,
  variable,
} from "../../ir/construct.js";
import type { Reason } from "../../ir/decision.js";
import type { Expression, Type } from "../../ir/expression.js";
import { quote } from "../../ir/print.js";
import type { SchemaKeyword, Written } from "../../ir/written.js";
import { flatten, kindOf } from "../check/declarations.js";
import { wholeValuePattern } from "../check/regex.js";
import { declaredType, isParsedType, scalarTypeOf, storedType } from "../condition/types.js";
import { SELF_PROTECTION } from "../read/includes.js";
import type { ActionBuilder } from "./builder.js";
import type { Definitions } from "./definitions.js";
import { ARGS, CONTEXT } from "./request.js";
import { declaredValue, scalarOf, shapeOf } from "./values.js";

/** One way in which a value can be wrong. It is tested only after those before it, and on the value read as `type`. */
interface SchemaFault {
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
type ValuePath = readonly (string | null)[];

/** Such as `lines[].price`. */
function labelOf(path: ValuePath): string {
  return path.map((step, index) => (step === null ? "[]" : index > 0 ? `.${step}` : step)).join("");
}

function writtenFault(path: ValuePath, keyword: SchemaKeyword, fault: string): Written {
  return { text: `${labelOf(["args", ...path])} ${fault}`, schema: { of: "args", path, keyword } };
}

export function lowerSchema(builder: ActionBuilder, params: readonly Declaration[], definitions: Definitions): void {
  const faults = fieldFaults(params, builder.action.open, [], { depth: 0, definitions });
  for (const { reason, message, written, when } of faults.toSorted(unknownLast))
    builder.add("schema", when(ARGS), { reason, message, written });
  for (const declaration of builder.needs.context.values()) lowerContext(builder, declaration, definitions);
  const { context, shellPaths } = builder.needs;
  if (["cwd", "home"].every((name) => context.get(name)?.required)) return;
  const losesPaths = params.flatMap((param) =>
    [...shellPaths].map((list) => {
      const { expression } = declaredValue(param, (type) => field(ARGS, param.name, type, true));
      return and(has(field(ARGS, param.name)), isUnplaced(list, param, expression, 0));
    }),
  );
  builder.add("schema", or(...losesPaths), {
    reason: "CONTEXT_INVALID",
    message: 'The host must supply "cwd" and "home" in the context, for the paths in this command to be known.',
    written: { text: "a path in the command starts from a folder that the context does not give" },
  });
}

const invalidFacts = new WeakMap<Declaration, Expression>();

/** A guard for each field of a member of the context, so that the message can name it. */
function lowerContext(builder: ActionBuilder, declaration: Declaration, definitions: Definitions): void {
  const deny = (path: ValuePath, when: Expression, mayBeMissing: boolean, more = ""): void =>
    builder.add("schema", when, {
      reason: "CONTEXT_INVALID",
      message: `The host must supply a valid ${quote(labelOf(path))} in the context.${more}`,
      written: {
        text: `context.${labelOf(path)} is ${mayBeMissing ? "missing or " : ""}invalid`,
        schema: { of: "context", path, keyword: "type" },
      },
    });
  // Only our own hosts supply this one, and a guard for each of its many fields would be most of every tool's guards.
  if (declaration.name === SELF_PROTECTION.context) {
    const isInvalid =
      invalidFacts.get(declaration) ?? definitions.define("invalid_ahc", isInvalidContext(declaration, definitions));
    invalidFacts.set(declaration, isInvalid);
    deny([declaration.name], isInvalid, declaration.required);
    return;
  }
  if (!flatten(declaration).some(({ fields }) => fields)) {
    deny([declaration.name], isInvalidContext(declaration, definitions), declaration.required);
    return;
  }
  for (const { when, written, message } of fieldFaults([declaration], true, [], { depth: 0, definitions })) {
    const { path, keyword } = written.schema as NonNullable<Written["schema"]>;
    deny(path, when(CONTEXT), keyword === "required", keyword === "extra_fields" ? ` ${message}` : "");
  }
}

/** Whether a shell line in the parsed value leaves out of `list` a path that a rule would have judged. */
function isUnplaced(
  list: string,
  { type, items, values, fields = [] }: Declaration,
  value: Expression,
  depth: number,
): Expression {
  if (type === "shell") return isIn(literal(list), field(value, "unplaced", { list: "string" }, true));
  const name = `element${depth || ""}`;
  if (values) {
    const held = at(value, variable(name, "string"), storedType(declaredType(values)));
    return exists(keys(value), name, isUnplaced(list, values, held, depth + 1));
  }
  if (items) {
    return exists(value, name, isUnplaced(list, items, variable(name, storedType(declaredType(items))), depth + 1));
  }
  const read = (inner: Declaration): Expression => field(value, inner.name, storedType(declaredType(inner)), true);
  return or(...fields.map((inner) => isUnplaced(list, inner, read(inner), depth)));
}

const unknownLast = (a: SchemaFault, b: SchemaFault): number =>
  Number(a.reason === "SCHEMA_UNKNOWN_PARAM") - Number(b.reason === "SCHEMA_UNKNOWN_PARAM");

/** Whether `parent` lacks the declared member or has a wrong one. */
export function isInvalidMember(parent: Expression, declaration: Declaration, definitions: Definitions): Expression {
  return or(...fieldFaults([declaration], true, [], { depth: 0, definitions }).map(({ when }) => when(parent)));
}

export function isInvalidContext(declaration: Declaration, definitions: Definitions): Expression {
  const { name, type } = declaration;
  // Paths start from these, so they cannot start from each other.
  const isFolder = type === "path" && ["cwd", "home", "project"].includes(name);
  const isAbsolute: Expression = { op: "startsWith", operands: [field(CONTEXT, name, "string"), literal("/")] };
  return or(
    isInvalidMember(CONTEXT, declaration, definitions),
    and(literal(isFolder), has(field(CONTEXT, name)), not(isAbsolute)),
  );
}

interface SchemaWalk {
  readonly depth: number;
  readonly definitions: Definitions;
}

function fieldFaults(fields: readonly Declaration[], open: boolean, path: ValuePath, walk: SchemaWalk): SchemaFault[] {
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
    const wrong = valueFaults(declaration, [...path, name], walk).map(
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
  walk: SchemaWalk,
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
  if (type === "dict") faults.push(...fieldFaults(fields ?? [], declaration.open === true, path, walk));
  const name = `element${walk.depth || ""}`;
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
    const ofValues = values ? valueFaults(values, [...path, null], { ...walk, depth: walk.depth + 1 }) : [];
    for (const fault of ofValues)
      faults.push({
        ...fault,
        type: "data",
        when: (map) => exists(keys(map), name, fault.when(at(map, key, fault.type))),
      });
  }
  if (items) {
    const ofItems = valueFaults(items, [...path, null], { ...walk, depth: walk.depth + 1 }, true).map(
      (fault): SchemaFault => ({
        ...fault,
        type: { list: fault.type },
        when: (list) => exists(list, name, fault.when(variable(name, fault.type))),
      }),
    );
    // The list is parsed as a whole, just as rules read it, so that an engine has one derived fact and not two.
    if (canFailToParse(items)) ofItems.splice(1, 0, mismatch(items, [...path, null], doesNotParse));
    faults.push(...ofItems);
  }
  return [...faults, ...constraintFaults(declaration, path, walk.definitions)];
}

function constraintFaults(declaration: Declaration, path: ValuePath, definitions: Definitions): SchemaFault[] {
  const { min, max, enum: values, pattern } = declaration;
  if (min === undefined && max === undefined && !values && pattern === undefined) return [];
  const valueType = declaredType(declaration);
  const isList = valueType.kind === "list";
  const type: Type = isList ? { list: "data" } : storedType(valueType);
  const scalar = (value: Expression): Expression => scalarOf(declaredValue(declaration, () => value));
  const measure = (value: Expression): Expression =>
    isList
      ? size(value)
      : valueType.kind === "map"
        ? size(keys(value))
        : valueType.kind === "number"
          ? value
          : { op: "length", operands: [scalar(value)] };
  const amount = (bound: string): string =>
    isList || valueType.kind === "map"
      ? `have ${bound} items`
      : valueType.kind === "number"
        ? `be ${bound}`
        : `have ${bound} characters`;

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
