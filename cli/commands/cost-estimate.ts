import type { Policy } from "../../ir/policy.js";
import { quote } from "../../ir/print.js";
import { estimatePlan, type PlanEstimate } from "../../toolchain/cost/estimate-plan.js";
import { readPlan } from "../../toolchain/cost/plan.js";
import type { Costs } from "../../toolchain/cost/pricing.js";
import { type Profiles, readProfiles } from "../../toolchain/cost/profiles.js";
import { filesIn } from "../../toolchain/inputs/index.js";
import { printable, renderTable } from "../../toolchain/table.js";
import { counted } from "../../toolchain/wording.js";
import { defineCommand, option, type ValuesOf } from "../command.js";
import { readingOptions } from "../episodes.js";
import { EXIT_FINDING, FindingError } from "../failure.js";
import { readPolicy, readText } from "../manifest.js";
import { AS_JSON, repeated, wholeNumber } from "../options.js";

const OF_ONE_ACTION = ["model", "inputTokens", "maxOutputTokens"];
const OPTIONS = [
  option("--trace <costs>", "cost records, an audit log, episodes or a folder; may be repeated", repeated),
  option("--model <name>", "the action's model"),
  option("--percentile <p>", "which to look up (default: 90)", ["50", "90", "99"]).conflicts("manifest"),
  option("--manifest <file>", "the prices and budgets"),
  option("--plan <file>", "steps of models, tools and retrievals, as YAML or JSON").conflicts(OF_ONE_ACTION),
  option("--input-tokens <count>", "the action's input", wholeNumber(0)),
  option("--max-output-tokens <count>", "the action's output cap", wholeNumber(0)),
  AS_JSON,
];
type Options = ValuesOf<typeof OPTIONS>;

function profilesOf({ trace = [] }: Options, policy?: Policy): Promise<Profiles> {
  const files = filesIn(trace);
  return readProfiles(files, readingOptions(files), policy);
}

async function fromHistory(action: string, options: Options): Promise<void> {
  const { model, percentile = "90" } = options;
  const profiles = await profilesOf(options);
  const profile =
    model === undefined
      ? profiles.overall(action)
      : profiles.list().find((each) => each.action === action && each.model === model);
  const subject = quote(action) + (model === undefined ? "" : ` on ${quote(model)}`);
  if (!profile) throw new FindingError(`the traces hold no cost of ${subject}`);
  const { count, [`p${percentile}` as const]: cost } = profile;
  if (options.json)
    console.log(JSON.stringify({ action, model: model ?? null, percentile: Number(percentile), cost, count }));
  else console.log(`${subject} costs $${cost} at p${percentile}, from ${counted(count, "call")}.`);
}

function render(estimate: PlanEstimate): string {
  const dollars = ({ optimistic, expected, worst }: Partial<Costs>): string[] =>
    [optimistic, expected, worst].map((cost) => (cost === undefined ? "unknown" : `$${cost}`));
  const rows = estimate.steps.map((step, index) => {
    const { kind, name, usage, calls, cost, observations } = step;
    return [index + 1, kind, name, usage.model, calls, cost && `$${cost}`, ...dollars(step), observations || ""];
  });
  const heading = ["step", "kind", "name", "model", "calls", "reserved", "optimistic", "expected", "worst", "observed"];
  const table = renderTable([heading, ...rows, ["total", "", "", "", "", "", ...dollars(estimate)]]);
  return `${table}\n${estimate.verdict}: ${printable(estimate.message)}`;
}

async function costEstimate(action: string | undefined, options: Options): Promise<void> {
  const { manifest, plan: file, model, inputTokens, maxOutputTokens } = options;
  if ((action === undefined) === (file === undefined)) throw new Error("name an action, or pass --plan, but not both");
  if (manifest === undefined) {
    if (action === undefined || !options.trace || (inputTokens ?? maxOutputTokens) !== undefined)
      throw new Error("pass --manifest to price a plan or tokens, or --trace to look up what an action cost");
    return fromHistory(action, options);
  }
  const policy = readPolicy(manifest);
  const plan =
    file === undefined
      ? { steps: [{ tool: action, usage: { model, inputTokens, maxOutputTokens } }] }
      : readPlan(readText(file), file);
  const estimate = estimatePlan(plan, policy, (await profilesOf(options, policy)).list());
  console.log(options.json ? JSON.stringify(estimate) : render(estimate));
  if (estimate.verdict !== "allow") process.exitCode ??= EXIT_FINDING;
}

export const command = defineCommand("cost-estimate", OPTIONS)
  .description("Estimate what an action or a plan costs, and hold it against a manifest's budgets.")
  .argument("[action]")
  .action(costEstimate);
