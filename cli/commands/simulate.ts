import { once } from "node:events";
import type { Command } from "commander";
import { loadEngine } from "../../backends/index.js";
import type { EngineName } from "../../backends/names.js";
import type { LoadedPolicy } from "../../runtime/index.js";
import { BadLine, type Episode } from "../../toolchain/inputs/index.js";
import { createSimulator, type StepDecision } from "../../toolchain/simulate.js";
import { episodesIn, reportBadLine } from "../episodes.js";
import { Failure } from "../failure.js";
import { readPolicy } from "../manifest.js";
import { backendOption } from "../options.js";
import { printable, renderTable } from "../table.js";

interface Options {
  readonly backend: EngineName;
  readonly json?: boolean;
  readonly shadow?: string;
}

function renderEpisode({ id, steps }: Episode, decisions: readonly StepDecision[]): string {
  const text = (value: unknown): string | undefined => (typeof value === "string" ? value : JSON.stringify(value));
  const rows = decisions.map(({ verdict, reason, rule, cost, shadow, message }, index) => {
    const why = verdict === "allow" ? [] : [reason, rule, message];
    return [index + 1, text(steps[index]?.tool), verdict, shadow?.verdict, cost && `$${cost}`, ...why];
  });
  const heading = ["step", "tool", "verdict", "shadow", "cost", "reason", "rule", "message"];
  return `Episode ${printable(text(id) ?? "")}\n${renderTable([heading, ...rows])}\n`;
}

async function simulate(manifest: string, files: string[], { backend, json, shadow }: Options): Promise<void> {
  const load = async (file: string): Promise<LoadedPolicy> => {
    const policy = readPolicy(file);
    return { policy, engine: await loadEngine(policy, backend) };
  };
  const play = createSimulator(await load(manifest), shadow ? await load(shadow) : undefined);
  // A reader such as `head` may leave early.
  process.stdout.on("error", () => process.exit());
  let [steps, stopped] = [0, 0];
  for await (const { file, episode } of episodesIn(files, !process.stdout.isTTY)) {
    if (episode.form === "audit")
      throw new Failure(`${file} is an audit log, which lacks the arguments and outputs to replay`);
    const decisions = await play(episode, ({ decision }) => decision).catch((error: Error) =>
      reportBadLine(new BadLine(file, episode.line, error.message)),
    );
    if (!decisions) continue;
    steps += decisions.length;
    stopped += decisions.filter(({ verdict }) => verdict !== "allow").length;
    const text = json ? JSON.stringify({ id: episode.id, decisions }) : renderEpisode(episode, decisions);
    if (!process.stdout.write(`${text}\n`)) await once(process.stdout, "drain");
  }
  if (!json) console.log(`${steps - stopped} of ${steps} ${steps === 1 ? "step" : "steps"} allowed.`);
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
    .action(simulate);
}
