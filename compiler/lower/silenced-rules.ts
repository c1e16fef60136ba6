import type { Action } from "../../ir/action.js";
import type { Expression } from "../../ir/expression.js";
import type { Guard } from "../../ir/policy.js";
import { quote } from "../../ir/print.js";
import { requestPath } from "../../ir/traverse.js";
import type { Compilation } from "./compilation.js";

// `when: has(record) && …` holds for no agent that has simply not looked.

/** The records on which a guard turns: those whose presence brings it nearer to holding, and those whose absence may. */
interface Dependence {
  readonly onPresence: Set<string>;
  readonly onAbsence: Set<string>;
}

/** The id of the answer that the value lies in. */
function answerAround(value: Expression): string | undefined {
  const [, answers, id] = requestPath(value) ?? [];
  if (answers === "answers") return id;
  const isInside = value.op === "field" || value.op === "at" || value.op === "filter" || value.op === "parse";
  return isInside ? answerAround(value.operands[0]) : undefined;
}

function dependenceOf({ when }: Guard, records: ReadonlyMap<string, string>, { definitions }: Compilation): Dependence {
  const found: Dependence = { onPresence: new Set(), onAbsence: new Set() };
  const bodies = new Map(definitions.usedBy([when]).map(({ name, value }) => [name, value]));
  // `sign` is 1 where the node helps the guard to hold, -1 where it hinders it, and 0 where that cannot be told.
  const search = (node: Expression, sign: number): void => {
    const record = node.op === "has" ? records.get(answerAround(node.operands[0]) ?? "") : undefined;
    if (record !== undefined) found[sign > 0 ? "onPresence" : "onAbsence"].add(record);
    const keepsSign = ["and", "or", "all", "exists", "definition"].includes(node.op);
    const operands = node.op === "definition" ? [bodies.get(node.name) as Expression] : node.operands;
    for (const operand of operands) search(operand, node.op === "not" ? -sign : keepsSign ? sign : 0);
  };
  search(when, 1);
  return found;
}

/** Warns of a rule that a missing record would silence, unless some rule of the action deals with that case. */
export function warnOfSilencedRules(action: Action, guards: readonly Guard[], compilation: Compilation): void {
  const { document, report } = compilation.world;
  const records = new Map(action.facts.flatMap((query) => ("record" in query ? [[query.id, query.record]] : [])));
  if (records.size === 0) return;
  const rules = guards
    .filter(({ gate }) => gate === "rules")
    .map((guard) => ({ ...guard.decision, ...dependenceOf(guard, records, compilation) }));
  for (const { rule, onPresence } of rules.filter(({ reason }) => reason === "RULE_MATCHED")) {
    const index = document.rules?.findIndex(({ id }) => id === rule) ?? 0;
    for (const record of onPresence) {
      if (rules.some(({ onAbsence }) => onAbsence.has(record))) continue;
      report.warn(["rules", index, "id"], `this rule is silent while the record ${quote(record)} is missing`, {
        hint: "read the record with no `has` or `in`, so that the call is denied until it is there, or add a rule for that case",
      });
    }
  }
}
