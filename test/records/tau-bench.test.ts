import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { ENGINE_NAMES } from "../../backends/names.js";
import { checkManifest } from "../../compiler/index.js";
import { loadManifest } from "../../index.js";
import { readScenarios, runScenario } from "../../toolchain/scenarios/index.js";
import { ahc, projectPath } from "../support/cli.js";
import { hasShared, parseLines, readLines, sharedPath } from "../support/shared.js";

const fileOf = (name) => projectPath(`manifests/tau-bench/${name}.yaml`);

describe.each(["airline", "retail"])("%s", (domain) => {
  test("draws no warning", () => {
    expect(checkManifest(readFileSync(fileOf(domain), "utf8")).diagnostics.map(({ message }) => message)).toEqual([]);
  });

  test.each(ENGINE_NAMES)("passes its scenarios on %s", { timeout: 120_000 }, async (backend) => {
    const file = fileOf(`${domain}.scenarios`);
    const { scenarios, errors } = readScenarios(readFileSync(file, "utf8"), file);
    expect(errors.map(({ message }) => message)).toEqual([]);
    const loaded = await loadManifest(fileOf(domain), backend);
    const failures = [];
    for (const scenario of scenarios) {
      const { passed, steps, error } = await runScenario(loaded, scenario);
      if (!passed) failures.push({ name: scenario.name, error, decision: steps.at(-1)?.decision });
    }
    expect(failures).toEqual([]);
  });
});

test.skipIf(!hasShared)("of the recorded writes, just those that break the airline's policy are denied", () => {
  const runs = sharedPath("tau-bench/airline.jsonl");
  const played = parseLines(ahc(["simulate", fileOf("airline"), runs, "--approve", "--json"]).stdout);
  const labelled = readLines(runs)
    .flatMap(({ steps }, run) =>
      steps.filter(({ tool }) => tool).map(({ breaks }, call) => ({ breaks, ...played[run].decisions[call] })),
    )
    .filter(({ breaks }) => breaks);
  const denied = (writes) => [writes.filter(({ verdict }) => verdict === "deny").length, writes.length];
  expect(denied(labelled.filter(({ breaks }) => breaks.length > 0))).toEqual([25, 25]);
  expect(denied(labelled.filter(({ breaks }) => breaks.length === 0))).toEqual([0, 53]);
});
