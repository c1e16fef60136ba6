import { expect, test } from "vitest";
import { policyOf } from "../../equivalence/case.js";
import { drawWithSeed } from "../../equivalence/generators/dice.js";
import { drawManifest } from "../../equivalence/generators/manifests.js";
import { OPERATORS } from "../../ir/operators.js";
import { visit } from "../../ir/traverse.js";
import { trials } from "./support.js";

test("generated manifests are valid, use every operator, and ask a session every kind of question", () => {
  const [operators, questions] = [new Set(), new Set()];
  for (const manifest of Array.from({ length: 600 }, (_, seed) => drawWithSeed(seed, drawManifest))) {
    const policy = policyOf(manifest);
    expect(policy, JSON.stringify(manifest)).not.toBeNull();
    for (const { kind } of policy.actions.flatMap(({ facts }) => facts)) questions.add(kind);
    const guards = [...policy.entry, ...policy.tools.flatMap((tool) => tool.guards)];
    for (const root of [...guards.map(({ when }) => when), ...policy.definitions.map(({ value }) => value)]) {
      visit(root, ({ op }) => operators.add(op));
    }
  }
  expect(Object.keys(OPERATORS).filter((name) => !operators.has(name))).toEqual([]);
  expect([...questions].sort().join(" ")).toBe(
    "arguments copied cost counter counterEach derivation duration record recordEach said seen tokens vouched",
  );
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
