import { equiv, equivalenceToLines } from "../../toolchain/equiv.js";
import { defineCommand, option, type ValuesOf } from "../command.js";
import { EXIT_FINDING, EXIT_USAGE } from "../failure.js";
import { readPolicy } from "../manifest.js";
import { AS_JSON, SOLVER_TIMEOUT, wholeNumber } from "../options.js";
import { printResult } from "../print.js";

const OPTIONS = [
  option("--random <count>", "how many random requests to add", wholeNumber(0, 1_000_000), 1000),
  option("--seed <number>", "of the random requests", wholeNumber(0, 2 ** 31 - 1), 1),
  SOLVER_TIMEOUT,
  AS_JSON,
];
type Options = ValuesOf<typeof OPTIONS>;

async function run(manifest: string, options: Options): Promise<void> {
  const { random, seed, timeout } = options;
  const result = await equiv(readPolicy(manifest), { random, seed, seconds: timeout });
  printResult(result, equivalenceToLines, options);
  if (result.agree) return;
  const { mismatches } = result;
  const onlyFailedToLoad = mismatches.length > 0 && mismatches.every(({ found }) => typeof found === "string");
  process.exitCode = onlyFailedToLoad ? EXIT_USAGE : EXIT_FINDING;
}

export const command = defineCommand("equiv", OPTIONS)
  .description("Check that all backends decide this manifest alike, on every outcome and side of a condition.")
  .argument("<manifest>")
  .action(run);
