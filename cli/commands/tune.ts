import { diffToLines } from "../../toolchain/diff/render.js";
import type { CompiledManifest } from "../../toolchain/manifest.js";
import { readScenarios, type Scenario } from "../../toolchain/scenarios/index.js";
import { printable } from "../../toolchain/table.js";
import { type Suggestion, tune } from "../../toolchain/tune/index.js";
import { readTraces } from "../../toolchain/tune/inputs.js";
import { defineCommand, option, type ValuesOf } from "../command.js";
import { inputsOf } from "../episodes.js";
import { EXIT_FINDING } from "../failure.js";
import { writeWhole } from "../files.js";
import { type HistoryOptions, withHistoryOptions } from "../history.js";
import { readManifest, readText } from "../manifest.js";
import { AS_JSON, SOLVER_TIMEOUT } from "../options.js";
import { printDiagnostics } from "../print.js";

const OPTIONS = [option("--apply", "write the patched manifest"), SOLVER_TIMEOUT, AS_JSON];
type Options = ValuesOf<typeof OPTIONS> & HistoryOptions;

const MAX_NAMED_FIXES = 5;
const isYaml = (file: string): boolean => /\.ya?ml$/i.test(file);

function scenariosIn(file: string): readonly Scenario[] {
  const { scenarios, errors } = readScenarios(readText(file), file);
  printDiagnostics(errors);
  if (errors.length > 0) throw new Error(`cannot read the scenarios of ${file}`);
  return scenarios;
}

/** All but the patch is a comment, so that the whole output can be piped to `git apply`. */
const comment = (line: string): string => `# ${printable(line)}`.trimEnd();

function render({ edits, fixes, patch, diff: found }: Suggestion): string {
  const more = fixes.length > MAX_NAMED_FIXES ? [`${fixes.length - MAX_NAMED_FIXES} more`] : [];
  const lines = [
    ...edits.map((edit) => `${edit}.`),
    ...(fixes.length > 0 ? [`Fixes: ${[...fixes.slice(0, MAX_NAMED_FIXES), ...more].join("; ")}`] : []),
    ...(found
      ? diffToLines({ ...found, changes: [] }).filter(Boolean)
      : ["What it widens is not known without the solver: npm install z3-solver"]),
  ];
  return `${lines.map(comment).join("\n")}\n${patch}`;
}

function replaceFile({ file, text }: CompiledManifest, edited: string): void {
  if (readText(file) !== text) throw new Error(`${file} changed while it was being tuned, so nothing was applied`);
  writeWhole(file, edited);
}

async function run(manifest: string, paths: string[], options: Options): Promise<void> {
  const { apply, json, timeout } = options;
  const original = readManifest(manifest);
  const { files, reading } = inputsOf(
    paths.filter((path) => !isYaml(path)),
    options,
  );
  const traces = await readTraces(files, original.policy, reading);
  const scenarios = [...paths.filter(isYaml).flatMap(scenariosIn), ...traces.scenarios];
  if (scenarios.length + traces.budgets.length === 0)
    throw new Error("found no scenario, call or actual cost to tune on");
  // The line that was lost might have forbidden an edit.
  if (apply && process.exitCode) throw new Error("some lines could not be read, so nothing was applied");

  const { text, ...tuning } = await tune(original, scenarios, { budgets: traces.budgets, seconds: timeout });
  const { passing, fixed, suggestions, unfixed, notes, patch } = tuning;
  const applied = Boolean(apply && patch);
  if (applied) replaceFile(original, text);
  if (unfixed.length > 0) process.exitCode ??= EXIT_FINDING;
  if (json) return console.log(JSON.stringify({ ...tuning, applied }));
  const outcome = applied ? `Wrote ${manifest}.` : patch ? "Nothing was changed: pass --apply." : "Nothing to change.";
  const closing = [
    ...unfixed.flatMap(({ name, file, line, why }) => [`Not fixed: ${name} (${file}:${line})`, `  ${why}`]),
    ...notes,
    `${passing} passing, ${fixed} fixed, ${unfixed.length} not fixed. ${outcome}`,
  ];
  console.log([...suggestions.map(render), closing.map(comment).join("\n")].join("\n"));
}

export const command = withHistoryOptions(defineCommand("tune", OPTIONS))
  .description("Propose the smallest patches that fix failing scenarios, and budgets from actual costs.")
  .argument("<manifest>")
  .argument("[inputs...]", "scenarios (.yaml), traces, episodes, cost records or audit logs")
  .action(run);
