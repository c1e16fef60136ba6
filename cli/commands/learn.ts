import { existsSync } from "node:fs";
import { InvalidArgumentError } from "commander";
import { parseWindow, WINDOW_HINT } from "../../compiler/check/time.js";
import { History, learnWeights, type Weights } from "../../runtime/index.js";
import { HALF_LIFE_OUTCOMES } from "../../runtime/routing/learn.js";
import { DEFAULT_EXPLORE, WEIGHTS_FORMAT } from "../../runtime/routing/weights.js";
import { renderTable } from "../../toolchain/table.js";
import { defineCommand, option, type ValuesOf } from "../command.js";
import { FindingError } from "../failure.js";
import { writeWhole } from "../files.js";
import { withHistoryStore } from "../history.js";
import { readText } from "../manifest.js";
import { wholeNumber } from "../options.js";
import { type StateOptions, withStateOptions } from "../state.js";

const OPTIONS = [
  option("-o, --output <file>", "where to write them", String, "ahc.weights.json"),
  option("--since <time>", "only outcomes this recent, such as 30d", span),
  option("--half-life <time>", "an outcome counts half after this long (default: 7d)", span),
  option("--half-life-outcomes <n>", "and after this many later ones of its task", wholeNumber(1), HALF_LIFE_OUTCOMES),
  option("--explore <share>", "of calls that try another model than the best", Number, DEFAULT_EXPLORE),
  option("--manifest <name>", "only the sessions of the manifest with this name"),
  option("--json", "print the weights as JSON"),
];
type Options = ValuesOf<typeof OPTIONS> & StateOptions;

/** In seconds. */
function span(text: string): number {
  const parsed = parseWindow(text);
  if (parsed === undefined) throw new InvalidArgumentError(`It is no length of time: ${WINDOW_HINT}.`);
  return parsed;
}

function rowsOf({ tasks }: Weights): unknown[][] {
  const dollars = (amount: number): string => (Number.isFinite(amount) ? `$${Number(amount.toPrecision(3))}` : "");
  return Object.entries(tasks).flatMap(([task, models]) =>
    Object.entries(models).map(([model, { outcomes, evidence, success, cost = Number.NaN }]) => {
      const figures = [evidence.toFixed(1), `${Math.round(100 * success)}%`, dollars(cost), dollars(cost / success)];
      return [task, model, outcomes, ...figures];
    }),
  );
}

async function learn(options: Options): Promise<void> {
  const { output, since, halfLife, halfLifeOutcomes, explore, manifest } = options;
  if (existsSync(output) && !readText(output).includes(`"${WEIGHTS_FORMAT}"`))
    throw new Error(`${output} exists and holds no weights; choose another file with -o`);
  const from = since && Date.now() - 1000 * since;
  const settings = { since: from, halfLifeSeconds: halfLife, halfLifeOutcomes, explore, manifest };
  const weights = await withHistoryStore(options, (facilities) => learnWeights(new History(facilities), settings));
  const rows = rowsOf(weights);
  if (rows.length === 0) {
    const hint = "`session.outcome` logs them, where the manifest has `observability.record`";
    throw new FindingError(`history has no outcome to learn from, so nothing was written: ${hint}`);
  }
  writeWhole(output, `${JSON.stringify(weights, null, 2)}\n`);
  const heading = ["task", "model", "outcomes", "evidence", "success", "a call", "a success"];
  console.log(options.json ? JSON.stringify(weights) : `${renderTable([heading, ...rows])}\nWrote ${output}`);
}

export const command = withStateOptions(defineCommand("learn", OPTIONS))
  .description("Turn the outcomes in history into each model's success rate and cost, by task, for routing.")
  .action(learn);
