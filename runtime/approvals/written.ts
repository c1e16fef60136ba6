import type { Decision } from "../../ir/decision.js";
import type { Policy } from "../../ir/policy.js";

/** Where the manifest says to ask. A built-in gate may have no place, and an IR of 0.1.0 has no text. */
export interface WrittenRule {
  readonly file?: string;
  readonly line?: number;
  /** Its condition. */
  readonly text?: string;
}

export function writtenRule({ tools }: Policy, { action, reason, rule }: Decision): WrittenRule | undefined {
  const guard = tools
    .find(({ routes }) => routes.some((route) => route.action === action))
    ?.guards.find(
      ({ decision }) =>
        decision.verdict === "ask" &&
        decision.action === action &&
        decision.reason === reason &&
        decision.rule === rule,
    );
  return guard && { ...guard.source, text: guard.written?.text };
}
