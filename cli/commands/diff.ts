import { existsSync } from "node:fs";
import { Registry } from "../../programs/registry/registry.js";
import { diff } from "../../toolchain/diff/index.js";
import { diffToLines } from "../../toolchain/diff/render.js";
import { flippedCalls, flipsToLines } from "../../toolchain/history/flips.js";
import { brokenPrograms } from "../../toolchain/programs/replay.js";
import { programChangesToLines } from "../../toolchain/programs/text.js";
import { defineCommand, option, type ValuesOf } from "../command.js";
import { episodesIn } from "../episodes.js";
import { EXIT_FINDING } from "../failure.js";
import { type HistoryOptions, withHistoryOptions } from "../history.js";
import { readForReplay, readManifest } from "../manifest.js";
import { AS_JSON, SOLVER_TIMEOUT } from "../options.js";
import { printResult } from "../print.js";

const FAIL_ON = ["any", "widened"] as const;
const OPTIONS = [
  option("--fail-on <difference>", "with `widened`, exit 1 only on what is widened or undecided", FAIL_ON, "any"),
  option("--programs <folder>", "list the programs there that the edit breaks").conflicts("history"),
  SOLVER_TIMEOUT,
  AS_JSON,
];
type Options = ValuesOf<typeof OPTIONS> & HistoryOptions;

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
    if (!existsSync(options.programs)) throw new Error(`there is no folder ${options.programs}`);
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

export const command = withHistoryOptions(
  defineCommand("diff", OPTIONS),
  "list the recorded calls whose verdict the edit would flip",
)
  .description("Show what an edit lets through, and what it stops, each with a call.")
  .argument("<before>")
  .argument("<after>")
  .action(run);
