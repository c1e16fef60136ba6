import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { diceFrom } from "../../bench/dice.js";
import { routedCost, yardsticks } from "../../bench/fleet.js";
import { fileStore, learnWeights } from "../../runtime/index.js";
import { openStore, redisServer, runtimeFor, STORES } from "../runtime/support.js";
import { ahc, scratchFolder } from "../support/cli.js";

const redis = redisServer();

const FLEET = `
include: [fleet]
let: {"fitsFiveHours(model, used)": used <= 3000}
observability: {record: calls}
economic:
  budgets: {per_request: 0.05}
  model_pricing:
    small: {input_per_1k: 0.001, output_per_1k: 0.001}
    medium: {input_per_1k: 0.002, output_per_1k: 0.002}
    large: {input_per_1k: 0.004, output_per_1k: 0.004}
    huge: {input_per_1k: 0.1, output_per_1k: 0.1}
`;

const callOf = (model, tokens = 1000) => ({
  tool: "call_model",
  task: "sum",
  args: { model, tokens },
  usage: { model, inputTokens: 500, maxOutputTokens: 500 },
});
const weightsOf = (rates, explore = 0) => ({
  format: "ahc-weights",
  version: 1,
  explore,
  tasks: {
    sum: Object.fromEntries(Object.entries(rates).map(([model, success]) => [model, { success, evidence: 99 }])),
  },
});
const WEIGHTS = weightsOf({ small: 0.1, medium: 0.9, large: 0.9, huge: 1 });
const ranking = async (session, ...more) => (await session.route(callOf("huge"), ...more)).map(({ model }) => model);

async function report(session, model, outcomes, spent?) {
  const { id } = await session.check(callOf(model, 1));
  await session.record(id, { spent });
  for (const outcome of [outcomes].flat()) await session.outcome(id, outcome);
}

test.each(STORES)("a spent quota or budget leads to the best model that fits, on %s", async (kind) => {
  const runtime = runtimeFor(FLEET, { store: await openStore(kind, redis), weights: WEIGHTS });
  const session = await runtime.open();
  expect(await ranking(session)).toEqual(["medium", "large", "small"]);
  expect(await session.check(callOf("huge"))).toMatchObject({
    verdict: "replan",
    hint: { usage: { model: "medium" } },
  });
  for (let count = 0; count < 3; count++) {
    const [best] = await session.route(callOf("huge"));
    expect([best.model, (await session.check(best.call)).verdict]).toEqual(["medium", "allow"]);
  }
  expect(await ranking(session)).toEqual(["large", "small"]);
  expect(await session.check(callOf("medium"))).toMatchObject({
    verdict: "deny",
    rule: "five-hour-quota",
    hint: { kind: "other_model", usage: { model: "large" } },
    message: expect.stringContaining("Use the model large."),
  });
  expect(await ranking(session, { candidates: ["small", callOf("medium"), "unpriced"] })).toEqual(["small"]);
  await runtime.sessions.blockAll("call_model");
  expect(await ranking(session)).toEqual([]);
  await runtime.sessions.unblockAll("call_model");
  await runtime.sessions.stop(session.id);
  expect(await ranking(session)).toEqual([]);
});

test("what a pin denies or a rule asks about is no route", async () => {
  const profiles = "profiles: {all: {actions: call_model}, none: {actions: []}}\nlinking: [{profile: all}]";
  const rules = `rules: [{id: dear, actions: call_model, when: 'args.model == "large"', verdict: ask}]`;
  const runtime = runtimeFor(`${FLEET}${profiles}\n${rules}`, { weights: WEIGHTS });
  const session = await runtime.open();
  expect(await ranking(session)).toEqual(["medium", "small"]);
  await runtime.sessions.pin(session.id, "none");
  expect(await ranking(session)).toEqual([]);
});

test("no weight changes a verdict, and routing charges nothing", async () => {
  const play = async (weights) => {
    const [dice, session, seen] = [diceFrom(7), await runtimeFor(FLEET, { weights }).open(), []];
    for (let count = 0; count < 60; count++) {
      const call = callOf(dice.pick(["small", "medium", "large", "huge", "other"]), 1 + dice.below(900));
      if (weights) await session.route(call);
      const { verdict, reason, rule } = await session.check({ ...call, id: `call ${dice.below(50)}` });
      seen.push([verdict, reason, rule]);
    }
    return { seen, spent: (await session.status()).spent };
  };
  const plain = await play(undefined);
  expect(new Set(plain.seen.map(([verdict]) => verdict))).toEqual(new Set(["allow", "deny", "replan"]));
  for (const weights of [WEIGHTS, weightsOf({ huge: 1, other: 1, small: 0 }, 1)])
    expect(await play(weights)).toEqual(plain);
});

test("a fixed share of calls explores, and the same call always alike", async () => {
  const runtime = runtimeFor(FLEET, { weights: { ...WEIGHTS, explore: 0.2 } });
  const firsts = async (session) =>
    Promise.all(
      Array.from({ length: 500 }, async (_, id) => (await session.route({ ...callOf("small"), id: `${id}` }))[0]),
    );
  const routes = await firsts(await runtime.open());
  expect(await firsts(await runtime.open())).toEqual(routes);
  expect(routes.filter(({ explored }) => explored).length / 500).toBeCloseTo(0.2, 1);
  expect(routes.every(({ explored, model }) => (model === "medium") === !explored)).toBe(true);
});

test("outcomes weigh by their source, a call counts once, and outages not at all", async () => {
  const runtime = runtimeFor(FLEET);
  const session = await runtime.open();
  await report(session, "small", { success: true, source: "corroborated" }, { cost: 0.004 });
  await report(session, "small", { success: false, source: "observed" }, { cost: 0.002 });
  await report(session, "small", { success: true });
  await report(session, "small", { success: false, source: "observed", infrastructure: true });
  await report(session, "large", [{ success: true }, { success: false, source: "observed" }, { success: true }]);
  const { tasks } = await learnWeights(runtime.history, { halfLifeOutcomes: Infinity });
  expect(tasks.sum).toEqual({
    large: { success: 0, evidence: 0.6, outcomes: 1, cost: 0.004, estimate: 0.004 },
    small: { success: 0.6757, evidence: 1.85, outcomes: 3, cost: 0.002333, estimate: 0.001 },
  });
  await expect(session.outcome("unknown", { success: true })).rejects.toThrow("no call");
  await expect(report(session, "small", { success: true, source: "rumour" })).rejects.toThrow("corroborated");
  await expect(report(session, "small", { success: "yes" })).rejects.toThrow("true or false");
});

test("an outcome fades with time, and with later ones", async () => {
  const runtime = runtimeFor(FLEET);
  const session = await runtime.open();
  await report(session, "small", { success: true, source: "corroborated" });
  runtime.advance(7 * 24 * 3600);
  await report(session, "small", { success: false, source: "corroborated" });
  const rate = async (halfLifeOutcomes) =>
    (await learnWeights(runtime.history, { halfLifeOutcomes })).tasks.sum.small.success;
  expect([await rate(Infinity), await rate(1)]).toEqual([0.3333, 0.2]);
});

test("weights that were edited wrongly are refused", () => {
  expect(() => runtimeFor(FLEET, { weights: weightsOf({ small: 90 }) })).toThrow('"small" at "sum"');
  expect(() => runtimeFor(FLEET).useWeights({ tasks: {} })).toThrow("ahc learn");
});

test("ahc learn writes weights that a runtime routes by", async () => {
  const cwd = scratchFolder({ "notes.txt": "mine" });
  const runtime = runtimeFor(FLEET, { store: fileStore(join(cwd, "state/store")), clock: Date.now });
  runtime.useWeights(weightsOf({}));
  const session = await runtime.open();
  for (let count = 0; count < 4; count++) {
    await report(session, "small", { success: false, source: "corroborated" });
    await report(session, "medium", { success: true, source: "corroborated" });
  }
  const learn = (...more) => ahc(["learn", "--state", "state", ...more], { cwd, env: { HOME: cwd } });
  expect(learn().stdout).toMatch(/sum +medium +4 +3\.\d +100% +\$0\.002/);
  expect(learn("-o", "notes.txt").stderr).toContain("holds no weights");
  expect((await ranking(session))[0]).toBe("small");
  runtime.useWeights({ ...JSON.parse(readFileSync(join(cwd, "ahc.weights.json"), "utf8")), explore: 0 });
  expect((await ranking(session))[0]).toBe("medium");
  await runtime.close();
});

test("when the best model changes midway, routing costs less for each success than any fixed choice", async () => {
  const models = [
    { name: "a", price: 0.001, chances: [[0.9, 0.1]] },
    { name: "b", price: 0.002, chances: [[0.3, 0.9]] },
  ];
  const fleet = { models, jobs: 1000, outages: 5, selfReported: 20 };
  expect(await routedCost(fleet, diceFrom(1))).toBeLessThan(0.7 * yardsticks(fleet).bestFixed);
});
