import { existsSync } from "node:fs";
import { type Command, Option } from "commander";
import { Registry } from "../../programs/registry/registry.js";
import { diff } from "../../toolchain/diff/index.js";
import { diffToLines } from "../../toolchain/diff/render.js";
import { flippedCalls, flipsToLines } from "../../toolchain/history/flips.js";
import { brokenPrograms } from "../../toolchain/programs/replay.js";
import { programChangesToLines } from "../../toolchain/programs/text.js";
import { episodesIn } from "../episodes.js";
import { EXIT_FINDING, Failure } from "../failure.js";
import { type HistoryOptions, withHistoryOptions } from "../history.js";
import { readForReplay, readManifest } from "../manifest.js";
import { printResult } from "../print.js";
import { type SolvingOptions, timeoutOption } from "../solving.js";

interface Options extends SolvingOptions, HistoryOptions {
  readonly failOn: "any" | "widened";
  readonly programs?: string;
}

async function run(before: string, after: string, options: Options): Promise<void> {
  const { failOn, timeout } = options;
  if (options.history) {
    const [was, is] = [await readForReplay(before, options), await readForReplay(after, options)];
    const flips = await flippedCalls(was, is, episodesIn([], options));
    printResult(flips, flipsToLines, options);
    if ((failOn === "any" ? flips.flipped : flips.opened) > 0) process.exitCode = EXIT_FINDING;
    return;
  }
  if (options.programs !== undefined) {
    if (!existsSync(options.programs)) throw new Failure(`there is no folder ${options.programs}`);
    const changes = await brokenPrograms(new Registry(options.programs), readManifest(before), readManifest(after));
    printResult(changes, programChangesToLines, options);
    if (changes.broken.length > 0) process.exitCode = EXIT_FINDING;
    return;
  }
  const result = await diff(readManifest(before), readManifest(after), { seconds: timeout });
  printResult(result, diffToLines, options);
  const fails =
    failOn === "any" ? !(result.same && result.logsSame) : result.widened.length + result.undecided.length > 0;
  if (fails) process.exitCode = EXIT_FINDING;
}

export function register(program: Command): void {
  withHistoryOptions(program.command("diff"), "list the recorded calls whose verdict the edit would flip")
    .description("Show what an edit lets through, and what it stops, each with a call.")
    .argument("<before>")
    .argument("<after>")
    .addOption(
      new Option("--fail-on <difference>", "with `widened`, exit 1 only on what is widened or undecided")
        .choices(["any", "widened"])
        .default("any"),
    )
    .addOption(new Option("--programs <folder>", "list the programs there that the edit breaks").conflicts("history"))
    .addOption(timeoutOption())
    .option("--json", "report as JSON")
    .action(run);
}
