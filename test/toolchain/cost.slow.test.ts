import { join } from "node:path";
import Big from "big.js";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compile } from "../../compiler/index.js";
import { referenceEngine } from "../../ir/reference.js";
import { auditLog, createRuntime } from "../../runtime/index.js";
import { estimatePlan } from "../../toolchain/cost/estimate-plan.js";
import { percentilesOf } from "../../toolchain/cost/profiles.js";
import { toEpisode } from "../../toolchain/inputs/index.js";
import { createSimulator } from "../../toolchain/simulate.js";
import { ahc, scratchFolder } from "../support/cli.js";

const MANIFEST = `version: "2.0"
actions:
  summarise: {action_class: read_only, cost: {model: large, max_output_tokens: 1000}, output: neutral}
  search: {action_class: read_only, tools: [search, web_search], cost: 0.005}
economic:
  budgets: {per_request: 0.1, per_session: 0.3}
  uncertainty_multiplier: 1.2
  model_pricing:
    large: {input_per_1k: 0.01, output_per_1k: 0.03}
    small: {input_per_1k: 0.001, output_per_1k: 0.003}
  policies:
    - {id: interns, condition: {role: intern, provenance: tainted}, budget_override: {per_request: 0.001}}
`;
const policy = compile(MANIFEST);
const loaded = { policy, engine: referenceEngine(policy) };
const lines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");
const record = (action_name, actual_cost, model_name) => ({ action_name, actual_cost, model_name });
const summarise = (inputTokens, more) => ({ tool: "summarise", usage: { inputTokens }, ...more });
const estimate = (steps, profiles = [], more = {}) => estimatePlan({ steps, ...more }, policy, profiles);

test.each([
  [[5], ["5", "5", "5"]],
  [
    [0.3, 0.1, 0.2],
    ["0.2", "0.28", "0.298"],
  ],
  [
    [1e-9, 2e-9],
    ["0.0000000015", "0.0000000019", "0.00000000199"],
  ],
  [Array.from({ length: 101 }, (_, index) => 100 - index), ["50", "90", "99"]],
])("interpolates the percentiles of %j exactly", (costs, [p50, p90, p99]) => {
  expect(percentilesOf(costs)).toEqual({ count: costs.length, p50, p90, p99 });
});

describe("ahc cost-profile", () => {
  const profilesIn = (cwd, ...args) => JSON.parse(ahc(["cost-profile", ...args, "--json"], { cwd }).stdout).profiles;

  test("reads a folder, and filters by action and model", () => {
    const cwd = scratchFolder({
      "costs/a.jsonl": `\uFEFF${lines([record("b", 1e-7, "m"), record("a", 2)]).replaceAll("\n", "\r\n\r\n")}`,
      "costs/old/b.jsonl": lines([record("b", 3, "n")]),
      "costs/notes.txt": "not costs",
    });
    expect(profilesIn(cwd, "costs").map(({ action, model }) => [action, model])).toEqual([
      ["a", null],
      ["b", "m"],
      ["b", "n"],
    ]);
    expect(profilesIn(cwd, "costs", "--action", "b", "--model", "n")).toMatchObject([{ p50: "3" }]);
    expect(ahc(["cost-profile", "costs"], { cwd }).stdout).toContain("$0.0000001");
    expect(ahc(["cost-profile", "costs", "--action", "c"], { cwd }).status).toBe(1);
  });

  test("names each bad line, and profiles the rest", () => {
    const cwd = scratchFolder({
      "c.jsonl": `${lines([record("a", 1), record("a", -1), record("a"), record(3, 1), {}])}{\n`,
    });
    const { stdout, stderr, status } = ahc(["cost-profile", "c.jsonl"], { cwd });
    expect(stderr.match(/c\.jsonl:\d/g)).toEqual([2, 3, 4, 5, 6].map((line) => `c.jsonl:${line}`));
    expect([status, stdout]).toEqual([2, expect.stringContaining("$1")]);
  });

  test("finds the same cost in a session's audit log as in its episode", async () => {
    const step = summarise(2000, { spent: { outputTokens: 100 } });
    const cwd = scratchFolder({ "ahc.yaml": MANIFEST, "episodes.jsonl": lines([{ steps: [step] }]) });
    const runtime = createRuntime({ ...loaded, audit: auditLog(join(cwd, "audit.jsonl"), { key: "k".repeat(32) }) });
    const session = await runtime.open();
    await session.record((await session.check(summarise(2000))).id, { spent: step.spent });
    const expected = [{ action: "summarise", model: "large", count: 1, p50: "0.023" }];
    expect(profilesIn(cwd, "audit.jsonl")).toMatchObject(expected);
    expect(profilesIn(cwd, "episodes.jsonl", "--manifest", "ahc.yaml")).toMatchObject(expected);
  });
});

describe("the estimate of a plan", () => {
  test("adds up model, tool and retrieval steps", () => {
    const { steps, ...rest } = estimate([
      { retrieval: "web_search", tokens: 500, calls: 2 },
      { model: "small", usage: { inputTokens: 1000, maxOutputTokens: 1000 } },
      summarise(0),
    ]);
    expect(steps.map(({ cost }) => cost)).toEqual(["0.006", "0.006", "0.036"]);
    expect(rest).toMatchObject({ verdict: "allow", optimistic: "0.012", expected: "0.0285", worst: "0.054" });
  });

  test.each([
    ["allow", null, [summarise(5000)]],
    ["ask", "per_request", [summarise(6000)]],
    ["ask", "per_session", [summarise(5000, { calls: 4 })]],
    ["replan", "per_request", [summarise(20_000)]],
    ["replan", "per_session", [summarise(5000, { calls: 5 })]],
    ["deny", "per_session", [{ tool: "search", calls: 100 }]],
    ["deny", "unknown_cost", [{ model: "other", usage: { maxOutputTokens: 1 } }]],
    ["deny", "unknown_cost", [{ model: "large" }]],
  ])("is %s by %s", (verdict, rule, steps) => {
    expect(estimate(steps)).toMatchObject({ verdict, rule });
  });

  test("follows the policy that the caller and the earlier steps call for", () => {
    const intern = { context: { role: "intern" } };
    expect(estimate([{ tool: "search" }], [], intern).verdict).toBe("allow");
    expect(estimate([{ tool: "search" }, { tool: "search" }], [], intern).rule).toBe("interns");
  });

  test("rests on profiles, and hints at no model that they rule out", () => {
    const profile = (model, p50, p90, p99) => ({ action: "summarise", model, count: 9, p50, p90, p99 });
    const large = profile("large", "0.05", "0.2", "0.25");
    const result = estimate([summarise(0)], [large]);
    expect(result).toMatchObject({
      optimistic: "0.05",
      expected: "0.2",
      worst: "0.25",
      hints: [{ usage: { model: "small" } }],
    });
    expect(estimate([summarise(0)], [large, { ...large, model: "small" }]).verdict).toBe("deny");
    expect(estimate([summarise(0)], [profile("large", "0.001", "0.002", "0.003")]).worst).toBe("0.036");
  });

  test("shows the cost that simulate shows, and gives hints that a session lets through", async () => {
    const usage = fc.record({
      model: fc.constantFrom("large", "small"),
      inputTokens: fc.nat(150_000),
      maxOutputTokens: fc.nat(8000),
    });
    const step = fc.oneof(fc.constant({ tool: "web_search" }), fc.record({ tool: fc.constant("summarise"), usage }));
    const play = async (steps) => createSimulator(loaded)(toEpisode({ steps }, 1), ({ decision }) => decision);
    const verdicts = new Set();
    const agrees = async (steps) => {
      const result = estimate(steps);
      const decisions = await play(steps);
      verdicts.add(result.verdict);
      expect(result.steps.map(({ cost }) => cost)).toEqual(decisions.map(({ cost }) => cost));
      expect(result.verdict === "allow").toBe(decisions.every(({ verdict }) => verdict === "allow"));
      expect(new Big(result.optimistic).lte(result.expected) && new Big(result.expected).lte(result.worst)).toBe(true);
      if (result.verdict !== "replan") return;
      const hinted = steps.flatMap((each, index) => {
        const hint = result.hints.find((found) => found.step === index + 1);
        return hint ? Array(hint.parts).fill({ ...each, usage: hint.usage }) : each;
      });
      expect((await play(hinted)).filter(({ verdict }) => verdict !== "allow")).toEqual([]);
    };
    await fc.assert(fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 6 }), agrees), {
      numRuns: 200,
      seed: 1,
    });
    expect([...verdicts].sort()).toEqual(["allow", "ask", "replan"]);
  });
});

describe("ahc cost-estimate", () => {
  const run = (args) => {
    const cwd = scratchFolder({
      "ahc.yaml": MANIFEST,
      "c.jsonl": lines([record("a", 0.1, "m"), record("a", 0.2, "m"), record("a", 0.3, "n")]),
      "typo.yaml": "steps:\n  - {tool: summarise, usgae: {inputTokens: 9}}\n",
    });
    return ahc(["cost-estimate", ...args.split(" ")], { cwd });
  };

  test.each([
    ["a --trace c.jsonl", 0, "$0.28 at p90"],
    ["a --trace c.jsonl --model m --percentile 50 --json", 0, '"cost":"0.15"'],
    ["summarise --manifest ahc.yaml --input-tokens 20000", 1, "replan: "],
    ["b --trace c.jsonl", 1, 'no cost of "b"'],
    ["a", 2, "--trace"],
    ["b --manifest ahc.yaml", 2, 'serves "b"'],
    ["--plan typo.yaml --manifest ahc.yaml", 2, "typo.yaml:2:"],
  ])("%s", (args, expectedStatus, text) => {
    const { status, stdout, stderr } = run(args);
    expect([status, stdout + stderr]).toEqual([expectedStatus, expect.stringContaining(text)]);
  });
});
