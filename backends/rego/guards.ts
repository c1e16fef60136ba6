import { type Decision, ENGINE_ERROR } from "../../ir/decision.js";
import { type Expression, type Type, typeOf } from "../../ir/expression.js";
import type { Guard, Source } from "../../ir/policy.js";
import { quote } from "../../ir/print.js";
import { alternatives } from "./conditions.js";
import type { Module } from "./module.js";
import type { Body, Branch } from "./syntax.js";
import { isArguments } from "./terms.js";

/** The head of a branch that gives the decision, by its number. */
export function outcome(decision: Decision, module: Module, source?: Source): Required<Omit<Branch, "body">> {
  const rule = decision.rule === null ? "" : `, rule ${quote(decision.rule)}`;
  const line = source ? ` (${quote(source.file).slice(1, -1)}:${source.line})` : "";
  return { value: String(module.decision(decision)), comment: `${decision.verdict} ${decision.reason}${rule}${line}` };
}

/** The `else` chain of some guards. It has a branch for each derived fact, just before that is first needed. */
export function guardBranches(guards: readonly Guard[], module: Module): Branch[] {
  const branches: Branch[] = [];
  const checkedFacts = new Set<string>();
  const required = new Set<string>();
  let absence: { name: string; guard: Guard } | undefined;
  for (const [index, guard] of guards.entries()) {
    for (const { name, expression } of module.derivation.factsReadBy([guard])) {
      if (checkedFacts.has(name)) continue;
      checkedFacts.add(name);
      const test = module.call("has_fact", quote(name), quote(typeName(typeOf(expression))));
      branches.push({ ...outcome(ENGINE_ERROR, module), body: [`not ${test}`] });
    }
    const name = argumentFailing("has", guard);
    if (name !== undefined) required.add(name);
    // An absent argument fails its test of kind too, so a call that passes both guards need pay for only one.
    if (name !== undefined && name === argumentFailing("is", guards[index + 1])) {
      absence = { name, guard };
      continue;
    }
    const head = absence
      ? eitherOutcome(absence.name, absence.guard, guard, module)
      : outcome(guard.decision, module, guard.source);
    for (const body of bodies(guard.when, required, module)) branches.push({ ...head, body });
    absence = undefined;
  }
  return branches;
}

/** The argument, if the guard is `!has(args.x)` or `!is(args.x, kind)`. */
function argumentFailing(op: "has" | "is", guard: Guard | undefined): string | undefined {
  const test = guard?.when.op === "not" ? guard.when.operands[0] : undefined;
  const read = test?.op === op ? test.operands[0] : undefined;
  return read?.op === "field" && read.type === "data" && isArguments(read.operands[0]) ? read.name : undefined;
}

function eitherOutcome(name: string, ifAbsent: Guard, otherwise: Guard, module: Module): Omit<Branch, "body"> {
  const first = outcome(ifAbsent.decision, module);
  const second = outcome(otherwise.decision, module, otherwise.source);
  return {
    value: module.call("if_absent", quote(name), first.value, second.value),
    comment: `${first.comment} if absent, else ${second.comment}`,
  };
}

function bodies(when: Expression, required: ReadonlySet<string>, module: Module): Body[] {
  const found = alternatives(when, true, module);
  const test = when.op === "not" ? when.operands[0] : undefined;
  if (test?.op !== "closed" || !isArguments(test.operands[0])) return found;
  // Counting is much cheaper than iterating, and settles a call that has only its required arguments.
  const count = new Set(test.keys.filter((key) => required.has(key))).size;
  return found.map((body) => [`count(input.args) > ${count}`, ...body]);
}

function typeName(type: Type): string {
  if (typeof type === "object") return "array";
  return type === "data" ? "any" : type === "bool" ? "boolean" : type;
}
