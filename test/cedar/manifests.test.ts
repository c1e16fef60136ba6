import { readdirSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { backend } from "../../backends/cedar/index.js";
import { workloadManifest, workloadTools } from "../../bench/workload.js";
import { workloadRequests } from "../../bench/workload-requests.js";
import { compile, compileFile } from "../../compiler/index.js";
import { hasShared, readLines, sharedPath } from "../support/shared.js";
import { expectAgreement, expectValid } from "./support.js";

describe("compiled manifests", () => {
  it.each(readdirSync("manifests").filter((file) => file.endsWith(".yaml")))(
    "%s is valid Cedar, and the same bytes each time",
    async (file) => {
      const files = await backend.build(compileFile(`manifests/${file}`));
      expectValid(files);
      expect(await backend.build(compileFile(`manifests/${file}`))).toEqual(files);
    },
  );

  it("derives nothing of the schema, containment and plain rules, and stock Cedar agrees", async () => {
    const tools = workloadTools(6);
    const policy = compile(workloadManifest(tools));
    expect(backend.derivedFacts(policy).map(({ expression }) => expression.op)).toEqual(["wellFormed", "canonical"]);
    const requests = [...workloadRequests(tools, 300), { tool: tools[0].name, data: ["undeclared"] }];
    expect(new Set(await expectAgreement(policy, requests, 50)).size).toBeGreaterThan(10);
  });

  it.skipIf(!hasShared)("has stock Cedar agree on the conformance conditions", async () => {
    const requests = readLines(sharedPath("conformance/conditions.jsonl")).map(({ request }) => request);
    await expectAgreement(compileFile(sharedPath("conformance/conditions.yaml")), requests);
  });
});

it("a condition with many derived tests is one fact, named after its rule", async () => {
  const rule = (id, count) => {
    const when = Array.from({ length: count }, (_, index) => `args.text.matches("${id}${index}+")`).join(" || ");
    return { id, when, verdict: "deny" };
  };
  const actions = { t: { action_class: "read_only", containment: "none", params: { text: "str!" } } };
  const policy = compile(JSON.stringify({ version: "2.0", actions, rules: [rule("few", 2), rule("many", 9)] }));
  const names = backend.derivedFacts(policy).map(({ name }) => name);
  expect(names.filter((name) => /few|many/.test(name))).toEqual([
    "args_text_matches_few0",
    "args_text_matches_few1",
    "condition_many",
  ]);
  const requests = ["few1", "many8", "none", 1].map((text) => ({ tool: "t", args: { text } }));
  await expectAgreement(policy, requests);
});
