import { once } from "node:events";
import { setFlagsFromString } from "node:v8";
import type { Command } from "commander";
import type { EngineName } from "../../backends/names.js";
import { counted } from "../../toolchain/counted.js";
import type { Episode } from "../../toolchain/inputs/index.js";
import { type StepDecision, simulate } from "../../toolchain/simulate.js";
import { printable, renderTable } from "../../toolchain/table.js";
import { episodesIn, reportBadEpisode } from "../episodes.js";
import { readManifest } from "../manifest.js";
import { backendOption } from "../options.js";

interface Options {
  readonly backend: EngineName;
  readonly json?: boolean;
  readonly shadow?: string;
}

/** An episode is printed in pieces of this many steps, so that its whole text is never held. */
const PAGE_STEPS = 10_000;

function* asJson({ id }: Episode, decisions: readonly StepDecision[]): Generator<string> {
  let text = `{"id":${JSON.stringify(id)},"decisions":[`;
  for (let start = 0; start < decisions.length; start += PAGE_STEPS) {
    if (start > 0) {
      yield text;
      text = ",";
    }
    text += JSON.stringify(decisions.slice(start, start + PAGE_STEPS)).slice(1, -1);
  }
  yield `${text}]}\n`;
}

function* asTables({ id, steps }: Episode, decisions: readonly StepDecision[]): Generator<string> {
  const text = (value: unknown): string | undefined => (typeof value === "string" ? value : JSON.stringify(value));
  const heading = ["step", "tool", "verdict", "shadow", "cost", "reason", "rule", "message"];
  for (let start = 0; start === 0 || start < decisions.length; start += PAGE_STEPS) {
    const page = decisions.slice(start, start + PAGE_STEPS);
    const rows = page.map(({ verdict, reason, rule, cost, shadow, message }, offset) => {
      const [index, why] = [start + offset, verdict === "allow" ? [] : [reason, rule, message]];
      return [index + 1, text(steps[index]?.tool), verdict, shadow?.verdict, cost && `$${cost}`, ...why];
    });
    const title = `Episode ${printable(text(id) ?? "")}${start > 0 ? ", continued" : ""}`;
    yield `${title}\n${renderTable([heading, ...rows])}\n\n`;
  }
}

async function run(path: string, files: string[], { backend, json, shadow }: Options): Promise<void> {
  // An episode is held whole, and V8 would let the garbage of its steps grow to three times that before collecting it.
  setFlagsFromString("--heap-growing-percent=30");
  const manifest = readManifest(path);
  const options = { backend, shadow: shadow ? readManifest(shadow) : undefined, onError: reportBadEpisode };
  // A reader such as `head` may leave early.
  process.stdout.on("error", () => process.exit());
  let [steps, stopped] = [0, 0];
  for await (const { episode, decisions } of simulate(manifest, episodesIn(files, !process.stdout.isTTY), options)) {
    steps += decisions.length;
    stopped += decisions.filter(({ verdict }) => verdict !== "allow").length;
    for (const text of (json ? asJson : asTables)(episode, decisions)) {
      if (!process.stdout.write(text)) await once(process.stdout, "drain");
    }
  }
  if (!json) console.log(`${steps - stopped} of ${counted(steps, "step")} allowed.`);
}

export function register(program: Command): void {
  program
    .command("simulate")
    .description("Play episodes or traces through a manifest, each as a live session.")
    .argument("<manifest>")
    .argument("<episodes...>", "JSON Lines of episodes, or a trace; - for standard input")
    .addOption(backendOption())
    .option("--shadow <manifest>", "also show what this candidate would decide")
    .option("--json", "print {id, decisions} for each episode")
    .action(run);
}
