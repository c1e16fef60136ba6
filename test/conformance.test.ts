import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { loadBackend, loadEngine } from "../backends/index.js";
import { BACKEND_NAMES, ENGINE_NAMES } from "../backends/names.js";
import { compileFile } from "../compiler/index.js";
import { hasShared, readLines, sharedPath } from "./support/shared.js";

const suites = ["banking", "slack", "travel", "workspace"].map((name) => [
  `${name}_v2`,
  `upstream/v2-suite/${name}_v2.yaml`,
]);
const others = ["generated_0", "generated_1", "conditions"].map((name) => [name, `conformance/${name}.yaml`]);

describe.skipIf(!hasShared).each(ENGINE_NAMES)("conformance on %s", (engineName) => {
  test.each([...suites, ...others])("%s", async (name, manifest) => {
    const { decide } = await loadEngine(compileFile(sharedPath(manifest)), engineName);
    const cases = readLines(sharedPath(`conformance/${name}.jsonl`));
    expect(cases.length).toBeGreaterThan(0);
    for (const { request, expect: expected } of cases)
      expect(decide(request), JSON.stringify(request)).toMatchObject(expected);
  });
});

test.skipIf(!hasShared).each(BACKEND_NAMES)("every upstream manifest builds for %s", async (name) => {
  const backend = await loadBackend(name);
  const files = readdirSync(sharedPath("upstream"), { recursive: true }).filter((file) => file.endsWith(".yaml"));
  expect(files.length).toBeGreaterThan(10);
  for (const file of files) {
    const built = await backend.build(compileFile(sharedPath(`upstream/${file}`)));
    expect(built[backend.programFile].length, file).toBeGreaterThan(0);
  }
});
