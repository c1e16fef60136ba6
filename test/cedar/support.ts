import * as stock from "@cedar-policy/cedar-wasm/nodejs";
import { expect } from "vitest";
import { actionOf, unknownAction } from "../../backends/cedar/actions.js";
import { attributesIn } from "../../backends/cedar/attributes.js";
import { encoderFor } from "../../backends/cedar/encode.js";
import { backend } from "../../backends/cedar/index.js";
import { deriveForCedar } from "../../backends/cedar/native.js";
import { sliceProgram } from "../../backends/cedar/slices.js";
import { compileFacts } from "../../backends/typescript/facts.js";
import { field, not, REQUEST, TRUE } from "../../ir/construct.js";
import { refusal } from "../../ir/decision.js";
import { referenceEngine } from "../../ir/reference.js";
import { toolFinder } from "../../ir/resolve.js";

export const ARGS = field(REQUEST, "args");
export const arg = (name, type = "data") => field(ARGS, name, type);
export const node = (op, operands, rest = {}) => ({ op, operands, ...rest });
export const call = (args, rest = {}) => ({ tool: "t", args, ...rest });

export const guard = (when, rule, verdict = "deny", reason = "RULE_MATCHED") => ({
  when,
  gate: "rules",
  decision: { verdict, reason, action: "t", rule, message: `${rule}.`, ...(verdict === "ask" && { approvers: [] }) },
});
export const ALLOW = guard(TRUE, null, "allow", "ALL_CHECKS_PASSED");
export const tool = (name, guards, glob = false) => ({ name, glob, guards, routes: [] });

export const policyWith = (tools, definitions = []) => ({
  name: "test",
  definitions,
  entry: [{ when: not(node("wellFormed", [REQUEST])), gate: "request", decision: refusal("INVALID_REQUEST", "Bad.") }],
  tools,
  unknownTool: refusal("UNKNOWN_TOOL", "Unknown."),
});

/** One tool `t`, with a rule `r0`, `r1`, ... for each condition. */
export const policyOf = (...conditions) =>
  policyWith([tool("t", [...conditions.map((when, index) => guard(when, `r${index}`)), ALLOW])]);

/** What stock Cedar is handed. */
export function encoder(policy) {
  const policiesOf = sliceProgram(backend.emit(policy));
  const derivation = deriveForCedar(policy);
  const valuesFor = compileFacts(derivation.facts.values(), derivation.original);
  const findTool = toolFinder(policy);
  return (request) => {
    const found = typeof request?.tool === "string" && findTool(request.tool);
    const { uid } = found ? actionOf(found) : unknownAction(policy);
    const attributes = policiesOf(uid).flatMap(({ code }) => attributesIn(code));
    const distinct = [...new Map(attributes.map((attribute) => [attribute.name, attribute])).values()];
    const { preparsedPolicySetId, ...encoded } = encoderFor(uid, distinct)(request, valuesFor(request));
    return encoded;
  };
}

export function expectValid(files) {
  const answer = stock.validate({
    schema: files["policy.cedarschema"],
    policies: { staticPolicies: files["policy.cedar"] },
    validationSettings: { mode: "strict" },
  });
  expect(answer.errors ?? answer.validationErrors, files["policy.cedar"]).toEqual([]);
}

export function stockAnswer(files, encoded, schema = files["policy.cedarschema"]) {
  const answer = stock.isAuthorized({ ...encoded, schema, policies: { staticPolicies: files["policy.cedar"] } });
  expect(answer.errors).toBeUndefined();
  return answer.response;
}

/** The build is valid, its program decides as the reference does, and stock Cedar allows just the same calls. */
export async function expectAgreement(policy, requests, stockRequests = requests.length) {
  const files = await backend.build(policy);
  expectValid(files);
  const engine = await backend.load(policy, files);
  const reference = referenceEngine(policy);
  const encode = encoder(policy);
  return requests.map((request, index) => {
    const expected = reference.decide(request);
    expect(engine.decide(request), `request ${index}`).toEqual(expected);
    if (index < stockRequests) {
      const { decision, diagnostics } = stockAnswer(files, encode(request));
      expect([decision === "allow", diagnostics.errors], `request ${index}`).toEqual([
        expected.verdict === "allow",
        [],
      ]);
    }
    return expected.rule ?? expected.reason;
  });
}
