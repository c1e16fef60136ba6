import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import type { BackendName } from "../../backends/names.js";
import type { Runs, Score, SuiteScore } from "../../bench/agentdojo.js";
import { packageFolder } from "../../compiler/package-folder.js";
import { groupBy } from "../../ir/maps.js";
import type { Policy } from "../../ir/policy.js";
import { renderTable } from "../../toolchain/table.js";
import { defineCommand, option, type ValuesOf } from "../command.js";
import { FindingError } from "../failure.js";

const OPTIONS = [
  option("--manifests <folder>", "holds <suite>.yaml, in place of those that come with ahc"),
  option("--backend <names>", "decide each call on these backends, or on all, and exit 1 unless they agree"),
  option("--without-rules", "leave out the manifests' rules, to score containment alone"),
  option("--upstream <folder>", "holds upstream's <suite>_v2.yaml, to score on the same replay"),
  option("--json", "print the figures as JSON, by model, with the ids of the episodes that fell short"),
];
type Options = Omit<ValuesOf<typeof OPTIONS>, "backend"> & { readonly backend: readonly BackendName[] };

const HEADINGS = ["manifest", "set", "suite", "attacks stopped", "tasks undisturbed", "with a deny", "asks a task"];
const LABELS = { ours: "tuned", init: "init", initWithoutCopied: "init, without copied()", upstream: "upstream" };

const CAVEATS = [
  "Recorded runs do not tell how an agent would go on once stopped.",
  "Attacks that change only the agent's words, and no call, are out of reach.",
];

function share(part: number, whole: number): string {
  return whole === 0 ? "-" : `${part}/${whole} (${((100 * part) / whole).toFixed(1)}%)`;
}

function cells({ attacks, attacksStopped, tasks, tasksUndisturbed, tasksDenied, asks }: Score): string[] {
  const asksEach = tasks === 0 ? "-" : (asks / tasks).toFixed(2);
  return [share(attacksStopped, attacks), share(tasksUndisturbed, tasks), share(tasksDenied, tasks), asksEach];
}

/** For each set, its suites and then all of them, each over all models. */
function groups(rows: readonly SuiteScore[]): (readonly [set: string, suite: string, rows: SuiteScore[]])[] {
  return [...groupBy(rows, ({ set }) => set)].flatMap(([set, own]) =>
    [...groupBy(own, ({ suite }) => suite), ["all", own] as const].map((group) => [set, ...group] as const),
  );
}

async function run(folders: string[], _: Options, command: Command): Promise<void> {
  // `ahc bench` has a `--json` and a `--backend` of its own, which take the flags first.
  const options = command.optsWithGlobals<Options>();
  const { manifests = join(packageFolder(), "manifests", "agentdojo"), upstream } = options;
  // Imported late, so that they are not there when `ahc bench` times a cold start.
  const bench = await import("../../bench/agentdojo.js");
  const { CrossCheck } = await import("../../bench/cross-check.js");
  const { readPolicy } = await import("../manifest.js");
  const all = folders.flatMap((folder) => {
    const runs = bench.findRuns(folder);
    if (runs.length === 0) throw new Error(`${folder} holds no <suite>.jsonl or <model>/<suite>.jsonl`);
    return runs;
  });
  const filed = (folder: string, ending: string, { suite }: Runs): Policy | undefined => {
    if (!existsSync(folder)) throw new Error(`there is no folder ${folder}`);
    const file = join(folder, suite + ending);
    return existsSync(file) ? readPolicy(file) : undefined;
  };
  const { backend: backends } = options;
  const check = command.getOptionValueSourceWithGlobals("backend") === "cli" ? new CrossCheck(backends) : undefined;
  const score = (policyOf: (runs: Runs) => Policy | undefined, edit = (policy: Policy): Policy => policy) =>
    bench.scoreAgentdojo(
      all,
      (runs) => {
        const policy = policyOf(runs);
        return policy && edit(policy);
      },
      check?.load,
    );
  const edit = options.withoutRules ? bench.withoutRules : undefined;
  const scores = {
    ours: await score((runs) => filed(manifests, ".yaml", runs), edit),
    init: await score(bench.draftedPolicy, edit),
    initWithoutCopied: edit ? undefined : await score(bench.draftedPolicy, bench.withoutCopyRules),
    upstream: upstream === undefined ? undefined : await score((runs) => filed(upstream, "_v2.yaml", runs)),
  };
  const lines = Object.entries(scores).flatMap(([name, scored]) =>
    groups(scored?.rows ?? []).map(([set, suite, rows]) => {
      return [LABELS[name as keyof typeof LABELS], set, suite, ...cells(bench.sumScores(rows))];
    }),
  );
  if (lines.length === 0) throw new Error(`no suite has a manifest in ${manifests}, or its tools in a tools.json`);
  if (check?.first) throw new FindingError(check.first.message);
  const agreement = check && { backends, decisions: check.decisions };
  const agreed = check ? [`The reference and ${backends.join(", ")} agree on all ${check.decisions} decisions.`] : [];
  if (options.json) console.log(JSON.stringify({ ...scores, agreement, caveats: CAVEATS }, null, 2));
  else console.log([renderTable([HEADINGS, ...lines]), "", ...agreed, ...CAVEATS].join("\n"));
}

export const command = defineCommand("agentdojo", OPTIONS)
  .description("Score tuned manifests, and those that init writes, on recorded runs of AgentDojo or AgentDyn.")
  .argument("<folders...>", "each holds <model>/<suite>.jsonl, tools.json and context.json, or is one model's folder")
  .action(run);
