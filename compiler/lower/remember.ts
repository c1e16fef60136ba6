import type { RememberedAsk } from "../../ir/action.js";
import { FALSE, map, or, variable } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import { isText, itemOrSelf, storedType } from "../condition/types.js";
import type { Path } from "../document/manifest.js";
import type { RuleDocument } from "../document/rules.js";
import { compileCondition, type LoweredCondition } from "./condition.js";
import type { LoweringTarget } from "./lowering.js";
import { anyMissing } from "./missing.js";
import { scalarOf } from "./values.js";

/** A rule's `remember`, for one action. `present` has the references that the rule's `when` has found present. */
export function lowerRemember(
  { id: rule, remember }: RuleDocument,
  rulePath: Path,
  target: LoweringTarget,
  present: readonly string[] | undefined,
): RememberedAsk | undefined {
  const texts = [remember ?? false].flat().map((text) => String(text).trim());
  // As expressions these would be constants, under which one Yes holds for every call.
  if (texts.join() === "false") return undefined;
  if (texts.join() === "true") return { rule, values: null, isMissing: FALSE, written: { text: "call" } };
  const parts = texts.map((text, index) => {
    const path = [...rulePath, "remember", ...(Array.isArray(remember) ? [index] : [])];
    const written = Array.isArray(remember) ? text : String(remember);
    return compileCondition(written, path, target, { expects: "value", present });
  });
  const isMissing = or(...parts.map(anyMissing));
  return { rule, values: parts.map(asCompared), isMissing, written: { text: texts.join(" and ") } };
}

/** An address or a path counts in its normal form, alone or in a list. What is inside a dict counts as it was sent. */
function asCompared(value: LoweredCondition): Expression {
  const { expression, type } = value;
  const item = itemOrSelf(type);
  if (type.kind === "list" && isText(item) && item.kind !== "string") {
    return map(expression, "item", scalarOf({ expression: variable("item", storedType(item)), type: item }));
  }
  return expression.op === "parse" && item.kind === "dict" ? expression.operands[0] : scalarOf(value);
}
