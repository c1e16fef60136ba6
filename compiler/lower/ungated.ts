import { and, not } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import type { WorldAction } from "../check/actions.js";
import type { Path } from "../document/manifest.js";
import type { Compilation } from "./compilation.js";
import { compileCondition } from "./condition.js";
import { Needs } from "./facts.js";
import { anyMissing } from "./missing.js";
import { ARGS } from "./request.js";
import { areValid, isValidContext } from "./schema.js";
import type { TypedExpression } from "./values.js";

// Conditions that are evaluated where no schema gate has checked what they read.

/** That the context and the arguments which a condition reads are valid. */
export function assumptionsOf({ context, borrowed }: Needs, { definitions }: Compilation): Expression {
  return and(isValidContext(context.values(), definitions), areValid(ARGS, borrowed.values(), definitions));
}

/** A condition on the given variables. It holds only where all that it reads is there and valid. */
export function compileUngated(
  text: string | boolean,
  path: Path,
  action: WorldAction | null,
  variables: Readonly<Record<string, TypedExpression>>,
  compilation: Compilation,
): Expression {
  const needs = new Needs();
  const target = { compilation, action, peers: action ? [action] : [], needs, stateless: `\`${path.at(-1)}\`` };
  const condition = compileCondition(text, path, target, { names: new Map(Object.entries(variables)) });
  return and(assumptionsOf(needs, compilation), not(anyMissing(condition)), condition.expression);
}
