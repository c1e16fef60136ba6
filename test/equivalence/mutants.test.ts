import { expect, test } from "vitest";
import { loadBackend } from "../../backends/index.js";
import { BACKEND_NAMES } from "../../backends/names.js";
import { trialAt } from "../../equivalence/fuzz.js";
import { FAULTS, mutantsOf } from "../../equivalence/mutants/faults.js";
import { runMutants } from "../../equivalence/mutants/index.js";

async function mutate(options) {
  const results = [];
  for await (const round of runMutants(options)) results.push(...round);
  return results;
}

test("each kind of fault is put into each backend, and no mutant is missed", async () => {
  const results = await mutate({ manifests: 3, requests: 1000, seed: 1 });
  expect(results.filter(({ fate }) => fate === "missed")).toEqual([]);
  const loaded = results.filter(({ fate }) => fate !== "refused");
  expect(new Set(loaded.map(({ backend, fault }) => backend + fault)).size).toBe(BACKEND_NAMES.length * FAULTS.length);
  const caught = results.filter(({ fate }) => fate === "caught");
  expect(new Set(caught.map(({ backend }) => backend))).toEqual(new Set(BACKEND_NAMES));
  expect(new Set(caught.map(({ fault }) => fault))).toEqual(new Set(FAULTS));
}, 120_000);

test.each(BACKEND_NAMES)("most guards are found in the text of %s", async (backend) => {
  const { emit } = await loadBackend(backend);
  const policies = Array.from({ length: 20 }, (_, index) => trialAt(1, index).policy);
  const guards = policies.flatMap(({ tools }) => tools.flatMap((tool) => tool.guards.slice(0, -1)));
  const found = policies.flatMap((policy) => mutantsOf(emit(policy), backend, "dropped guard"));
  expect(found.length / guards.length).toBeGreaterThan(0.5);
});

test("the larger search shows the mutants that too few requests miss", async () => {
  const results = await mutate({ manifests: 1, requests: 30, seed: 1 });
  expect(results.map(({ fate }) => fate)).toContain("missed");
});
