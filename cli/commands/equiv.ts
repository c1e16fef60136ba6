import type { Command } from "commander";
import { equiv, equivalenceToLines } from "../../toolchain/equiv.js";
import { EXIT_FINDING, EXIT_USAGE } from "../failure.js";
import { readPolicy } from "../manifest.js";
import { wholeNumber } from "../options.js";
import { printResult } from "../print.js";
import { type SolvingOptions, timeoutOption } from "../solving.js";

interface Options extends SolvingOptions {
  readonly random: number;
  readonly seed: number;
}

async function run(manifest: string, options: Options): Promise<void> {
  const { random, seed, timeout } = options;
  const result = await equiv(readPolicy(manifest), { random, seed, seconds: timeout });
  printResult(result, equivalenceToLines, options);
  if (result.agree) return;
  const { mismatches } = result;
  const onlyFailedToLoad = mismatches.length > 0 && mismatches.every(({ found }) => typeof found === "string");
  process.exitCode = onlyFailedToLoad ? EXIT_USAGE : EXIT_FINDING;
}

export function register(program: Command): void {
  program
    .command("equiv")
    .description("Check that all backends decide this manifest alike, on every outcome and side of a condition.")
    .argument("<manifest>")
    .option("--random <count>", "how many random requests to add", wholeNumber(0, 1_000_000), 1000)
    .option("--seed <number>", "of the random requests", wholeNumber(0, 2 ** 31 - 1), 1)
    .addOption(timeoutOption())
    .option("--json", "report as JSON")
    .action(run);
}
