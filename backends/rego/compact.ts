import type { Expression } from "../../ir/expression.js";
import type { Guard } from "../../ir/policy.js";
import { quote } from "../../ir/print.js";
import { mapOperands } from "../../ir/traverse.js";
import { isArgs, paramGuards } from "../param-guards.js";
import { guardBranches, placeOf } from "./guards.js";
import type { Module } from "./module.js";
import { type Branch, chain } from "./syntax.js";
import { INLINE_ITEMS } from "./terms.js";

// With many tools, each one's own Wasm is seldom in the processor's caches, and opa is slow to compile it all. So the
// guards that tools have in common become shared rules, which give the place of the first guard that holds.

type Share = (guards: readonly Guard[], module: Module) => Branch;

/** The branches of guards, each with its place among them as its value. */
function placeBranches(guards: readonly Guard[], module: Module): Branch[] {
  const nameless = guards.map(({ when, gate, decision: { verdict, reason } }): Guard => {
    return { when, gate, decision: { verdict, reason, action: null, rule: null, message: "" } };
  });
  return guardBranches(nameless, module, (decision) => nameless.findIndex((guard) => guard.decision === decision));
}

function branchOn(fault: string, guards: readonly Guard[], module: Module): Branch {
  return {
    value: `${module.decisionsInARow(guards.map(({ decision }) => decision))} + fault`,
    comment: [...new Set(guards.map(({ gate }) => gate))].join(", ") + placeOf(guards[0]?.source),
    body: [`fault := ${fault}`],
  };
}

/** A function of the params' names, for all tools with params of these kinds. */
function shareParams(guards: readonly Guard[], module: Module): Branch {
  const names: string[] = [];
  const blank = (name: string): string => `$${names.includes(name) ? names.indexOf(name) + 1 : names.push(name)}`;
  const blanked = (node: Expression): Expression => {
    if (node.op === "field" && isArgs(node.operands[0])) return { ...node, name: blank(node.name) };
    return node.op === "closed" ? { ...node, keys: node.keys.map(blank) } : mapOperands(node, blanked);
  };
  const template = guards.map((guard) => ({ ...guard, when: blanked(guard.when) }));
  const branches = placeBranches(template, module);
  const parameters = names.map((_, index) => `name${index + 1}`).join(", ");
  const helper = module.helper("argument_fault", (name) => {
    return chain(`${name}(${parameters})`, branches).replace(/"\$(\d+)"/g, "name$1");
  });
  return branchOn(`${helper}(${names.map(quote).join(", ")})`, guards, module);
}

function shareCaller(guards: readonly Guard[], module: Module): Branch {
  const branches = placeBranches(guards, module);
  const helper = module.helper("caller_fault", (name) => chain(name, branches));
  return branchOn(helper, guards, module);
}

/** The `else` chain of a tool's guards, in which each run on its params or on its caller is one branch. */
export function compactBranches(guards: readonly Guard[], module: Module): Branch[] {
  const tests = paramGuards(guards, INLINE_ITEMS);
  const shareOf = (guard: Guard): Share | undefined => {
    if (guard.decision.rule !== null) return undefined;
    if (tests.get(guard)?.[1].length) return shareParams;
    const isOnCaller = guard.gate === "capability" || guard.decision.reason === "TAINT_CONTAINMENT_VIOLATION";
    return isOnCaller && module.derivation.factsReadBy([guard]).length === 0 ? shareCaller : undefined;
  };
  const runs: { share: Share | undefined; guards: Guard[] }[] = [];
  for (const guard of guards) {
    const share = shareOf(guard);
    if (runs.length === 0 || runs.at(-1)?.share !== share) runs.push({ share, guards: [] });
    runs.at(-1)?.guards.push(guard);
  }
  return runs.flatMap(({ share, guards }) =>
    share && guards.length > 1 ? share(guards, module) : guardBranches(guards, module),
  );
}
