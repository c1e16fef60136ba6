import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { backend } from "../../backends/rego/index.js";
import { compile, compileFile } from "../../compiler/index.js";
import { projectPath, scratchFolder } from "../support/cli.js";
import { hasShared, readLines, sharedPath } from "../support/shared.js";
import { expectAgreement, factsWithoutTaint, stockDecisions } from "./support.js";

const manifestsIn = (folder) =>
  readdirSync(folder)
    .filter((name) => name.endsWith(".yaml") && !name.endsWith(".test.yaml"))
    .map((name) => `${folder}/${name}`);

/** A bare call of each tool, clean and tainted, at each level. */
function bareCalls({ tools, callers }) {
  const states = callers.levels.flatMap((trust) => [{ trust }, { trust: trust.toLowerCase(), taint: ["web"] }]);
  return tools.flatMap(({ name }) => states.map((state) => ({ tool: name, ...state })));
}

test.each(manifestsIn(projectPath("manifests")))(
  "%s passes OPA's strict check and decides as the reference",
  (file) => {
    const policy = compileFile(file);
    return expectAgreement(policy, bareCalls(policy));
  },
);

test("params and levels need no derived fact without taint", async () => {
  const policy = compile(`
version: "2.0"
manifest: {name: shop}
capability_matrix: {UNTRUSTED: [read_only], TRUSTED: [read_only, internal_write]}
actions:
  order:
    action_class: reversible_internal
    params:
      id: {type: str, required: true, pattern: "[A-Z][0-9]+"}
      count: {type: int, min: 1}
      lines: {type: list, items: {type: dict, fields: {sku: {type: str, required: true}}}}
`);
  expect(factsWithoutTaint(policy)).toEqual([]);
  const values = [
    undefined,
    null,
    false,
    0,
    1,
    1.5,
    "A1",
    "A1\n",
    [],
    [null],
    [{}],
    [{ sku: "a" }],
    [{ sku: "a", x: 1 }],
  ];
  const requests = ["id", "count", "lines", "other"].flatMap((name) =>
    values.flatMap((value) =>
      ["Trusted", "untrusted", "truſted", null].map((trust) => ({
        tool: "order",
        trust,
        args: { id: "A1", [name]: value },
      })),
    ),
  );
  const decisions = await expectAgreement(policy, requests);
  expect(new Set(decisions.map(({ reason }) => reason)).size).toBe(6);
  const tainted = { tool: "order", trust: "trusted", args: { id: "A1" }, taint: ["web"] };
  const [decision] = await stockDecisions(scratchFolder(await backend.build(policy)), [tainted]);
  expect(decision).toMatchObject({ verdict: "deny", reason: "ENGINE_ERROR" });
});

describe.skipIf(!hasShared)("upstream's manifests", () => {
  test.each(["v1-lists", "v2-suite", "v2-world"])("%s run on stock OPA without taint", async (dialect) => {
    for (const file of manifestsIn(sharedPath(`upstream/${dialect}`))) {
      const policy = compileFile(file);
      expect(factsWithoutTaint(policy), file).toEqual([]);
      await expectAgreement(policy, bareCalls(policy));
    }
  });

  test.each([
    ...["banking", "slack", "travel", "workspace"].map((suite) => [`${suite}_v2`, "upstream/v2-suite"]),
    ...["generated_0", "generated_1", "conditions"].map((name) => [name, "conformance"]),
  ])("the cases of %s hold", async (name, folder) => {
    const cases = readLines(sharedPath(`conformance/${name}.jsonl`));
    const policy = compileFile(sharedPath(`${folder}/${name}.yaml`));
    const decisions = await expectAgreement(
      policy,
      cases.map(({ request }) => request),
    );
    expect(decisions).toMatchObject(cases.map((one) => one.expect));
  });
});
