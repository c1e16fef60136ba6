import type { Output } from "../../ir/action.js";
import { isLiteral, variable } from "../../ir/construct.js";
import type { WorldAction } from "../check/actions.js";
import { STRING } from "../condition/types.js";
import type { Compilation } from "./compilation.js";
import { compileUngated } from "./ungated.js";

const TEXT = { expression: variable("text", "string"), type: STRING };

/** The action's own `error_when`, or else the manifest's. */
export function lowerErrorWhen(action: WorldAction, compilation: Compilation): Pick<Output, "errorWhen"> {
  const { output } = action.document;
  const own = typeof output === "object" ? output.error_when : undefined;
  const text = own ?? compilation.world.document.defaults?.error_when;
  if (text === undefined) return {};
  const path = own === undefined ? ["defaults", "error_when"] : [...action.path, "output", "error_when"];
  const errorWhen = compileUngated(text, path, null, { text: TEXT }, compilation);
  return isLiteral(errorWhen, false) ? {} : { errorWhen };
}
