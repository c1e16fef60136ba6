import type { Expression } from "../../ir/expression.js";
import type { Policy } from "../../ir/policy.js";
import { requestPath } from "../../ir/traverse.js";
import { conditionsOf } from "./answers.js";
import type { Undecided } from "./findings.js";

function readsProgram(node: Expression): boolean {
  return requestPath(node)?.join() === "sessionFacts,program" || node.operands.some(readsProgram);
}

/** Where a rule reads `program`, who may make an accepted program bears on what passes, though no call shows it. */
export function newSigners(before: Policy, after: Policy): Undecided[] {
  const [was, is] = [before.programs, after.programs];
  const hasNewKey = is?.keys.some((key) => !was?.keys.includes(key));
  const needsFewer = is?.keys.length && was?.reviewers.some((role) => !is.reviewers.includes(role));
  if (!((hasNewKey || needsFewer) && conditionsOf(after).some(readsProgram))) return [];
  const change = hasNewKey ? "a new key may sign programs" : "a program needs fewer reviewers";
  return [{ tool: "*", direction: "widened", why: `${change}, and a rule reads \`program\`` }];
}
