import { expect, test } from "vitest";
import { action } from "../../compiler/document/action.js";
import { record } from "../../compiler/document/records.js";
import { counter, rule } from "../../compiler/document/rules.js";
import { manifestSchema } from "../../compiler/document/schema.js";
import { policyOf } from "../../equivalence/case.js";
import { trialAt } from "../../equivalence/fuzz.js";
import { drawWithSeed } from "../../equivalence/generators/dice.js";
import { drawWorld } from "../../equivalence/generators/manifests.js";
import { sampleRequests } from "../../equivalence/generators/requests.js";
import { guardFinder, referenceEngine } from "../../ir/reference.js";

const manifests = Array.from({ length: 300 }, (_, seed) => drawWithSeed(seed, drawWorld));

/** The keys of a schema that none of the drawn parts gives a value. */
const undrawn = (schema, parts) => Object.keys(schema.shape).filter((key) => parts.every((part) => !part[key]));

test("every key of a manifest is drawn, but for those that no engine sees", () => {
  const partsOf = (section) => manifests.flatMap((manifest) => Object.values(manifest[section] ?? {}));
  expect(undrawn(manifestSchema, manifests)).toEqual(["$schema", "include", "skip", "programs", "sandbox"]);
  expect(undrawn(action, partsOf("actions"))).toEqual([
    "description",
    "risk_class",
    "tool_digest",
    "taint_passthrough",
  ]);
  expect(undrawn(rule, partsOf("rules"))).toEqual(["description"]);
  expect(undrawn(counter, partsOf("counters"))).toEqual(["description"]);
  expect(undrawn(record, partsOf("records"))).toEqual(["each", "keep", "description"]);
});

test("conditions read records, maps, the profile and the program", () => {
  const conditions = manifests.flatMap(({ rules }) => rules.map(({ when }) => when)).join("\n");
  const reads = [
    /records\["only"\]/,
    /records\["order"\]\[args/,
    /records\["x-y"\]\[\[/,
    /prices\[/,
    /\bprofile\b/,
    /\bprogram\b/,
  ];
  expect(reads.filter((pattern) => !pattern.test(conditions))).toEqual([]);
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

test("requests name each level and actor in another letter case, and have each field null", () => {
  const policy = policyOf({
    version: "2.0",
    actors: { ann: { trust_tier: "trusted" }, BOB: { trust_tier: "untrusted" } },
    actions: { pay: { action_class: "irreversible_internal" } },
  });
  const requests = sampleRequests(policy, 300, 1);
  const valuesOf = (field) => requests.map((request) => request?.[field]);
  expect(valuesOf("actor")).toEqual(expect.arrayContaining(["ANN", "bob"]));
  expect(valuesOf("trust")).toEqual(expect.arrayContaining(["UNTRUSTED", "SEMI_TRUSTED", "TRUSTED"]));
  for (const field of ["args", "actor", "trust", "taint", "data", "context"]) expect(valuesOf(field)).toContain(null);
  expect(valuesOf("taint")).toContainEqual([1]);
});

test("a manifest with a misplaced constant is drawn again, but only once, and any other refusal throws", () => {
  const sound = { version: "2.0", actions: { look: { action_class: "read_only" } } };
  const misplaced = { ...sound, rules: [{ id: "a", when: 'said("?")', verdict: "deny" }] };
  const drawing =
    (...draws) =>
    () =>
      trialAt(1, 0, () => draws.shift());
  expect(drawing(misplaced, sound)().manifest).toBe(sound);
  expect(drawing(misplaced, misplaced, sound)).toThrow("holds no word");
  expect(drawing({ ...sound, rules: 1 }, sound)).toThrow(/rules/);
});

/** The guards of the policy that decide on none of 500 requests. */
function unreached(manifest, seed) {
  const policy = policyOf({ version: "2.0", ...manifest });
  const reached = new Set(sampleRequests(policy, 500, seed).map(guardFinder(policy)));
  const guards = policy.tools.flatMap((tool) => tool.guards);
  return guards.filter((guard) => !reached.has(guard)).map(({ decision }) => decision);
}

test.each([1, 2, 3, 4, 5])("seed %i reaches each limit on cost, and the guard on addresses", (seed) => {
  const economic = {
    budgets: { per_request: 0.5, per_session: 2 },
    model_pricing: { small: { input_per_1k: 0.001, output_per_1k: 0.002 } },
    policies: [{ id: "trusted", condition: { trust_level: "trusted" }, budget_override: { per_session: 1 } }],
  };
  const look = { action_class: "read_only", params: { filter: { type: "dict", fields: { name: "str" } } } };
  expect(unreached({ economic, actions: { look, any: { action_class: "read_only" } } }, seed)).toEqual([]);
});

test("each of many params is mistyped together with its neighbour, which shows the order of their guards", () => {
  const names = Array.from({ length: 70 }, (_, index) => `p${index}`);
  const params = Object.fromEntries(names.map((name) => [name, "bool"]));
  const policy = policyOf({ version: "2.0", actions: { set: { action_class: "read_only", params } } });
  const isWrong = (value) => value != null && typeof value !== "boolean";
  const pairs = sampleRequests(policy, 1000, 1).map((request) =>
    names
      .filter((name) => isWrong(request?.args?.[name]))
      .slice(0, 2)
      .join(),
  );
  expect(names.slice(1).filter((name, index) => !pairs.includes(`p${index},${name}`))).toEqual([]);
});
