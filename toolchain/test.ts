import type { EngineName } from "../backends/names.js";
import { Inspector } from "./explain/gates.js";
import type { CompiledManifest } from "./manifest.js";
import { withChannels } from "./scenarios/benchmark.js";
import { runScenario, type Scenario } from "./scenarios/index.js";
import { type TestCase, toTestCase } from "./scenarios/report.js";

export interface TestOptions {
  /** `typescript` by default. */
  readonly backends?: readonly EngineName[];
}

/** Plays each scenario on each backend, and gives each case as it ends. */
export async function* test(
  manifest: CompiledManifest,
  scenarios: readonly Scenario[],
  { backends = ["typescript"] }: TestOptions = {},
): AsyncGenerator<TestCase> {
  const inspector = new Inspector(manifest);
  // Upstream's benchmark keeps the scenarios of several manifests in one folder.
  const isNamed = (scenario: Scenario): boolean => scenario.manifest === manifest.policy.name;
  const own = scenarios.some(isNamed) ? scenarios.filter((each) => !each.manifest || isNamed(each)) : scenarios;
  const placed = own.map((each) => withChannels(each, manifest.document, manifest.policy.callers));
  for (const backend of backends) {
    for (const scenario of placed)
      yield toTestCase(await runScenario(await manifest.load(backend), scenario), backend, inspector);
  }
}
