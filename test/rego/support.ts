import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { backend } from "../../backends/rego/index.js";
import { findOpa } from "../../backends/rego/opa.js";
import { field, not, REQUEST, TRUE } from "../../ir/construct.js";
import { refusal } from "../../ir/decision.js";
import { referenceEngine } from "../../ir/reference.js";
import { scratchFolder } from "../support/cli.js";

export const ARGS = field(REQUEST, "args");
export const arg = (name, type = "data") => field(ARGS, name, type, true);
export const node = (op, operands, rest = {}) => ({ op, operands, ...rest });

export function guard(when, rule, action = "act") {
  const decision = { verdict: "deny", reason: "RULE_MATCHED", action, rule, message: `Stopped by ${rule}.` };
  return { when, decision, gate: "rules", source: { file: "ahc.yaml", line: 7 } };
}

/** A tool that is denied by the first of `conditions` to hold. */
export function tool(name, conditions, glob = false) {
  const decision = { verdict: "allow", reason: "ALL_CHECKS_PASSED", action: name, rule: null, message: "Allowed." };
  const guards = conditions.map((when, index) => guard(when, `rule-${index}`, name));
  return { name, glob, routes: [], guards: [...guards, { when: TRUE, decision, gate: "passed" }] };
}

/** The part of the IR that a backend reads. */
export function policyOf(tools, definitions = []) {
  const gate = {
    when: not(node("wellFormed", [REQUEST])),
    decision: refusal("INVALID_REQUEST", "No."),
    gate: "request",
  };
  const unknownTool = refusal("UNKNOWN_TOOL", "Unknown.");
  return { name: "test", hash: "0".repeat(64), definitions, entry: [gate], tools, unknownTool };
}

export async function opa(args, options = {}) {
  return execFileSync(await findOpa(), args, { encoding: "utf8", maxBuffer: 2 ** 28, ...options });
}

/** What stock `opa eval` answers from the bundle in `folder`, for each request. */
export async function stockDecisions(folder, requests) {
  writeFileSync(join(folder, "requests.json"), JSON.stringify({ requests }));
  const query = "[d | some request in input.requests; d := data.ahc.decision with input as request]";
  const options = ["eval", "--bundle", "bundle.tar.gz", "--input", "requests.json", "--format", "json", query];
  return JSON.parse(await opa(options, { cwd: folder })).result[0].expressions[0].value;
}

export function expectAsReference(policy, requests, decisions) {
  const reference = referenceEngine(policy);
  expect(decisions).toHaveLength(requests.length);
  for (const [index, request] of requests.entries()) {
    const expected = reference.decide(request);
    if (JSON.stringify(decisions[index], FIELDS) === JSON.stringify(expected, FIELDS)) continue;
    expect({ request, decision: decisions[index] }).toEqual({ request, decision: expected });
  }
}
const FIELDS = ["verdict", "reason", "action", "rule", "message", "approvers"];

/** Those that even a call without taint needs. */
export const factsWithoutTaint = (policy) =>
  backend.derivedFacts(policy).filter(({ name }) => !/^may_be_(url|email)_args/.test(name));

/** Builds the policy, has OPA check it, and compares Wasm and, where it needs no fact, stock OPA with the reference. */
export async function expectAgreement(policy, requests) {
  const files = await backend.build(policy);
  const folder = scratchFolder(files);
  await opa(["check", "--strict", "policy.rego"], { cwd: folder });
  const engine = await backend.load(policy, files);
  const decisions = requests.map((request) => engine.decide(request));
  expectAsReference(policy, requests, decisions);
  const hasContainment = policy.tools.some(({ guards }) => guards.some(({ gate }) => gate === "containment"));
  const hasFacts = backend.derivedFacts(policy).length > 0;
  if (!hasFacts || (hasContainment && factsWithoutTaint(policy).length === 0)) {
    const asJson = JSON.parse(JSON.stringify(requests.filter((request) => !hasFacts || !request.taint?.length)));
    expectAsReference(policy, asJson, await stockDecisions(folder, asJson));
  }
  return decisions;
}

/** Each condition on a tool of its own, tried with each of `values` as the argument `x`. Both verdicts must occur. */
export async function expectConditions(conditions, values) {
  const tools = conditions.flatMap((when, index) => [tool(`is${index}`, [when]), tool(`not${index}`, [not(when)])]);
  const requests = tools.flatMap(({ name }) => values.map((x) => ({ tool: name, args: { x } })));
  const decisions = await expectAgreement(policyOf(tools), requests);
  expect(new Set(decisions.map(({ reason }) => reason))).toEqual(new Set(["RULE_MATCHED", "ALL_CHECKS_PASSED"]));
}
