import { writeFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { InvalidArgumentError } from "commander";
import { BACKEND_NAMES, type BackendName } from "../../backends/names.js";
import { Disagreement } from "../../bench/agreement.js";
import { type Bar, chart } from "../../bench/chart.js";
import { coldStart, timeStart } from "../../bench/cold-start.js";
import { comparisonBars, comparisonText, profileBars, profileText } from "../../bench/report.js";
import { readJsonLines } from "../../toolchain/inputs/json-lines.js";
import { defineCommand, option, type ValuesOf } from "../command.js";
import { findingIf } from "../failure.js";
import { wholeNumber } from "../options.js";
import { command as agentdojo } from "./bench-agentdojo.js";

const count = wholeNumber(1, 10_000);
const counts = (text: string): number[] => [...new Set(text.split(",").map(count))];

const OPTIONS = [
  option("--backend <names>", "the backends to time, with commas between", backendNames, BACKEND_NAMES).default(
    BACKEND_NAMES,
    "all",
  ),
  option("--tools <counts>", "without a manifest: the sizes of policy to try (default: 24,1000)", counts),
  option("--requests <file>", "with a manifest: JSON Lines to time, in place of generated calls"),
  option("--rounds <count>", "how many turns each engine gets", count, 31),
  option("--json", "print the figures as JSON"),
  option("--svg <file>", "also draw them as a chart"),
];
type Options = ValuesOf<typeof OPTIONS>;

function report({ json, svg }: Options, figures: object, text: string, title: string, bars: readonly Bar[]): void {
  console.log(json ? JSON.stringify(figures, null, 2) : text);
  if (svg !== undefined) writeFileSync(svg, chart(title, bars));
}

function backendNames(text: string): readonly BackendName[] {
  if (text === "all") return BACKEND_NAMES;
  const names = [...new Set(text.split(","))] as BackendName[];
  if (names.every((name) => BACKEND_NAMES.includes(name))) return names;
  throw new InvalidArgumentError(`Choose from ${BACKEND_NAMES.join(", ")}.`);
}

async function readRequests(file: string): Promise<unknown[]> {
  const requests: unknown[] = [];
  for await (const { value } of readJsonLines(file)) requests.push(value);
  if (requests.length === 0) throw new Error(`${file} holds no request`);
  return requests;
}

// The compiler and the peers are imported late, so that they are not there when a cold start is timed.

async function comparison(options: Options): Promise<void> {
  const { backend, tools = [24, 1000], requests, rounds } = options;
  if (requests !== undefined) throw new Error("--requests needs a manifest");
  const { compareWithPeers } = await import("../../bench/compare.js");
  const figures = await compareWithPeers({ backends: backend, sizes: tools, rounds });
  report(options, figures, comparisonText(figures), "Time for one decision", comparisonBars(figures));
}

async function profile(manifest: string, options: Options): Promise<void> {
  const { backend, tools, requests: file, rounds } = options;
  if (tools !== undefined) throw new Error("--tools is for the comparison with peers, which takes no manifest");
  const { readPolicy } = await import("../manifest.js");
  const { profilePolicy } = await import("../../bench/profile.js");
  const { sampleRequests } = await import("../../bench/sample-requests.js");
  const policy = readPolicy(manifest);
  const figures = await profilePolicy(policy, {
    backends: backend,
    requests: file === undefined ? sampleRequests(policy) : await readRequests(file),
    rounds,
    coldStart: (start) => coldStart([process.argv[1] as string, "bench", "cold-start"], start),
  });
  report(options, figures, profileText(figures), policy.name, profileBars(figures));
}

function run(manifest: string | undefined, options: Options): Promise<void> {
  return (manifest === undefined ? comparison(options) : profile(manifest, options)).catch(findingIf(Disagreement));
}

export const command = defineCommand("bench", OPTIONS)
  .description("Time the backends on a manifest or, without one, against other policy engines.")
  .argument("[manifest]")
  .addCommand(agentdojo)
  .action(run);
command.command("cold-start", { hidden: true }).action(async () => {
  console.log(String(await timeStart(await buffer(process.stdin))));
});
