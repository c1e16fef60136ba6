import type { Policy } from "../../ir/policy.js";
import { requestPath, visit } from "../../ir/traverse.js";
import type { Undecided } from "./findings.js";

function readsProgram({ definitions, tools }: Policy): boolean {
  let isRead = false;
  const guards = tools.flatMap(({ guards }) => guards.map(({ when }) => when));
  for (const expression of [...definitions.map(({ value }) => value), ...guards]) {
    visit(expression, (node) => {
      isRead ||= requestPath(node)?.join() === "sessionFacts,program";
    });
  }
  return isRead;
}

/** Where a rule reads `program`, who may make an accepted program bears on what passes, though no call shows it. */
export function newSigners(before: Policy, after: Policy): Undecided[] {
  const [was, is] = [before.programs, after.programs];
  const hasNewKey = is?.keys.some((key) => !was?.keys.includes(key));
  const needsFewer = is?.keys.length && was?.reviewers.some((role) => !is.reviewers.includes(role));
  if (!((hasNewKey || needsFewer) && readsProgram(after))) return [];
  const change = hasNewKey ? "a new key may sign programs" : "a program needs fewer reviewers";
  return [{ tool: "*", direction: "widened", why: `${change}, and a rule reads \`program\`` }];
}
