import { expect, test } from "vitest";
import { FORM_NAMES, loadForm } from "../../equivalence/forms.js";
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
  const injected = new Set(loaded.map(({ backend, fault }) => `${backend}: ${fault}`));
  const lacking = FORM_NAMES.flatMap((form) => FAULTS.map((fault) => `${form}: ${fault}`)).filter(
    (kind) => !injected.has(kind),
  );
  // A table's rows hold no comparison. Those are in the conditions that they share, which count as helpers.
  expect(lacking).toEqual(["typescript tables: flipped comparison"]);
  const caught = results.filter(({ fate }) => fate === "caught");
  expect(new Set(caught.map(({ backend }) => backend))).toEqual(new Set(FORM_NAMES));
  expect(new Set(caught.map(({ fault }) => fault))).toEqual(new Set(FAULTS));
}, 120_000);

test.each(FORM_NAMES)("most guards are found in the text of %s", async (backend) => {
  const { emit } = await loadForm(backend);
  const policies = Array.from({ length: 20 }, (_, index) => trialAt(1, index).policy);
  const guards = policies.flatMap(({ tools }) => tools.flatMap((tool) => tool.guards.slice(0, -1)));
  const found = policies.flatMap((policy) => mutantsOf(emit(policy), backend, "dropped guard"));
  expect(found.length / guards.length).toBeGreaterThan(0.5);
});

test("the larger search shows the mutants that too few requests miss", async () => {
  const results = await mutate({ manifests: 1, requests: 30, seed: 1 });
  expect(results.map(({ fate }) => fate)).toContain("missed");
});
