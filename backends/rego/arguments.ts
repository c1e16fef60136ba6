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
// guards on params become functions of their names, which all tools with params of those kinds share.

/** Fewer guards in a row than this are as short as the call that would replace them. */
const SHORTEST_SHARED = 3;

function sharedBranch(guards: readonly Guard[], module: Module): Branch {
  const names: string[] = [];
  const blank = (name: string): string => `$${names.includes(name) ? names.indexOf(name) + 1 : names.push(name)}`;
  const blanked = (node: Expression): Expression => {
    if (node.op === "field" && isArgs(node.operands[0])) return { ...node, name: blank(node.name) };
    return node.op === "closed" ? { ...node, keys: node.keys.map(blank) } : mapOperands(node, blanked);
  };
  const template = guards.map(({ when, gate, decision: { verdict, reason } }): Guard => {
    return { when: blanked(when), gate, decision: { verdict, reason, action: null, rule: null, message: "" } };
  });
  const decisions = template.map(({ decision }) => decision);
  const branches = guardBranches(template, module, (decision) => decisions.indexOf(decision));
  const parameters = names.map((_, index) => `name${index + 1}`).join(", ");
  const helper = module.helper("argument_fault", (name) => {
    return chain(`${name}(${parameters})`, branches).replace(/"\$(\d+)"/g, "name$1");
  });
  return {
    value: `${module.decisionsInARow(guards.map(({ decision }) => decision))} + fault`,
    comment: `the schema gate${placeOf(guards[0]?.source)}`,
    body: [`fault := ${helper}(${names.map(quote).join(", ")})`],
  };
}

/** The `else` chain of a tool's guards, in which each run of guards on params is one branch. */
export function compactBranches(guards: readonly Guard[], module: Module): Branch[] {
  const tests = paramGuards(guards, INLINE_ITEMS);
  const runs: { isOnParams: boolean; guards: Guard[] }[] = [];
  for (const guard of guards) {
    const test = tests.get(guard);
    const isOnParams = test !== undefined && test[1].length > 0 && guard.decision.rule === null;
    if (runs.at(-1)?.isOnParams !== isOnParams) runs.push({ isOnParams, guards: [] });
    runs.at(-1)?.guards.push(guard);
  }
  return runs.flatMap(({ isOnParams, guards }) =>
    isOnParams && guards.length >= SHORTEST_SHARED ? sharedBranch(guards, module) : guardBranches(guards, module),
  );
}
