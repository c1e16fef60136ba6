import { type Declaration, flatten } from "../../ir/action.js";
import { and, at, exists, field, has, isIn, keys, literal, not, or, variable } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import { getOrInsert } from "../../ir/maps.js";
import { quote } from "../../ir/print.js";
import type { Written } from "../../ir/written.js";
import { declaredType, storedType } from "../condition/types.js";
import { SELF_PROTECTION } from "../read/includes.js";
import type { ActionBuilder } from "./builder.js";
import type { Definitions } from "./definitions.js";
import { ARGS, CONTEXT } from "./request.js";
import { fieldFaults, labelOf, type SchemaFault, type ValuePath } from "./schema-faults.js";
import { declaredValue } from "./values.js";

export function lowerSchema(builder: ActionBuilder, params: readonly Declaration[], definitions: Definitions): void {
  const faults = fieldFaults(params, builder.action.open, [], definitions);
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
    // One test of its presence stands for all its fields.
    const isAsked = or(literal(declaration.required), has(field(CONTEXT, declaration.name)));
    const faults = (): Expression => and(isAsked, isInvalidContext({ ...declaration, required: true }, definitions));
    const isInvalid = getOrInsert(invalidFacts, declaration, () => definitions.define("invalid_ahc", faults()));
    deny([declaration.name], isInvalid, declaration.required);
    return;
  }
  if (!flatten(declaration).some(({ fields }) => fields)) {
    deny([declaration.name], isInvalidContext(declaration, definitions), declaration.required);
    return;
  }
  for (const { when, written, message } of fieldFaults([declaration], true, [], definitions)) {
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
  return or(...fieldFaults([declaration], true, [], definitions).map(({ when }) => when(parent)));
}

export function areValid(parent: Expression, members: Iterable<Declaration>, definitions: Definitions): Expression {
  return and(...Array.from(members, (declaration) => not(isInvalidMember(parent, declaration, definitions))));
}

export function isValidContext(members: Iterable<Declaration>, definitions: Definitions): Expression {
  return and(...Array.from(members, (declaration) => not(isInvalidContext(declaration, definitions))));
}

function isInvalidContext(declaration: Declaration, definitions: Definitions): Expression {
  const { name, type } = declaration;
  // Paths start from these, so they cannot start from each other.
  const isFolder = type === "path" && ["cwd", "home", "project"].includes(name);
  const isAbsolute: Expression = { op: "startsWith", operands: [field(CONTEXT, name, "string"), literal("/")] };
  return or(
    isInvalidMember(CONTEXT, declaration, definitions),
    and(literal(isFolder), has(field(CONTEXT, name)), not(isAbsolute)),
  );
}
