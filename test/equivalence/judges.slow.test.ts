import { Environment } from "@marcbachmann/cel-js";
import { expect, test } from "vitest";
import { backend as cedar } from "../../backends/cedar/index.js";
import { backend as rego } from "../../backends/rego/index.js";
import { drawCondition } from "../../equivalence/generators/conditions.js";
import { membersOf } from "../../equivalence/generators/terms.js";
import { isDict } from "../../ir/data.js";
import { evaluate } from "../../ir/evaluate.js";
import { definitionsOf } from "../../ir/policy.js";
import { expectValid } from "../cedar/support.js";
import { clingoDecidesAll } from "../datalog/clingo.js";
import { expectAsReference, stockDecisions } from "../rego/support.js";
import { scratchFolder } from "../support/cli.js";
import { trials } from "./support.js";

test("stock OPA decides from the bundle as the reference does", async () => {
  for (const { policy, requests } of trials(11, 12, 120)) {
    const plain = JSON.parse(JSON.stringify(requests.filter((request) => isDict(request) && !("derived" in request))));
    const [definitions, facts] = [definitionsOf(policy), rego.derivedFacts(policy)];
    const inputs = plain.map((request) => {
      const values = facts.map(({ name, expression }) => [
        name,
        evaluate(expression, { request, definitions }) ?? null,
      ]);
      return facts.length > 0 ? { ...request, derived: Object.fromEntries(values) } : request;
    });
    expectAsReference(policy, plain, await stockDecisions(scratchFolder(await rego.build(policy)), inputs));
  }
});

test("Cedar's strict validator takes every program", async () => {
  for (const { policy } of trials(12, 40, 1)) expectValid(await cedar.build(policy));
});

test("clingo decides from the Datalog as the reference does", async () => {
  for (const { policy, requests } of trials(13, 5, 25)) {
    expectAsReference(policy, requests, await clingoDecidesAll(policy, requests));
  }
});

const PARAMS = {
  text: { type: "str", required: true },
  note: { type: "str" },
  sum: { type: "float", required: true },
  fee: { type: "float" },
  flag: { type: "bool" },
  names: { type: "list", required: true, items: { type: "str" } },
  sums: { type: "list", required: true, items: { type: "float" } },
};

function drawStandardManifest(dice) {
  const when = drawCondition(dice, { terms: membersOf("args", PARAMS), tests: [], isStandard: true });
  const actions = { act: { action_class: "read_only", params: PARAMS } };
  return { version: "2.0", actions, rules: [{ id: "rule", verdict: "deny", when }] };
}

test("cel-js gives conditions the same truth", () => {
  const cel = new Environment({ unlistedVariablesAreDyn: true, homogeneousAggregateLiterals: false });
  const counts = { true: 0, false: 0 };
  for (const { manifest, requests, decisions } of trials(14, 400, 25, drawStandardManifest)) {
    const [{ when }] = manifest.rules;
    // cel-js matches with JavaScript's regexes in place of RE2, and its `lowerAscii` lowers all of Unicode.
    if (/\.matches\(|\.lowerAscii\(/.test(when)) continue;
    for (const [index, { reason }] of decisions.entries()) {
      if (reason !== "RULE_MATCHED" && reason !== "ALL_CHECKS_PASSED") continue;
      // CEL has no lone surrogate, and takes a null member for present.
      const args = JSON.parse(JSON.stringify(requests[index].args), (_, value) =>
        typeof value === "string" ? value.toWellFormed() : (value ?? undefined),
      );
      const truth = cel.evaluate(when, { args });
      expect(reason === "RULE_MATCHED", `${when} on ${JSON.stringify(args)}`).toBe(truth);
      counts[truth]++;
    }
  }
  expect(Math.min(counts.true, counts.false)).toBeGreaterThan(500);
});
