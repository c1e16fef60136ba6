import { proofsToLines, prove } from "../../toolchain/prove.js";
import { defineCommand, type ValuesOf } from "../command.js";
import { EXIT_FINDING } from "../failure.js";
import { readPolicy } from "../manifest.js";
import { AS_JSON, SOLVER_TIMEOUT } from "../options.js";
import { printResult } from "../print.js";

const OPTIONS = [SOLVER_TIMEOUT, AS_JSON];

async function run(manifest: string, options: ValuesOf<typeof OPTIONS>): Promise<void> {
  const result = await prove(readPolicy(manifest), { seconds: options.timeout });
  printResult(result, proofsToLines, options);
  if (!result.holds) process.exitCode = EXIT_FINDING;
}

export const command = defineCommand("prove", OPTIONS)
  .description("Prove the manifest's invariants, or give a call that breaks one.")
  .argument("<manifest>")
  .action(run);
