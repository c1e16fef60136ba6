import { type Command, InvalidArgumentError } from "commander";
import { BACKEND_NAMES } from "../../backends/names.js";
import { saveCase } from "../../equivalence/case.js";
import { describeMismatch } from "../../equivalence/differential.js";
import { type FuzzOptions, fuzz } from "../../equivalence/fuzz.js";
import { FATES, type MutantResult, runMutants } from "../../equivalence/mutants/index.js";
import { EXIT_FINDING } from "../failure.js";
import { renderTable } from "../table.js";

interface Options extends FuzzOptions {
  readonly save?: string;
  readonly mutants?: boolean;
}

const PROGRESS_LINES = 20;

function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to 999999999.`);
  };
}

async function compareBackends(options: Options): Promise<void> {
  const { manifests, requests, seed, save } = options;
  const totals = new Map<string, number>();
  let done = 0;
  let mismatchCount = 0;
  for await (const { reasons, mismatches } of fuzz(options)) {
    for (const [reason, count] of reasons) totals.set(reason, (totals.get(reason) ?? 0) + count);
    for (const mismatch of mismatches) {
      console.log(`${describeMismatch(mismatch)}\n`);
      if (save) console.log(`Saved as ${saveCase({ manifest: mismatch.manifest, request: mismatch.request }, save)}\n`);
    }
    mismatchCount += mismatches.length;
    if (++done % Math.max(10, Math.ceil(manifests / PROGRESS_LINES)) === 0 && done < manifests) {
      console.error(`${done} of ${manifests} manifests, mismatches: ${mismatchCount}`);
    }
  }
  console.log(renderTable([["Reason", "Requests"], ...[...totals].sort(([, left], [, right]) => right - left)]));
  console.log(
    `\nSeed ${seed}: ${manifests} manifests, ${manifests * requests} decisions on each of ${BACKEND_NAMES.join(", ")}.`,
  );
  console.log(`Mismatches with the reference: ${mismatchCount}`);
  if (mismatchCount > 0) process.exitCode = EXIT_FINDING;
}

async function injectFaults(options: Options): Promise<void> {
  const results: Omit<MutantResult, "mutant">[] = [];
  for await (const { mutant, ...result } of runMutants(options)) {
    results.push(result);
    if (result.fate !== "missed") continue;
    console.log(`Missed in ${result.backend}: ${JSON.stringify(mutant.before)} as ${JSON.stringify(mutant.after)}`);
  }
  const count = (fate: string, name?: string): number =>
    results.filter((result) => result.fate === fate && (name ?? result.backend) === result.backend).length;
  const rows = BACKEND_NAMES.map((name) => [name, ...FATES.map((fate) => count(fate, name))]);
  console.log(renderTable([["Backend", ...FATES], ...rows]));
  console.log(
    `\nCaught ${count("caught")} of the ${count("caught") + count("missed")} mutants known to change a decision.`,
  );
  if (count("missed") > 0) process.exitCode = EXIT_FINDING;
}

export function register(program: Command): void {
  program
    .command("fuzz")
    .description("Compare the backends with the reference on generated manifests and requests.")
    .option("--manifests <count>", "how many manifests", wholeNumber(1), 50)
    .option("--requests <count>", "how many requests for each manifest", wholeNumber(1), 500)
    .option("--seed <number>", "the same seed gives the same run", wholeNumber(0), 1)
    .option("--save <folder>", "write each mismatch there, as a fixture")
    .option("--mutants", "inject faults into the emitted programs, and count those that the requests catch")
    .action((options: Options) => (options.mutants ? injectFaults(options) : compareBackends(options)));
}
