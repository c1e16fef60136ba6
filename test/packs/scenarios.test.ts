import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { ENGINE_NAMES } from "../../backends/names.js";
import { loadManifest } from "../../index.js";
import { readScenarios, runScenario } from "../../toolchain/scenarios/index.js";
import { projectPath } from "../support/cli.js";

const packs = readdirSync(projectPath("manifests/packs")).flatMap((file) => /^[\w-]+(?=\.yaml$)/.exec(file) ?? []);

// The self-protection pack has no actions of its own. Its scenarios are among those of the coding pack.
describe.each(packs.filter((pack) => pack !== "self-protection"))("the %s pack", (pack) => {
  test.each(ENGINE_NAMES)("passes its scenarios on %s", { timeout: 120_000 }, async (backend) => {
    const file = projectPath(`manifests/packs/${pack}.scenarios.yaml`);
    const { scenarios, errors } = readScenarios(readFileSync(file, "utf8"), file);
    expect(errors.map(({ message }) => message)).toEqual([]);
    const loaded = await loadManifest(projectPath(`manifests/packs/${pack}.yaml`), backend);
    const failures = [];
    for (const scenario of scenarios) {
      const { passed, steps, error } = await runScenario(loaded, scenario);
      if (!passed) failures.push({ name: scenario.name, error, decision: steps.at(-1)?.decision });
    }
    expect(failures).toEqual([]);
  });
});
