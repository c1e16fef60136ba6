import { expect, test } from "vitest";
import { compile } from "../../compiler/index.js";
import { FORM_NAMES, loadForm } from "../../equivalence/forms.js";
import { trialAt } from "../../equivalence/fuzz.js";
import { FAULTS, mutantsOf } from "../../equivalence/mutants/faults.js";
import { mutate } from "../../equivalence/mutants/index.js";

const POLICY = compile(`
version: "2.0"
actions:
  read: {action_class: read_only, output: {channel: web}}
  pay:
    action_class: reversible_internal
    containment: none
    params: {to: {type: email, required: true}, amount: {type: float, required: true, min: 0}, note: str}
rules:
  - {id: large, actions: [pay], when: args.amount > 100, verdict: ask}
  - {id: outsider, actions: [pay], unless: 'args.to.domain in ["a.test", "b.test"]', verdict: deny}
  - {id: from-web, actions: [pay], when: 'has(args.note) && derivesFrom(args.note, "web")', verdict: deny}
`);

test("each kind of fault is put into each backend, and no mutant is missed", async () => {
  const results = [...(await mutate(POLICY, 1000, 1)), ...(await mutate(POLICY, 1000, 2))];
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
});

test.each(FORM_NAMES)("most guards are found in the text of %s", async (backend) => {
  const { emit } = await loadForm(backend);
  const policies = Array.from({ length: 20 }, (_, index) => trialAt(1, index).policy);
  const guards = policies.flatMap(({ tools }) => tools.flatMap((tool) => tool.guards.slice(0, -1)));
  const found = policies.flatMap((policy) => mutantsOf(emit(policy), backend, "dropped guard"));
  expect(found.length / guards.length).toBeGreaterThan(0.5);
});

test("the larger search shows the mutants that too few requests miss", async () => {
  const results = await mutate(POLICY, 10, 1);
  expect(results).toContainEqual(expect.objectContaining({ fate: "missed", request: expect.any(Object) }));
});
