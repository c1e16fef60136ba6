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
