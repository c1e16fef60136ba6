// Times the backends and the commands on small and large inputs.
// npm run bench -- scale [--backend NAME] [--only WORD]

import { execFileSync } from "node:child_process";
import { parseArgs } from "node:util";
import { loadEngine } from "../backends/index.js";
import { BACKEND_NAMES, type BackendName } from "../backends/names.js";
import { compile, compileFile } from "../compiler/index.js";
import type { Policy } from "../ir/policy.js";
import { referenceEngine } from "../ir/reference.js";
import { renderTable } from "../toolchain/table.js";
import { checkAgreement } from "./agreement.js";
import { CODING_REQUESTS, SCALE_CASES, type ScaleCase, workload } from "./scale-cases.js";
import { AHC, scratchFolder, scratchManifest } from "./scratch.js";
import { type Contender, milliseconds, race, takeTurns } from "./timing.js";
import { duration } from "./units.js";

type Row = string[];

const ROUNDS = 15;
const PARSE_AND_PRINT = `
let rest = "";
process.stdin.setEncoding("utf8").on("data", (chunk) => {
  const lines = (rest + chunk).split("\\n");
  rest = lines.pop();
  process.stdout.write(lines.map((line) => JSON.stringify(JSON.parse(line)) + "\\n").join(""));
});`;

const { values: options } = parseArgs({
  options: { backend: { type: "string", multiple: true }, only: { type: "string", default: "" } },
});
const backends = (options.backend ?? BACKEND_NAMES) as readonly BackendName[];

const times = (ratio: number): string => `${Number(ratio.toPrecision(3))}×`;

async function contender(policy: Policy, backend: BackendName, requests: readonly unknown[]): Promise<Contender> {
  const { decide } = await loadEngine(policy, backend);
  const expected = requests.map(referenceEngine(policy).decide);
  return { decide, requests: checkAgreement(backend, decide, requests, expected) };
}

async function growth({ sizes, job }: ScaleCase): Promise<Row[]> {
  const jobs = sizes
    .map((size) => job(size))
    .map(({ manifest, requests }) => ({ policy: compile(manifest), requests }));
  const rows = [["", ...sizes.map(String), "Loading both", "Growth"]];
  for (const backend of backends) {
    const start = performance.now();
    const contenders = [];
    for (const { policy, requests } of jobs) contenders.push(await contender(policy, backend, requests));
    const loading = (performance.now() - start) * 1e6;
    const [small, large] = race(contenders, ROUNDS) as [number, number];
    rows.push([backend, ...[small, large, loading].map(duration), times(large / small)]);
  }
  return rows;
}

async function codingPack(): Promise<Row[]> {
  const policy = compileFile("manifests/packs/coding.yaml");
  const contenders = [];
  for (const backend of backends) contenders.push(await contender(policy, backend, CODING_REQUESTS));
  return [
    ["", "One decision"],
    ...race(contenders, ROUNDS).map((time, index) => [`${backends[index]}`, duration(time)]),
  ];
}

/** The least nanoseconds that Node takes with each list of arguments. */
async function timeNode(commands: readonly string[][], rounds: number, input = ""): Promise<number[]> {
  const figures = await takeTurns(commands, { rounds }, (command) =>
    milliseconds(() => execFileSync(process.execPath, command, { input, maxBuffer: 2 ** 30, stdio: "pipe" })),
  );
  return figures.map((all) => Math.min(...all) * 1e6);
}

async function commands(): Promise<Row[]> {
  const { manifest, requests } = workload(25);
  const [small, large] = [scratchManifest(manifest), scratchManifest(workload(1000).manifest)];
  const building = backends.map((backend) => [AHC, "build", large, "--backend", backend, "-o", scratchFolder()]);
  const builds = await timeNode(building, 2);
  const lines = requests.map((request) => `${JSON.stringify(request)}\n`).join("");
  const echoing = ["-e", PARSE_AND_PRINT];
  const [plain = 0, ours = 0] = await timeNode([echoing, [AHC, "decide", small]], 3, lines.repeat(200));
  return [
    ["", "Figure"],
    ...builds.map((time, index) => [`build, 1,000 tools, ${backends[index]}`, duration(time)]),
    ["decide, speed over parsing and printing", times(plain / ours)],
  ];
}

async function startUp(): Promise<Row[]> {
  const { manifest, requests } = workload(25);
  const names = ["validate", "decide"];
  const lines = [["-e", "0"], ...names.map((name) => [AHC, name, scratchManifest(manifest)])];
  const [bare = 0, ...own] = await timeNode(lines, 9, JSON.stringify(requests[0]));
  return [
    ["", "Time", "Over node -e 0"],
    ...own.map((time, index) => [`${names[index]}`, duration(time), times(time / bare)]),
  ];
}

const sections: [title: string, measure: () => Promise<Row[]>][] = [
  ["start-up", startUp],
  ["command", commands],
  ...SCALE_CASES.map((each): [string, () => Promise<Row[]>] => [each.name, () => growth(each)]),
  ["coding pack", codingPack],
];
for (const [title, measure] of sections.filter(([title]) => title.includes(options.only))) {
  const [head = [], ...rows] = await measure();
  console.log(`${renderTable([head.with(0, title), ...rows])}\n`);
}
