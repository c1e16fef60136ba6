import type { Output } from "../../ir/action.js";
import { and, isLiteral, not, variable } from "../../ir/construct.js";
import type { WorldAction } from "../check/actions.js";
import { STRING } from "../condition/types.js";
import type { Compilation } from "./compilation.js";
import { compileCondition } from "./condition.js";
import { Needs } from "./facts.js";
import { anyMissing } from "./missing.js";
import { assumptionsOf } from "./rules.js";

const TEXT = new Map([["text", { expression: variable("text", "string"), type: STRING }]]);

/** The action's own `error_when`, or else the manifest's. */
export function lowerErrorWhen(action: WorldAction, compilation: Compilation): Pick<Output, "errorWhen"> {
  const { output } = action.document;
  const own = typeof output === "object" ? output.error_when : undefined;
  const text = own ?? compilation.world.document.defaults?.error_when;
  if (text === undefined) return {};
  const path = own === undefined ? ["defaults", "error_when"] : [...action.path, "output", "error_when"];
  const target = { compilation, action: null, peers: [], needs: new Needs(), stateless: "`error_when`" };
  const condition = compileCondition(text, path, target, { names: TEXT });
  const errorWhen = and(assumptionsOf(target.needs, compilation), not(anyMissing(condition)), condition.expression);
  return isLiteral(errorWhen, false) ? {} : { errorWhen };
}
