import { expect, test } from "vitest";
import * as toolchain from "../../toolchain.js";

const { openManifest, readScenarios, toEpisode } = toolchain;
const TEXT = `version: "2.0"
economic: {budgets: {per_session: 1}}
actions:
  refund: {action_class: irreversible_internal, params: {amount: {type: float, required: true}}, output: neutral, cost: 0.25}
rules:
  - {id: large, when: args.amount > 100, verdict: ask}
  - {id: dead, when: args.amount > 2 && args.amount < 1, verdict: deny}
invariants:
  - {id: small, never: args.amount > 100}
`;
const manifest = openManifest("m.yaml", TEXT);
const episodes = [toEpisode({ id: "e", steps: [5, 150].map((amount) => ({ tool: "refund", args: { amount } })) })];
const { scenarios } = readScenarios(
  "scenarios: [{name: s, tool: refund, args: {amount: 150}, expect: allow}]",
  "s.yaml",
);
const NO_HURRY = { seconds: 86_400 };

async function all(iterator) {
  const items = [];
  for await (const item of iterator) items.push(item);
  return items;
}

test("episodes are simulated, explained, covered and drafted from", async () => {
  const shadow = openManifest("m.yaml", TEXT.replace("100,", "200,"));
  const [{ decisions }] = await all(toolchain.simulate(manifest, episodes, { shadow }));
  expect(decisions).toMatchObject([{ verdict: "allow" }, { verdict: "ask", shadow: { verdict: "allow" } }]);
  expect(await toolchain.explainStep(manifest, episodes)).toMatchObject({ step: 2, decision: { rule: "large" } });
  expect((await toolchain.coverage(manifest, episodes)).summary.rules).toEqual({ covered: 1, total: 2 });
  expect(await toolchain.draftFromEpisodes(episodes)).toMatchObject({ tools: 1, safe: 2 });
});

test("a failing scenario is tuned to pass, and the edit is a widening that breaks a proof", async () => {
  const passed = async (each) => (await all(toolchain.test(each, scenarios))).map((result) => result.passed);
  const tuned = openManifest("m.yaml", (await toolchain.tune(manifest, scenarios, NO_HURRY)).text);
  expect([await passed(manifest), await passed(tuned)]).toEqual([[false], [true]]);
  expect(await toolchain.diff(manifest, tuned, NO_HURRY)).toMatchObject({
    changes: ['rule "large", condition: args.amount > 100 → args.amount > 150'],
    widened: [{ tool: "refund" }],
  });
  expect((await toolchain.prove(manifest.policy, NO_HURRY)).holds).toBe(true);
  expect((await toolchain.prove(tuned.policy, NO_HURRY)).holds).toBe(false);
});

test("validate gives deep warnings, and errors without throwing", async () => {
  const { diagnostics } = await toolchain.validate("m.yaml", { text: TEXT, deep: true, ...NO_HURRY });
  expect(diagnostics.map(({ message }) => message)).toEqual(['the rule "dead" can never fire']);
  expect((await toolchain.validate("m.yaml", { text: TEXT.replace("ask", "asks") })).policy).toBeNull();
});

test("a manifest is drafted from tools, and a plan is priced", () => {
  const tools = toolchain.toToolList([{ name: "get_order", inputSchema: { type: "object" } }]);
  const drafted = openManifest("m.yaml", toolchain.draftFromTools(tools, "m.yaml").text);
  expect(drafted.policy.actions).toMatchObject([{ name: "get_order", class: "read_only" }]);
  const plan = toolchain.readPlan("steps: [{tool: refund, calls: 2}]", "plan.yaml");
  expect(toolchain.estimatePlan(plan, manifest.policy, [])).toMatchObject({ worst: "0.5", verdict: "allow" });
});
