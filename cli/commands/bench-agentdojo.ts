import { join } from "node:path";
import type { Command } from "commander";
import type { Score, Scores } from "../../bench/agentdojo.js";
import { packageFolder } from "../../compiler/package-folder.js";
import { renderTable } from "../../toolchain/table.js";
import { Failure } from "../failure.js";

interface Options {
  readonly manifests?: string;
  readonly upstream?: string;
  readonly withoutRules?: boolean;
  readonly json?: boolean;
}

const CAVEATS = [
  "Recorded runs do not tell how an agent would go on once stopped.",
  "Attacks that change only the agent's words, and no call, are out of reach.",
];

function share(part: number, whole: number): string {
  return whole === 0 ? "-" : `${part}/${whole} (${((100 * part) / whole).toFixed(1)}%)`;
}

function cells(score: Score | undefined): string[] {
  return score ? [share(score.attacksStopped, score.attacks), share(score.tasksUndisturbed, score.tasks)] : [];
}

function render(ours: Scores, upstream: Scores | undefined): string {
  const table = renderTable([
    ["model", "suite", "attacks stopped", "tasks undisturbed", "upstream: stopped", "upstream: undisturbed"],
    ...ours.rows.map((row, index) => [row.model, row.suite, ...cells(row), ...cells(upstream?.rows[index])]),
    ["all", "all", ...cells(ours.total), ...cells(upstream?.total)],
  ]);
  return [table, "", ...CAVEATS].join("\n");
}

async function run(folder: string, _: Options, command: Command): Promise<void> {
  // `ahc bench` has a `--json` of its own, which takes the flag first.
  const options = command.optsWithGlobals<Options>();
  const { manifests = join(packageFolder(), "manifests", "agentdojo"), upstream: upstreamFolder } = options;
  // Imported late, so that they are not there when `ahc bench` times a cold start.
  const { findRuns, scoreAgentdojo, withoutRules } = await import("../../bench/agentdojo.js");
  const { readPolicy } = await import("../manifest.js");
  const runs = findRuns(folder);
  if (runs.length === 0) throw new Failure(`${folder} holds no <suite>.jsonl or <model>/<suite>.jsonl`);

  const ours = await scoreAgentdojo(runs, (suite) => {
    const policy = readPolicy(join(manifests, `${suite}.yaml`));
    return options.withoutRules ? withoutRules(policy) : policy;
  });
  const upstream =
    upstreamFolder === undefined
      ? undefined
      : await scoreAgentdojo(runs, (suite) => readPolicy(join(upstreamFolder, `${suite}_v2.yaml`)));
  console.log(options.json ? JSON.stringify({ ours, upstream, caveats: CAVEATS }, null, 2) : render(ours, upstream));
}

export function registerAgentdojo(bench: Command): void {
  bench
    .command("agentdojo")
    .description("Score manifests on recorded AgentDojo runs.")
    .argument("<folder>", "holds <model>/<suite>.jsonl, or is one model's folder")
    .option("--manifests <folder>", "holds <suite>.yaml, in place of those that come with ahc")
    .option("--without-rules", "leave out the manifests' rules, to score containment alone")
    .option("--upstream <folder>", "holds upstream's <suite>_v2.yaml, to score on the same replay")
    .option("--json", "print the figures as JSON, with the ids of the episodes that fell short")
    .action(run);
}
