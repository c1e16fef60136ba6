import { saveCase } from "../../equivalence/case.js";
import { describeMismatch } from "../../equivalence/differential.js";
import { FORM_NAMES } from "../../equivalence/forms.js";
import { fuzz } from "../../equivalence/fuzz.js";
import { gatherFromJobs, sendToParent } from "../../equivalence/jobs.js";
import { FATES, type MutantResult, runMutants } from "../../equivalence/mutants/index.js";
import { renderTable } from "../../toolchain/table.js";
import { defineCommand, option, type ValuesOf } from "../command.js";
import { EXIT_FINDING } from "../failure.js";
import { wholeNumber } from "../options.js";

const PROGRESS_LINES = 20;
const MAX_JOBS = 64;

const OPTIONS = [
  option("--manifests <count>", "how many manifests", wholeNumber(1), 50),
  option("--requests <count>", "how many requests for each manifest", wholeNumber(1), 500),
  option("--seed <number>", "the same seed gives the same run", wholeNumber(0, 2 ** 31 - 1), 1),
  option("--jobs <count>", "how many processes share the work", wholeNumber(1, MAX_JOBS), 1),
  option("--job <number>", "which of them this is", wholeNumber(0, MAX_JOBS)).hideHelp(),
  option("--save <folder>", "write each mismatch there, as a fixture"),
  option(
    "--mutants",
    "inject faults into the emitted programs, and count those caught (default: 20 manifests, 2000 requests)",
  ).implies({ manifests: 20, requests: 2000 }),
];
type Options = ValuesOf<typeof OPTIONS>;

/** One result for each manifest, from this process or from several. */
function resultsOf<Result>(run: (options: Options) => AsyncIterable<Result>, options: Options): AsyncIterable<Result> {
  return options.jobs > 1 ? gatherFromJobs(options.manifests, options.jobs) : run(options);
}

async function compareBackends(options: Options): Promise<void> {
  const { manifests, requests, seed, save } = options;
  const totals = new Map<string, number>();
  let done = 0;
  let mismatchCount = 0;
  for await (const { reasons, mismatches } of resultsOf(fuzz, options)) {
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
    `\nSeed ${seed}: ${manifests} manifests, ${manifests * requests} decisions on each of ${FORM_NAMES.join(", ")}.`,
  );
  console.log(`Mismatches with the reference: ${mismatchCount}`);
  if (mismatchCount > 0) process.exitCode = EXIT_FINDING;
}

async function injectFaults(options: Options): Promise<void> {
  const results: MutantResult[] = [];
  for await (const round of resultsOf(runMutants, options)) {
    results.push(...round);
    for (const { backend, before, after, request } of round.filter(({ fate }) => fate === "missed")) {
      console.log(`Missed in ${backend}: ${JSON.stringify(before)} as ${JSON.stringify(after)}`);
      console.log(`  It shows on ${JSON.stringify(request)}`);
    }
  }
  const count = (fate: string, name?: string): number =>
    results.filter((result) => result.fate === fate && (name ?? result.backend) === result.backend).length;
  const rows = FORM_NAMES.map((name) => [name, ...FATES.map((fate) => count(fate, name))]);
  console.log(renderTable([["Backend", ...FATES], ...rows]));
  console.log(
    `\nCaught ${count("caught")} of the ${count("caught") + count("missed")} mutants known to change a decision.`,
  );
  if (count("missed") > 0) process.exitCode = EXIT_FINDING;
}

export const command = defineCommand("fuzz", OPTIONS)
  .description("Compare the backends with the reference on generated manifests and requests.")
  .action((options: Options) => {
    if (options.job === undefined) return options.mutants ? injectFaults(options) : compareBackends(options);
    if (!process.send) throw new Error("--job is for the processes that --jobs starts.");
    return sendToParent(options.mutants ? runMutants(options) : fuzz(options));
  });
