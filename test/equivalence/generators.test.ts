import { expect, test } from "vitest";
import { policyOf } from "../../equivalence/case.js";
import { drawWithSeed } from "../../equivalence/generators/dice.js";
import { drawManifest } from "../../equivalence/generators/manifests.js";
import { sampleRequests } from "../../equivalence/generators/requests.js";
import { OPERATORS } from "../../ir/operators.js";
import { referenceEngine } from "../../ir/reference.js";
import { visit } from "../../ir/traverse.js";
import { trials } from "./support.js";

test("generated manifests are valid, and use every operator", () => {
  const operators = new Set();
  for (const manifest of Array.from({ length: 400 }, (_, seed) => drawWithSeed(seed, drawManifest))) {
    const policy = policyOf(manifest);
    expect(policy, JSON.stringify(manifest)).not.toBeNull();
    const guards = [...policy.entry, ...policy.tools.flatMap((tool) => tool.guards)];
    for (const root of [...guards.map(({ when }) => when), ...policy.definitions.map(({ value }) => value)]) {
      visit(root, ({ op }) => operators.add(op));
    }
  }
  expect(Object.keys(OPERATORS).filter((name) => !operators.has(name))).toEqual([]);
});

test("requests reach every verdict and reason, and most get past the schema", () => {
  const decisions = [...trials(1, 100, 150)].flatMap((trial) => trial.decisions);
  const share = (pattern) => decisions.filter(({ reason }) => pattern.test(reason)).length / decisions.length;
  expect(new Set(decisions.map(({ verdict }) => verdict)).size).toBe(5);
  // All but SESSION_STOPPED and ACTION_BLOCKED, which no engine gives.
  expect(new Set(decisions.map(({ reason }) => reason)).size).toBe(21);
  expect(share(/RULE_MATCHED|VALUE_MISSING|ALL_CHECKS_PASSED/)).toBeGreaterThan(0.35);
  expect(share(/SCHEMA|INVALID/)).toBeLessThan(0.4);
});

test("a request is aimed at two rules that hold together only on one value of each of four params", () => {
  const number = { type: "int", required: true };
  const policy = policyOf({
    version: "2.0",
    actions: { pay: { action_class: "read_only", params: { a: number, b: number, c: number, d: number } } },
    rules: [
      { id: "one", verdict: "deny", when: "args.a == 701 && args.b == 802" },
      { id: "other", verdict: "deny", when: "args.c == 903 && args.d == 604" },
    ],
  });
  expect(sampleRequests(policy, 200, 1).map((request) => request?.args)).toContainEqual({
    a: 701,
    b: 802,
    c: 903,
    d: 604,
  });
});

test("requests reach both sides of a boundary", () => {
  const policy = policyOf({
    version: "2.0",
    actions: { pay: { action_class: "read_only", params: { sum: { type: "float", required: true } } } },
    rules: [{ id: "large", verdict: "deny", when: "args.sum > 737.25" }],
  });
  const near = sampleRequests(policy, 300, 1).filter((request) => Math.abs(request?.args?.sum - 737.25) < 1e-9);
  expect(near.map((request) => referenceEngine(policy).decide(request).verdict)).toEqual(
    expect.arrayContaining(["allow", "deny"]),
  );
});
