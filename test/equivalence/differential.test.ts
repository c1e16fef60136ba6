import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadBackend } from "../../backends/index.js";
import { BACKEND_NAMES } from "../../backends/names.js";
import { policyOf, saveCase } from "../../equivalence/case.js";
import { describeMismatch, findMismatches, loadForms, shrinkMismatch } from "../../equivalence/differential.js";
import { drawCallers } from "../../equivalence/generators/world.js";
import { referenceEngine } from "../../ir/reference.js";
import { isAbsent } from "../support/absent.js";
import { ahc, projectPath, scratchFolder } from "../support/cli.js";
import { trials } from "./support.js";

test("the backends decide as the reference does", () => {
  const { status, stdout } = ahc(["fuzz", "--manifests", "6", "--requests", "100", "--seed", "7"]);
  expect(stdout).toContain("600 decisions");
  expect(status, stdout).toBe(0);
});

test.skipIf(isAbsent("OPA_BIN"))("a run is the same in one process and in several", () => {
  const run = (jobs) => ahc(["fuzz", "--manifests", "2", "--requests", "20", "--jobs", jobs]);
  const { status, stdout } = run("2");
  expect([status, stdout]).toEqual([0, run("1").stdout]);
});

test("a count that is no number is refused", () => {
  const { status, stderr } = ahc(["fuzz", "--manifests", "many"]);
  expect([status, stderr]).toEqual([2, expect.stringContaining("whole number")]);
});

test("a mismatch shrinks to a small case that can be saved", async () => {
  const backend = await loadBackend("datalog");
  const load = (policy) =>
    backend.load(policy, { "policy.dl": backend.emit(policy).replaceAll('"simulate"', '"deny"') });
  const drawSmall = (dice) => ({
    ...drawCallers(dice),
    version: "2.0",
    actions: {
      read: { action_class: "read_only", params: { n: "int!", note: "str" } },
      other: { action_class: "read_only" },
    },
    rules: [
      { id: "small", actions: ["read"], when: "args.n < 0", verdict: "ask" },
      { id: "large", actions: ["read"], when: "args.n > 9", verdict: "simulate" },
    ],
  });
  const [{ manifest, policy, requests, decisions }] = trials(1, 1, 100, drawSmall);
  const contenders = new Map([["datalog", (await load(policy)).decide]]);
  const small = await shrinkMismatch(findMismatches(manifest, contenders, requests, decisions)[0], load);
  expect(JSON.stringify([small.manifest, small.request]).length).toBeLessThan(400);
  expect(describeMismatch(small)).toMatch(/reference: .*"simulate".*\ndatalog: .*"deny"/);
  const saved = { manifest: small.manifest, request: small.request };
  expect(JSON.parse(readFileSync(saveCase(saved, scratchFolder()), "utf8"))).toEqual(saved);
});

const FIXTURES = projectPath("test/equivalence/fixtures");

test.each(readdirSync(FIXTURES))("the saved case %s is decided alike", async (name) => {
  const { manifest, request } = JSON.parse(readFileSync(join(FIXTURES, name), "utf8"));
  const policy = policyOf(manifest);
  const expected = [referenceEngine(policy).decide(request)];
  expect(findMismatches(manifest, await loadForms(BACKEND_NAMES, policy), [request], expected)).toEqual([]);
});
