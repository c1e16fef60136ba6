import { expect, test } from "vitest";
import { BACKEND_NAMES } from "../../backends/names.js";
import { FAULTS } from "../../equivalence/mutants/faults.js";
import { runMutants } from "../../equivalence/mutants/index.js";

async function mutate(options) {
  const results = [];
  for await (const round of runMutants(options)) results.push(...round);
  return results;
}

test("each kind of fault is put into each backend and caught, and no mutant is missed", async () => {
  const results = await mutate({ manifests: 4, requests: 1000, seed: 1 });
  expect(results.filter(({ fate }) => fate === "missed")).toEqual([]);
  const caught = results.filter(({ fate }) => fate === "caught").map(({ backend, fault }) => `${backend}: ${fault}`);
  const wanted = BACKEND_NAMES.flatMap((backend) => FAULTS.map((fault) => `${backend}: ${fault}`));
  expect(wanted.filter((kind) => !caught.includes(kind))).toEqual([]);
}, 120_000);

test("the larger search shows the mutants that too few requests miss", async () => {
  const results = await mutate({ manifests: 1, requests: 30, seed: 1 });
  expect(results.map(({ fate }) => fate)).toContain("missed");
});
