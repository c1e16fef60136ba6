import { renderTable } from "../toolchain/table.js";
import { diceFrom } from "./dice.js";
import { drawFleet, routedCost, yardsticks } from "./fleet.js";
import { mean } from "./timing.js";

// Routing against the best fixed model, on simulated fleets: npm run bench -- routing [SEEDS] [SHAPE]

const USUAL = { models: 3, tasks: 1, spread: 4, jobs: 2000, outages: 5, selfReported: 20 };

/** Routing's defaults were chosen on the first alone. */
const SHAPES = {
  development: USUAL,
  "two models": { ...USUAL, models: 2, spread: 2 },
  "six models": { ...USUAL, models: 6, spread: 6 },
  "three tasks": { ...USUAL, models: 4, tasks: 3, jobs: 3000 },
  "wide prices": { ...USUAL, models: 4, spread: 60 },
  "poor reports": { ...USUAL, outages: 25, selfReported: 70 },
  "few jobs": { ...USUAL, jobs: 600 },
};

const [seeds = "10", only] = process.argv.slice(2);
const percent = (share: number): string => `${Math.round(100 * share)}%`;

const rows = [["fleet", "wins", "routed", "worst", "oracle", "the oracle, where routing lost"]];
for (const [index, [name, shape]] of Object.entries(SHAPES).entries()) {
  if (only && only !== name) continue;
  const runs: { routed: number; oracle: number }[] = [];
  for (let seed = 1; seed <= Number(seeds); seed++) {
    const dice = diceFrom(Math.imul(1000 * index + seed, 2654435761) >>> 0);
    const fleet = drawFleet(dice, shape);
    const { bestFixed, oracle } = yardsticks(fleet);
    runs.push({ routed: (await routedCost(fleet, dice)) / bestFixed, oracle: oracle / bestFixed });
  }
  const [routed, oracle] = [runs.map((run) => run.routed), runs.map((run) => run.oracle)];
  const lost = runs.filter((run) => run.routed >= 1);
  const figures = [mean(routed), Math.max(...routed), mean(oracle)].map(percent);
  rows.push([
    name,
    `${runs.length - lost.length}/${runs.length}`,
    ...figures,
    lost.map((run) => percent(run.oracle)).join(" "),
  ]);
}
console.log("The cost of a success, as a share of its cost with the best fixed model:");
console.log(renderTable(rows));
