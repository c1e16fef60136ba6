import { and, or } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import type { Gate } from "../../ir/policy.js";
import type { ActionBuilder, GuardOutcome } from "./builder.js";

/** The most of a read's text that a message repeats. */
const MAX_QUOTED = 120;

/** A read that may find nothing. `when` it does counts only if none before it did. */
export interface MissingValue {
  readonly when: Expression;
  readonly what: string;
  readonly advice?: string | undefined;
}

/** Whether the expression reads what is not there, so that its value means nothing. */
export function anyMissing({ missing }: { readonly missing: readonly MissingValue[] }): Expression {
  return or(...missing.map(({ when }) => when));
}

/** Those of an expression that is evaluated only if the condition holds. */
export function missingIf(condition: Expression, missing: readonly MissingValue[]): MissingValue[] {
  return missing.map((value) => ({ ...value, when: and(condition, value.when) }));
}

/** Adds the guards that must come before one which reads these values. `reader` is such as `The rule "a"`. */
export function denyMissing(
  builder: ActionBuilder,
  missing: readonly MissingValue[],
  reader: string,
  named: Pick<GuardOutcome, "rule" | "source">,
  gate: Gate = "rules",
): void {
  let run: Expression[] = [];
  missing.forEach(({ when, what, advice }, index) => {
    run.push(when);
    const next = missing[index + 1];
    if (next?.what === what && next.advice === advice) return;
    const text = what.replace(/\s+/g, " ");
    const value = (text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}…` : text).toWellFormed();
    builder.add(gate, or(...run), {
      reason: "VALUE_MISSING",
      message: `${reader} needs ${value}, which is not there.${advice ? ` ${advice}` : ""}`,
      written: { text: `${value} is not there` },
      ...named,
    });
    run = [];
  });
}
