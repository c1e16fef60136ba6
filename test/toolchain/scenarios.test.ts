import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compile } from "../../compiler/index.js";
import { ENGINE_ERROR } from "../../ir/decision.js";
import { referenceEngine } from "../../ir/reference.js";
import { readScenarios, runScenario } from "../../toolchain/scenarios/index.js";
import { ahc, scratchFolder } from "../support/cli.js";

const MANIFEST = `version: "2.0"
trust_channels: {user: {trust_level: trusted}}
capability_matrix: {trusted: [read_only, approve_irreversible], untrusted: [read_only]}
data_classes: {pii: {}}
actions:
  read: {action_class: read_only, params: {file: path}}
  refund: {action_class: irreversible_internal, params: {amount: {type: float, required: true}}, output: neutral}
rules:
  - {id: large, actions: [refund], when: args.amount > 100, verdict: ask, approvers: [finance, legal]}
  - {id: total, actions: [refund], when: 'total("refund", "amount") > 300', verdict: deny}
  - {id: held, when: '"pii" in data || depth > 1', verdict: deny}
`;

function passes(scenario, engine?) {
  const policy = compile(MANIFEST);
  const { scenarios, errors } = readScenarios(`scenarios: [${scenario}]`, "s.yaml");
  expect(errors).toEqual([]);
  return runScenario({ policy, engine: engine ?? referenceEngine(policy) }, scenarios[0]).then(({ passed }) => passed);
}

test.each([
  ["{tool: refund, params: {amount: 5}, tainted: false, expect: allow}", true],
  ["{tool: refund, params: {amount: 5}, tainted: true, expect: policy}", true],
  ["{tool: refund, params: {amount: 5}, tainted: true, expect: absent}", false],
  ["{tool: refund, params: {amount: 500}, expect: approval}", false],
  ["{tool: refund, params: {amount: 200}, expect: approval}", true],
  ["{tool: other, expect: absent}", true],
  ["{tool: other, expect: policy}", false],
  ["{tool: refund, args: {amount: 5}, trust: untrusted, reason: CAPABILITY_MISSING}", true],
  ["{tool: refund, args: {amount: 200}, expect: ask, rule: total}", false],
  ["{tool: read, args: {file: a.txt}, expect: allow}", true],
  ["{tool: read, data: [pii], rule: held}", true],
  ["{tool: read, data: [ppi], expect: deny}", false],
  ["{tool: read, depth: 2, rule: held}", true],
  ["{steps: [&a {tool: refund, args: {amount: 200}, expect: ask}, *a]}", true],
  ["{steps: [&a {tool: refund, args: {amount: 200}, expect: ask, approved: true}, {<<: *a, expect: deny}]}", true],
  ["{steps: [{tool: reed}, {tool: refund, args: {amount: 5}, expect: allow}]}", false],
])("%s passes: %s", async (scenario, passed) => {
  expect(await passes(scenario)).toBe(passed);
});

test("a fault does not pass for a denial", async () => {
  expect(await passes("{tool: read, expect: deny}", { decide: () => ENGINE_ERROR })).toBe(false);
});

test.each([
  ["scenarios:\n  - {tool: read, expcet: allow}", /s\.yaml:2:18: error: unknown key "expcet".*did you mean "expect"/s],
  ["scenarios: [{tool: read}]", /expects nothing/],
  ["scenarios: [{expect: deny, steps: [{tool: read, expect: allow}]}]", /does nothing beside "steps"/],
  ["scenarios: []", /no scenario/],
  ["", /no scenario/],
])("%j fails", (text, message) => {
  const cwd = scratchFolder({ "m.yaml": MANIFEST, "s.yaml": text });
  const { status, stderr } = ahc(["test", "m.yaml", "s.yaml"], { cwd });
  expect([status, stderr]).toEqual([1, expect.stringMatching(message)]);
});

test("a failure shows what decided, as text, JSON and JUnit", () => {
  const scenarios = `scenarios:
  - {name: "<a> & b", tool: refund, args: {amount: 200}, expect: allow}
  - {tool: refund, args: {amount: 7}, rule: large}
  - {tool: read, expect: allow}`;
  const cwd = scratchFolder({ "m.yaml": MANIFEST, "s.yaml": scenarios });
  const { status, stdout } = ahc(["test", "m.yaml", "s.yaml", "--junit", "j.xml"], { cwd });
  expect(status).toBe(1);
  expect(stdout).toMatch(/m\.yaml:9: - \{id: large.*args\.amount is 200.*large did not fire.*args\.amount is 7/s);
  expect(readFileSync(join(cwd, "j.xml"), "utf8")).toMatch(/tests="3" failures="2".*name="&#60;a&#62; &#38; b"/s);
  const early = ahc(["test", "m.yaml", "s.yaml", "--json", "--fail-fast", "--backend", "all"], { cwd });
  expect(JSON.parse(early.stdout)).toMatchObject({ passed: 0, failed: 1, skipped: 14 });
});

test("a shared counter starts from nothing in each scenario", () => {
  const cwd = scratchFolder({
    "m.yaml": `version: "2.0"
actions: {a: {action_class: read_only}}
counters: {calls: {actions: [a], scope: shared}}
rules: [{id: once, actions: [a], when: counters.calls >= 1, verdict: deny}]
`,
    "s.yaml": `scenarios:\n${"  - steps: [{tool: a}, {tool: a, rule: once}]\n".repeat(2)}`,
  });
  expect(ahc(["test", "m.yaml", "s.yaml"], { cwd }).stdout).toContain("2 passed, 0 failed.");
});
