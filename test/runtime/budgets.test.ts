import fc from "fast-check";
import { expect, test } from "vitest";
import { createRuntime } from "../../runtime/index.js";
import { load, runtimeFor, step, verdict } from "./support.js";

const PRICED = `
context: {role: {type: str}}
actions:
  think: {action_class: read_only, output: neutral, cost: {model: large, max_output_tokens: 1000}}
  search: {action_class: read_only, output: neutral, cost: 0.1}
  read_page: {action_class: read_only}
economic:
  budgets: {per_request: 0.1, per_session: 0.3}
  uncertainty_multiplier: 1
  model_pricing:
    large: {input_per_1k: 0.01, output_per_1k: 0.03}
    medium: {input_per_1k: 0.002, output_per_1k: 0.006}
    small: {input_per_1k: 0.001, output_per_1k: 0.003}
  policies:
    - {id: analysts, condition: {role: analyst}, budget_override: {per_request: 0.25}}
    - {id: interns, condition: {role: [intern, analyst]}, budget_override: {per_request: 0.2}}
`;

const think = (session, usage) => session.check({ tool: "think", usage });

test("money is exact", async () => {
  const session = await runtimeFor(PRICED).open();
  for (let count = 0; count < 3; count++)
    expect(await step(session, "search")).toMatchObject({ verdict: "allow", cost: "0.1" });
  expect(await step(session, "search")).toMatchObject({
    verdict: "deny",
    reason: "BUDGET_EXCEEDED",
    rule: "per_session",
  });
  expect(await verdict(session, "read_page")).toBe("allow");
});

test("the estimate is reserved, and the actual cost settled once", async () => {
  const session = await runtimeFor(PRICED.replace("multiplier: 1", "multiplier: 1.5")).open();
  const check = await think(session, { inputTokens: 2000 });
  expect(await session.status()).toMatchObject({ spent: "0.075", tokens: 3000 });
  for (let times = 0; times < 2; times++) await session.record(check.id, { spent: { outputTokens: 100 } });
  expect(await session.status()).toMatchObject({ spent: "0.023", tokens: 2100 });
  await session.record((await think(session, {})).id, { spent: { cost: 1e-7 } });
  expect((await session.status()).spent).toBe("0.0230001");
});

test.each([-1, Number.NaN, Number.POSITIVE_INFINITY, "-1"])("an actual cost of %s refunds nothing", async (cost) => {
  const session = await runtimeFor(PRICED).open();
  await expect(session.record((await think(session, {})).id, { spent: { cost } })).rejects.toThrow("estimate stands");
  expect((await session.status()).spent).toBe("0.03");
});

test.each([
  { model: "other" },
  { model: "__proto__" },
  { inputTokens: -1 },
  { inputTokens: Number.NaN },
  { maxOutputTokens: 1 / 0 },
  { inputTokens: "5" },
])("a usage of %o is denied", async (usage) => {
  expect(await think(await runtimeFor(PRICED).open(), usage)).toMatchObject({ verdict: "deny", rule: "unknown_cost" });
});

test.each([
  [{ inputTokens: 20_000 }, { kind: "cheaper_model", usage: { model: "medium" } }],
  [
    { model: "small", inputTokens: 40_000, maxOutputTokens: 30_000 },
    { kind: "lower_output_cap", usage: { maxOutputTokens: 20_000 } },
  ],
  [
    { model: "small", inputTokens: 150_000 },
    { kind: "shorter_context", usage: { inputTokens: 97_000 } },
  ],
  [
    { model: "small", inputTokens: 120_000, maxOutputTokens: 40_000 },
    { kind: "split", parts: 3 },
  ],
])("%o is replanned", async (usage, hint) => {
  const check = await think(await runtimeFor(PRICED).open(), usage);
  expect(check).toMatchObject({ verdict: "replan", rule: "per_request", hint });
  expect(check.message).toContain(`$${check.hint.cost}`);
});

test("following any hint is allowed", async () => {
  const loaded = load(PRICED);
  const tokens = fc.oneof(fc.nat(10_000), fc.nat(200_000));
  const usages = fc.record({ model: fc.constantFrom("large", "small"), inputTokens: tokens, maxOutputTokens: tokens });
  const kinds = new Set();
  for (const [usage, searches] of fc.sample(fc.tuple(usages, fc.nat(2)), { numRuns: 300, seed: 1 })) {
    const session = await createRuntime(loaded).open();
    for (let count = 0; count < searches; count++) await step(session, "search");
    const { hint, verdict } = await think(session, usage);
    expect(verdict).toBe(hint ? "replan" : "allow");
    kinds.add(hint?.kind);
    for (let part = 0; part < (hint?.parts ?? 0); part++)
      expect((await think(session, hint.usage)).verdict).toBe("allow");
  }
  expect(kinds.size).toBe(5);
});

test("the tightest matching policy replaces the base budget", async () => {
  const session = await runtimeFor(PRICED).open({ context: { role: "analyst" } });
  expect((await think(session, { inputTokens: 19_000 })).rule).toBe("interns");
  expect((await think(session, { inputTokens: 17_000 })).verdict).toBe("allow");
});

test("calls, tokens and time are capped", async () => {
  const runtime = runtimeFor(`
actions: {think: {action_class: read_only, output: neutral}}
budgets: {max_actions_per_session: 3, max_tokens_per_session: 1000, max_session_duration_s: 60}`);
  const rules = async (session, ...tokens) => {
    const found = [];
    for (const inputTokens of tokens) found.push((await think(session, { inputTokens })).rule);
    return found;
  };
  expect(await rules(await runtime.open(), 1, 1, 1, 1)).toEqual([null, null, null, "max_actions_per_session"]);
  const over = "max_tokens_per_session";
  expect(await rules(await runtime.open(), 600, 401, -1, 400)).toEqual([null, over, over, null]);
  const session = await runtime.open();
  runtime.advance(61);
  expect(await rules(session, 1)).toEqual(["max_session_duration_s"]);
});
