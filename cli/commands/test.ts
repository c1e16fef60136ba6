import { writeFileSync } from "node:fs";
import { ENGINE_NAMES } from "../../backends/names.js";
import { lineOf } from "../../compiler/diagnostics/diagnostic.js";
import { scenarioWithHookFacts } from "../../integrations/protection/simulated.js";
import { readScenarios, type Scenario } from "../../toolchain/scenarios/index.js";
import { toJunit } from "../../toolchain/scenarios/junit.js";
import { failureLines, type TestCase } from "../../toolchain/scenarios/report.js";
import { printable } from "../../toolchain/table.js";
import { test } from "../../toolchain/test.js";
import { indented } from "../../toolchain/wording.js";
import { defineCommand, option, type ValuesOf } from "../command.js";
import { EXIT_FINDING } from "../failure.js";
import { readManifest, readText } from "../manifest.js";
import { BACKEND } from "../options.js";
import { printDiagnostics } from "../print.js";

const OPTIONS = [
  option("--backend <name>", BACKEND.description, [...ENGINE_NAMES, "all"], "typescript"),
  option("--fail-fast", "stop at the first failure"),
  option("--junit <file>", "also write the results as JUnit XML"),
  option("--json", "print the results as JSON"),
];
type Options = ValuesOf<typeof OPTIONS>;

/** Each error in a file is also a failed case, so that no report can pass without that file's scenarios. */
function readAll(files: readonly string[], backend: string): { scenarios: Scenario[]; broken: TestCase[] } {
  const read = files.map((file) => readScenarios(readText(file), file));
  const errors = read.flatMap((file) => file.errors);
  printDiagnostics(errors);
  const broken = errors.map(({ span, message }) => {
    const place = { file: span.file.name, line: lineOf(span) };
    return { name: "the file is valid", ...place, backend, passed: false, failure: { message } };
  });
  return { scenarios: read.flatMap(({ scenarios }) => scenarios), broken };
}

function printCase({ name, file, line, backend, failure }: TestCase, namesBackend: boolean): void {
  const title = namesBackend ? `${name} [${backend}]` : name;
  const lines = failure
    ? [`FAIL  ${title} (${file}:${failure.line ?? line})`, ...indented(failureLines(failure), 6)]
    : [`pass  ${title}`];
  console.log(lines.map(printable).join("\n"));
}

async function run(path: string, files: string[], { backend, failFast, junit, json }: Options): Promise<void> {
  const manifest = readManifest(path);
  const { scenarios: written, broken } = readAll(files, backend);
  const scenarios = written.map((scenario) => scenarioWithHookFacts(manifest, scenario));
  const backends = backend === "all" ? ENGINE_NAMES : [backend];
  const cases = [...broken];
  for await (const outcome of test(manifest, failFast && broken.length > 0 ? [] : scenarios, { backends })) {
    cases.push(outcome);
    if (!json) printCase(outcome, backends.length > 1);
    if (failFast && !outcome.passed) break;
  }

  const failed = cases.filter((each) => !each.passed).length;
  const passed = cases.length - failed;
  const skipped = scenarios.length * backends.length + broken.length - cases.length;
  if (json) console.log(JSON.stringify({ passed, failed, skipped, cases }));
  else console.log(`${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} not run` : ""}.`);
  if (junit) writeFileSync(junit, toJunit(cases));
  if (failed > 0) process.exitCode = EXIT_FINDING;
}

export const command = defineCommand("test", OPTIONS)
  .description("Run scenarios against a manifest, each as a live session.")
  .argument("<manifest>")
  .argument("<scenarios...>", "YAML files of scenarios")
  .action(run);
