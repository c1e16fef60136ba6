import { readProfiles } from "../../toolchain/cost/profiles.js";
import { filesIn } from "../../toolchain/inputs/index.js";
import { renderTable } from "../../toolchain/table.js";
import { defineCommand, option, type ValuesOf } from "../command.js";
import { readingOptions } from "../episodes.js";
import { FindingError } from "../failure.js";
import { readPolicy } from "../manifest.js";
import { AS_JSON } from "../options.js";

const OPTIONS = [
  option("--action <name>", "only this action"),
  option("--model <name>", "only this model"),
  option("--manifest <file>", "price the steps of episodes that state only tokens"),
  AS_JSON,
];
type Options = ValuesOf<typeof OPTIONS>;

async function costProfile(paths: string[], options: Options): Promise<void> {
  const files = filesIn(paths);
  const policy = options.manifest === undefined ? undefined : readPolicy(options.manifest);
  const profiles = (await readProfiles(files, readingOptions(files), policy))
    .list()
    .filter(({ action, model }) => action === (options.action ?? action) && model === (options.model ?? model));
  if (profiles.length === 0) throw new FindingError("found no actual cost to profile");
  if (options.json) return console.log(JSON.stringify({ profiles }));
  const rows = profiles.map(({ action, model, count, p50, p90, p99 }) => [
    action,
    model,
    count,
    `$${p50}`,
    `$${p90}`,
    `$${p99}`,
  ]);
  console.log(renderTable([["action", "model", "calls", "p50", "p90", "p99"], ...rows]));
}

export const command = defineCommand("cost-profile", OPTIONS)
  .description("Show the p50, p90 and p99 of what calls really cost, by action and model.")
  .argument("<costs...>", "cost records, audit logs, episodes, or folders of them; - for standard input")
  .action(costProfile);
