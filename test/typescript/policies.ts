import { backend } from "../../backends/typescript/index.js";
import { field, not, REQUEST, TRUE } from "../../ir/construct.js";
import { refusal } from "../../ir/decision.js";

export const ARGS = field(REQUEST, "args");
export const arg = (name, type = "data") => field(ARGS, name, type, true);

/** A tool whose conditions each deny under their own rule. */
export function toolOf(name, conditions, glob = false) {
  const decision = { verdict: "deny", reason: "RULE_MATCHED", action: name, rule: null, message: "No." };
  const guards = conditions.map((when, index) => ({
    when,
    gate: "rules",
    decision: { ...decision, rule: `r${index}` },
  }));
  const passed = {
    when: TRUE,
    gate: "passed",
    decision: { ...decision, verdict: "allow", reason: "ALL_CHECKS_PASSED" },
  };
  return { name, glob, guards: [...guards, passed], routes: [] };
}

export function policyOf(tools, definitions = []) {
  const when = not({ op: "wellFormed", operands: [REQUEST] });
  return {
    name: "test",
    hash: "0",
    definitions,
    entry: [{ when, gate: "request", decision: refusal("INVALID_REQUEST", "Not a request.") }],
    tools,
    unknownTool: refusal("UNKNOWN_TOOL", "No such tool."),
  };
}

/** The policy as it runs in this process, and as the text of its module. */
export async function bothEngines(policy) {
  return [await backend.load(policy), await backend.load(policy, { "policy.mjs": backend.emit(policy) })];
}
