import { chmodSync, realpathSync, renameSync, statSync, writeFileSync } from "node:fs";
import { basename, relative, sep } from "node:path";
import type { Command } from "commander";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { renderDiagnostic } from "../../compiler/diagnostics/render.js";
import { MissingPackage } from "../../runtime/optional.js";
import { filesIn } from "../../toolchain/cost/observations.js";
import { type Diff, diff } from "../../toolchain/diff/index.js";
import { diffToLines } from "../../toolchain/diff/render.js";
import { readScenarios, type Scenario } from "../../toolchain/scenarios/index.js";
import { type Proposal, tune } from "../../toolchain/tune/index.js";
import { readTraces } from "../../toolchain/tune/inputs.js";
import { Version } from "../../toolchain/tune/version.js";
import { readingOptions } from "../episodes.js";
import { EXIT_FINDING, Failure } from "../failure.js";
import { checkText, readText } from "../manifest.js";
import { type SolvingOptions, timeoutOption } from "../solving.js";
import { printable } from "../table.js";

interface Options extends SolvingOptions {
  readonly apply?: boolean;
}

interface Suggestion {
  readonly edits: readonly string[];
  readonly fixes: readonly string[];
  readonly patch: string;
  /** Null if the solver is not installed. */
  readonly diff: Diff | null;
}

const MAX_NAMED_FIXES = 5;
const isYaml = (file: string): boolean => /\.ya?ml$/i.test(file);

function scenariosIn(file: string): readonly Scenario[] {
  const { scenarios, errors } = readScenarios(readText(file), file);
  for (const error of errors) console.error(`${renderDiagnostic(error)}\n`);
  if (errors.length > 0) throw new Failure(`cannot read the scenarios of ${file}`);
  return scenarios;
}

/** For `git apply` and `patch -p1`, in the working folder or, if the manifest lies outside that, in its own. */
function patchOf(before: Version, after: Version): string {
  const path = relative(".", before.file).replaceAll(sep, "/");
  const name = path.startsWith("../") ? basename(path) : path;
  const header = name.includes(" ") ? "" : undefined;
  return createTwoFilesPatch(`a/${name}`, `b/${name}`, before.text, after.text, header, header, {
    context: 3,
    headerOptions: FILE_HEADERS_ONLY,
  });
}

async function toSuggestion(
  { edits, fixes, before, after }: Proposal,
  seconds: number | undefined,
): Promise<Suggestion> {
  const found = await diff(before, after, { seconds }).catch((error: Error) => {
    if (!(error instanceof MissingPackage)) throw error;
    console.error(`ahc: ${error.message}`);
    return null;
  });
  return { edits, fixes: fixes.map(({ name }) => name), patch: patchOf(before, after), diff: found };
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
      : ["What it widens is not known without the solver."]),
  ];
  return `${lines.map(comment).join("\n")}\n${patch}`;
}

/** In one step, so that a running hook never reads half a manifest. */
function replaceFile({ file, text }: Version, edited: string): void {
  if (readText(file) !== text) throw new Failure(`${file} changed while it was being tuned, so nothing was applied`);
  const target = realpathSync(file);
  const draft = `${target}.${process.pid}.tmp`;
  writeFileSync(draft, edited, { flag: "wx", mode: 0o600 });
  chmodSync(draft, statSync(target).mode);
  renameSync(draft, target);
}

async function run(manifest: string, paths: string[], { apply, json, timeout }: Options): Promise<void> {
  const text = readText(manifest);
  const original = new Version(text, manifest, checkText(text, manifest).policy);
  const files = filesIn(paths.filter((path) => !isYaml(path)));
  const traces = await readTraces(files, original.policy, readingOptions(files));
  const scenarios = [...paths.filter(isYaml).flatMap(scenariosIn), ...traces.scenarios];
  if (scenarios.length + traces.budgets.length === 0)
    throw new Failure("found no scenario, call or actual cost to tune on");
  // The line that was lost might have forbidden an edit.
  if (apply && process.exitCode) throw new Failure("some lines could not be read, so nothing was applied");

  const { proposals, unfixed, notes } = await tune(original, scenarios, traces.budgets);
  const suggestions: Suggestion[] = [];
  for (const proposal of proposals) suggestions.push(await toSuggestion(proposal, timeout));
  const final = proposals.at(-1)?.after;
  const applied = Boolean(apply && final);
  if (apply && final) replaceFile(original, final.text);

  const fixed = proposals.reduce((sum, { fixes }) => sum + fixes.length, 0);
  const counts = { passing: scenarios.length - fixed - unfixed.length, fixed };
  const left = unfixed.map(({ scenario: { name, file, line }, ...rest }) => ({ name, file, line, ...rest }));
  if (unfixed.length > 0) process.exitCode ??= EXIT_FINDING;
  if (json)
    return console.log(
      JSON.stringify({
        ...counts,
        suggestions,
        unfixed: left,
        notes,
        patch: final ? patchOf(original, final) : "",
        applied,
      }),
    );
  const outcome = applied ? `Wrote ${manifest}.` : final ? "Nothing was changed: pass --apply." : "Nothing to change.";
  const closing = [
    ...left.flatMap(({ name, file, line, why }) => [`Not fixed: ${name} (${file}:${line})`, `  ${why}`]),
    ...notes,
    `${counts.passing} passing, ${fixed} fixed, ${left.length} not fixed. ${outcome}`,
  ];
  console.log([...suggestions.map(render), closing.map(comment).join("\n")].join("\n"));
}

export function register(program: Command): void {
  program
    .command("tune")
    .description("Propose the smallest patches that fix failing scenarios, and budgets from actual costs.")
    .argument("<manifest>")
    .argument("<inputs...>", "scenarios (.yaml), traces, episodes, cost records or audit logs")
    .option("--apply", "write the patched manifest")
    .addOption(timeoutOption())
    .option("--json", "report as JSON")
    .action(run);
}
