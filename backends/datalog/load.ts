import { type Decision, freezeDecision, VERDICTS, type Verdict } from "../../ir/decision.js";
import { type Engine, failingClosed } from "../../ir/engine.js";
import { Database } from "./engine/index.js";
import type { Row } from "./engine/table.js";
import { VIEWS } from "./views.js";

/** The decision that a row of `outcome` spells out. */
export function outcomeToDecision([guard, verdict, reason, action, rule, message, approvers]: Row): Decision {
  if (!VERDICTS.includes(verdict as Verdict)) throw new Error(`The outcome of guard ${guard} has no known verdict.`);
  const decision = { verdict, reason, action, rule, message };
  return freezeDecision((approvers === null ? decision : { ...decision, approvers }) as Decision);
}

/** Runs the text of a policy program. It needs nothing else of the policy. */
export function loadProgram(text: string): Engine {
  const database = new Database(text, VIEWS);
  const decisions: Decision[] = [];
  for (const row of database.rows("outcome")) decisions[row[0] as number] = outcomeToDecision(row);
  const decidingGuard = database.first("decision");
  return failingClosed((request) => {
    const guard = decidingGuard(request);
    return typeof guard === "number" ? decisions[guard] : undefined;
  });
}
