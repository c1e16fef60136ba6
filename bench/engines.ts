// Races the backends against their peers on 24 tools: npm run bench -- engines [--alike] [BACKEND…]
// With --alike, the tools differ only in their constants.

import { parseArgs } from "node:util";
import { BACKEND_NAMES } from "../backends/names.js";
import { compareWithPeers } from "./compare.js";
import { emptyCall } from "./peers/cedar.js";
import { comparisonText } from "./report.js";
import { alikeTools, workloadTools } from "./workload.js";

const { values, positionals } = parseArgs({ options: { alike: { type: "boolean" } }, allowPositionals: true });
const backends = BACKEND_NAMES.filter((name) => positionals.length === 0 || positionals.includes(name));
const comparison = await compareWithPeers({
  backends,
  sizes: [24],
  rounds: 41,
  toolsOf: values.alike ? alikeTools : workloadTools,
  yardsticks: backends.includes("cedar") ? { "cedar-wasm, an empty call": emptyCall() } : {},
});
console.log(comparisonText(comparison));
