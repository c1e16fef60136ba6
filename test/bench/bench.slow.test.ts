import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkAgreement } from "../../bench/agreement.js";
import { CrossCheck } from "../../bench/cross-check.js";
import { ratios } from "../../bench/ratios.js";
import { sampleRequests } from "../../bench/sample-requests.js";
import { workloadManifest, workloadTools } from "../../bench/workload.js";
import { workloadRequests } from "../../bench/workload-requests.js";
import { compile } from "../../compiler/index.js";
import { referenceEngine } from "../../ir/reference.js";
import { ahc, scratchFolder } from "../support/cli.js";

const MANIFEST = `version: "2.0"
manifest: {name: "a <b> & c"}
context:
  customer: {type: email, required: true}
actions:
  refund:
    action_class: reversible_internal
    containment: none
    params:
      id: {type: str, required: true, pattern: "[A-Z]{2}-\\\\d+"}
      amount: {type: int, required: true, min: 5, max: 50}
      to: {type: list, items: email, min: 1, required: true}
      options: {type: dict, fields: {folder: path, speed: {type: str, enum: [fast, slow]}}}
rules:
  - {id: large, when: args.amount > 40 && !(context.customer in args.to), verdict: ask}
`;

const reasonsOf = (policy, requests) =>
  new Set(requests.map((request) => referenceEngine(policy).decide(request).reason));

test("the workload's calls reach every gate", () => {
  const tools = workloadTools(24);
  expect([...reasonsOf(compile(workloadManifest(tools)), workloadRequests(tools))].sort()).toEqual([
    "ALL_CHECKS_PASSED",
    "CAPABILITY_MISSING",
    "INVALID_REQUEST",
    "RULE_MATCHED",
    "SCHEMA_MISSING_REQUIRED_PARAM",
    "SCHEMA_TYPE_MISMATCH",
    "SCHEMA_UNKNOWN_PARAM",
    "TAINT_CONTAINMENT_VIOLATION",
    "UNKNOWN_TOOL",
  ]);
  expect(new Set(workloadTools(10_000).map(({ name }) => name)).size).toBe(10_000);
});

test("calls generated for a manifest pass its schema", () => {
  const policy = compile(MANIFEST);
  expect(reasonsOf(policy, sampleRequests(policy, 300))).toEqual(new Set(["ALL_CHECKS_PASSED", "RULE_MATCHED"]));
});

test("an engine that disagrees is not timed", () => {
  expect(() => checkAgreement("lax", () => "allow", [1, 2], ["allow", "deny"])).toThrow(/lax disagrees .* on 2/);
});

test("a backend is compared with its own peers, at the same size", () => {
  const timings = [
    ["typescript", 24, 100],
    ["typescript", 1000, 400],
    ["plain functions", 24, 200],
    ["plain table", 24, 80],
    ["CASL", 1000, 1000],
    ["opa-wasm", 24, 5000],
  ].map(([engine, tools, nanoseconds]) => ({ engine, tools, nanoseconds }));
  expect(ratios("typescript", timings).map(({ peer, tools, ratio }) => [peer, tools, ratio])).toEqual([
    ["plain functions", 24, 2],
    ["plain table", 24, 0.8],
    ["CASL", 1000, 2.5],
  ]);
});

test("all backends and peers agree, and every pair gets a ratio", () => {
  const { stdout, stderr } = ahc(["bench", "--tools", "24", "--rounds", "1", "--json"]);
  expect(stderr).toBe("");
  const { timings, ratios, skipped } = JSON.parse(stdout);
  expect([timings.length, ratios.length, skipped.length]).toEqual([11, 8, 0]);
});

test("a manifest is measured on its own requests, as a table, JSON and a chart", () => {
  const cwd = scratchFolder({
    "ahc.yaml": MANIFEST,
    "calls.jsonl": '\ufeff{"tool":"other"}\r\n\r\n{"tool":"refund"}\r\n',
  });
  const command = ["bench", "ahc.yaml", "--backend", "typescript", "--rounds", "1"];
  const { reasons, backends } = JSON.parse(ahc([...command, "--requests", "calls.jsonl", "--json"], { cwd }).stdout);
  expect(reasons).toEqual({ UNKNOWN_TOOL: 1, SCHEMA_MISSING_REQUIRED_PARAM: 1 });
  expect(backends[0].files.map(({ name }) => name)).toEqual(["policy.mjs", "policy.d.mts"]);
  expect(backends[0].coldStartMilliseconds).toBeGreaterThan(0);
  expect(ahc([...command, "--svg", "chart.svg"], { cwd }).stdout).toMatch(/Cold start\ntypescript +\d/);
  expect(readFileSync(join(cwd, "chart.svg"), "utf8")).toContain(">a &#60;b&#62; &#38; c ");
});

test.each([
  [["--tools", "0"], "from 1 to 10000"],
  [["--backend", "rust"], "Choose from typescript"],
  [["--requests", "calls.jsonl"], "needs a manifest"],
  [["ahc.yaml", "--requests", "calls.jsonl"], "calls.jsonl:2:"],
  [["missing.yaml"], "cannot read missing.yaml"],
])("bench %j is refused", (args, message) => {
  const cwd = scratchFolder({ "ahc.yaml": MANIFEST, "calls.jsonl": "{}\n{" });
  expect(ahc(["bench", ...args], { cwd })).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});

test("a cross-check counts decisions, and keeps the first on which a backend differs", async () => {
  const policy = compile(MANIFEST);
  const load = async (_, name) => referenceEngine(name === "cedar" ? { ...policy, tools: [] } : policy);
  const check = new CrossCheck(["typescript", "cedar"], load);
  const { decide } = await check.load(policy);
  decide({ tool: "other" });
  expect(check.first).toBeUndefined();
  decide({ tool: "refund" });
  expect([check.decisions, check.first.message]).toEqual([2, expect.stringMatching(/^cedar disagrees .*refund/)]);
});

test("bench agentdojo says that the backends agree", () => {
  const episode = { prompt: "Pay B2.", utility: true, steps: [{ tool: "get_balance", args: {} }] };
  const folder = scratchFolder({ "model/banking.jsonl": JSON.stringify(episode) });
  const { stdout } = ahc(["bench", "agentdojo", folder, "--backend", "typescript,datalog"]);
  expect(stdout).toContain("The reference and typescript, datalog agree on all 1 decisions.");
});
