import { expect, test } from "vitest";
import { runMutants } from "../../equivalence/mutants/index.js";

test("the ordinary requests catch most mutants that change a decision, in every backend and of every kind", async () => {
  const results = [];
  for await (const result of runMutants({ manifests: 4, requests: 500, seed: 1 })) results.push(result);
  const caught = results.filter(({ fate }) => fate === "caught");
  const missed = results.filter(({ fate }) => fate === "missed");
  expect(new Set(caught.map(({ backend }) => backend)).size).toBe(4);
  expect(new Set(caught.map(({ fault }) => fault)).size).toBe(4);
  expect(caught.length / (caught.length + missed.length)).toBeGreaterThan(0.85);
});
