import { TRUE } from "../../ir/construct.js";
import { ENGINE_ERROR } from "../../ir/decision.js";
import { type Expression, type Type, typeOf } from "../../ir/expression.js";
import type { Guard } from "../../ir/policy.js";
import { quote } from "../../ir/print.js";
import { conditionLines } from "../comments.js";
import { isArgs, negated, paramOf } from "../param-guards.js";
import { alternatives } from "./expression.js";
import type { Module } from "./module.js";
import type { ElseBranch, RuleBody } from "./syntax.js";

type Head = Required<Omit<ElseBranch, "body">>;

/** The head of a branch that gives the guard's decision. */
export function outcome(guard: Guard, module: Module): Head {
  const { decision, source } = guard;
  const rule = decision.rule === null ? "" : `, rule ${quote(decision.rule)}`;
  const place = source ? ` (${source.file}:${source.line})` : "";
  return { value: module.outcome(guard), comments: [`${decision.reason}${rule}${place}`, ...conditionLines(guard)] };
}

/** The `else` chain of some guards. It has a branch for each derived fact, just before that is first needed. */
export function guardBranches(guards: readonly Guard[], module: Module): ElseBranch[] {
  const branches: ElseBranch[] = [];
  const checkedFacts = new Set<string>();
  const required = new Set<string>();
  let absence: { name: string; head: Head } | undefined;
  for (const [index, guard] of guards.entries()) {
    for (const { name, expression } of module.derivation.factsReadBy([guard])) {
      if (checkedFacts.has(name)) continue;
      const premise = premiseOf(guard, module);
      if (!premise) checkedFacts.add(name);
      const test = module.call("has_fact", quote(name), quote(typeName(typeOf(expression))));
      const value = module.outcome({ when: TRUE, decision: ENGINE_ERROR, gate: "facts" });
      const comments = ["The next check needs a derived fact that the caller did not supply."];
      for (const body of premise ? alternatives(premise, true, module) : [[]])
        branches.push({ value, comments, body: [...body, `not ${test}`] });
    }
    const name = paramOf("has", negated(guard.when));
    if (name !== undefined) required.add(name);
    // An absent argument fails its test of kind too, so a call that passes both guards need pay for only one.
    if (name !== undefined && name === paramOf("is", negated(guards[index + 1]?.when))) {
      absence = { name, head: outcome(guard, module) };
      continue;
    }
    const own = outcome(guard, module);
    const head = absence ? eitherOutcome(absence.name, absence.head, own, module) : own;
    for (const body of bodies(guard.when, required, module)) branches.push({ ...head, body });
    absence = undefined;
  }
  return branches;
}

/** Containment reads its facts only under taint, so on stock OPA a clean session's calls need none of them. */
function premiseOf(guard: Guard, { derivation }: Module): Expression | undefined {
  const [first] = guard.gate === "containment" && guard.when.op === "and" ? guard.when.operands : [];
  return first && derivation.factsReadBy([{ ...guard, when: first }]).length === 0 ? first : undefined;
}

function eitherOutcome(name: string, first: Head, second: Head, module: Module): Head {
  return {
    value: module.call("if_absent", quote(name), first.value, second.value),
    comments: [...first.comments, ...second.comments],
  };
}

function bodies(when: Expression, required: ReadonlySet<string>, module: Module): RuleBody[] {
  const found = alternatives(when, true, module);
  const test = negated(when);
  if (test?.op !== "closed" || !isArgs(test.operands[0])) return found;
  // Counting is much cheaper than iterating, and settles a call that has only its required arguments.
  const count = new Set(test.keys.filter((key) => required.has(key))).size;
  return found.map((body) => [`count(input.args) > ${count}`, ...body]);
}

function typeName(type: Type): string {
  if (typeof type === "object") return "array";
  return type === "data" ? "any" : type === "bool" ? "boolean" : type;
}
