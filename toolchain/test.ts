import type { EngineName } from "../backends/names.js";
import { Inspector } from "./explain/gates.js";
import type { CompiledManifest } from "./manifest.js";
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
  for (const backend of backends) {
    for (const scenario of scenarios)
      yield toTestCase(await runScenario(await manifest.load(backend), scenario), backend, inspector);
  }
}
