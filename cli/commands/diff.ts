import { type Command, Option } from "commander";
import { diff } from "../../toolchain/diff/index.js";
import { diffToLines } from "../../toolchain/diff/render.js";
import { EXIT_FINDING } from "../failure.js";
import { readManifest } from "../manifest.js";
import { printResult, type SolvingOptions, timeoutOption } from "../solving.js";

interface Options extends SolvingOptions {
  readonly failOn: "any" | "widened";
}

async function run(before: string, after: string, options: Options): Promise<void> {
  const { failOn, timeout } = options;
  const result = await diff(readManifest(before), readManifest(after), { seconds: timeout });
  printResult(result, diffToLines, options);
  const fails =
    failOn === "any" ? !(result.same && result.logsSame) : result.widened.length + result.undecided.length > 0;
  if (fails) process.exitCode = EXIT_FINDING;
}

export function register(program: Command): void {
  program
    .command("diff")
    .description("Show what an edit lets through, and what it stops, each with a call.")
    .argument("<before>")
    .argument("<after>")
    .addOption(
      new Option("--fail-on <difference>", "with `widened`, exit 1 only on what is widened or undecided")
        .choices(["any", "widened"])
        .default("any"),
    )
    .addOption(timeoutOption())
    .option("--json", "report as JSON")
    .action(run);
}
