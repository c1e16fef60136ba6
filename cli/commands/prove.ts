import type { Command } from "commander";
import { proofsToLines, prove } from "../../toolchain/prove.js";
import { EXIT_FINDING } from "../failure.js";
import { readPolicy } from "../manifest.js";
import { printResult } from "../print.js";
import { type SolvingOptions, timeoutOption } from "../solving.js";

async function run(manifest: string, options: SolvingOptions): Promise<void> {
  const result = await prove(readPolicy(manifest), { seconds: options.timeout });
  printResult(result, proofsToLines, options);
  if (!result.holds) process.exitCode = EXIT_FINDING;
}

export function register(program: Command): void {
  program
    .command("prove")
    .description("Prove the manifest's invariants, or give a call that breaks one.")
    .argument("<manifest>")
    .addOption(timeoutOption())
    .option("--json", "report as JSON")
    .action(run);
}
