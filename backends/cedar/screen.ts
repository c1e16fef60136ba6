import type { Decision } from "../../ir/decision.js";
import type { SlicedPolicy } from "./slices.js";
import { anyOf, STRING_LITERAL, unknownCode } from "./syntax.js";

// Cedar spends more on taking up a policy than on a short condition. Most of a tool's policies check the shape of a call
// and seldom hold, so they are first tried as one. Only if that one holds must Cedar be asked which of them did.

export interface Stage {
  readonly policies: readonly string[];
  /** One a policy. Undefined for that which stands for several. */
  readonly decisions: readonly (Decision | undefined)[];
}

/** Keeps the joined condition well within Cedar's stack. */
const LONGEST_JOINED = 1000;

const HEAD = "forbid (principal, action, resource)";
const PLAIN_FORBID = new RegExp(
  String.raw`^forbid \(principal, action, resource\)\s*when \{((?:[^"{}]|${STRING_LITERAL})*)\};$`,
);

function shapeCondition({ code, annotations }: SlicedPolicy): string | undefined {
  const isAboutShape = /^(?:INVALID_REQUEST|SCHEMA_|CONTEXT_INVALID)/.test(annotations.get("reason") ?? "");
  return isAboutShape && code.length <= LONGEST_JOINED ? PLAIN_FORBID.exec(code)?.[1] : undefined;
}

/** The same policies with those on the shape of a call joined into the first. */
export function screenOf(policies: readonly SlicedPolicy[], decisions: readonly Decision[]): Stage {
  const conditions = policies.map(shapeCondition);
  const joined = anyOf(conditions.flatMap((condition) => (condition === undefined ? [] : unknownCode(condition))));
  const isKept = (_: unknown, index: number): boolean => conditions[index] === undefined;
  return {
    policies: [`${HEAD} when { ${joined.text} };`, ...policies.filter(isKept).map(({ code }) => code)],
    decisions: [undefined, ...decisions.filter(isKept)],
  };
}
