// Times the backends and the commands on small and large inputs, and prints each figure beside its target.
// npm run bench -- scale [--backend NAME] [--only WORD] [MANIFEST...], where each manifest's module is also weighed.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { gzipSync } from "node:zlib";
import { loadBackend, loadEngine } from "../backends/index.js";
import { BACKEND_NAMES, type BackendName } from "../backends/names.js";
import { compile, compileFile } from "../compiler/index.js";
import type { Policy } from "../ir/policy.js";
import { referenceEngine } from "../ir/reference.js";
import { renderTable } from "../toolchain/table.js";
import { checkAgreement } from "./agreement.js";
import { CODING_REQUESTS, parsedParams, SCALE_CASES, type ScaleCase, workload } from "./scale-cases.js";
import { scratchFolder } from "./scratch.js";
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

const { values: options, positionals: manifests } = parseArgs({
  options: { backend: { type: "string", multiple: true }, only: { type: "string", default: "" } },
  allowPositionals: true,
});
const backends = (options.backend ?? BACKEND_NAMES) as readonly BackendName[];
const folder = scratchFolder();
const ahc: string = JSON.parse(readFileSync("package.json", "utf8")).bin.ahc;

function judged(figure: number, bound: "at most" | "at least", target: number, unit: string): Row {
  const met = bound === "at most" ? figure <= target : figure >= target;
  return [`${Number(figure.toPrecision(3))}${unit}`, `${bound} ${target}${unit}`, met ? "met" : "missed"];
}

async function contender(policy: Policy, backend: BackendName, requests: readonly unknown[]): Promise<Contender> {
  const { decide } = await loadEngine(policy, backend);
  const expected = requests.map(referenceEngine(policy).decide);
  return { decide, requests: checkAgreement(backend, decide, requests, expected) };
}

async function growth({ sizes, growth: target, job }: ScaleCase): Promise<Row[]> {
  const jobs = sizes
    .map((size) => job(size))
    .map(({ manifest, requests }) => ({ policy: compile(manifest), requests }));
  const rows = [["", ...sizes.map(String), "Loading both", "Growth", "Target", "Result"]];
  for (const backend of backends) {
    const start = performance.now();
    const contenders = [];
    for (const { policy, requests } of jobs) contenders.push(await contender(policy, backend, requests));
    const loading = (performance.now() - start) * 1e6;
    const [small, large] = race(contenders, ROUNDS) as [number, number];
    rows.push([backend, ...[small, large, loading].map(duration), ...judged(large / small, "at most", target, "×")]);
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

function saved(name: string, text: string): string {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

/** The least seconds that Node takes with each list of arguments. */
async function seconds(commands: readonly string[][], rounds: number, input = ""): Promise<number[]> {
  const times = await takeTurns(commands, { rounds }, (command) =>
    milliseconds(() => execFileSync(process.execPath, command, { input, maxBuffer: 2 ** 30, stdio: "pipe" })),
  );
  return times.map((all) => Math.min(...all) / 1000);
}

async function commands(): Promise<Row[]> {
  const { manifest, requests } = workload(25);
  const [small, large] = [saved("small.yaml", manifest), saved("large.yaml", workload(1000).manifest)];
  const building = backends.map((backend) => [ahc, "build", large, "--backend", backend, "-o", join(folder, backend)]);
  const builds = (await seconds(building, 2)).map((time, index) => [
    `build, 1,000 tools, ${backends[index]}`,
    ...judged(time, "at most", backends[index] === "typescript" ? 2 : 10, " s"),
  ]);
  const lines = requests.map((request) => `${JSON.stringify(request)}\n`).join("");
  const echoing = ["-e", PARSE_AND_PRINT];
  const [plain = 0, ours = 0] = await seconds([echoing, [ahc, "decide", small]], 3, lines.repeat(200));
  return [
    ["", "Figure", "Target", "Result"],
    ...builds,
    ["decide, speed over parsing and printing", ...judged(plain / ours, "at least", 0.5, "×")],
  ];
}

async function startUp(): Promise<Row[]> {
  const { manifest, requests } = workload(25);
  const small = saved("small.yaml", manifest);
  const names = ["validate", "decide"];
  const lines = [["-e", "0"], ...names.map((name) => [ahc, name, small])];
  const [bare = 0, ...times] = await seconds(lines, 9, JSON.stringify(requests[0]));
  return [
    ["", "Time", "Over node -e 0", "Target", "Result"],
    ...times.map((time, index) => [`${names[index]}`, duration(time * 1e9), ...judged(time / bare, "at most", 4, "×")]),
  ];
}

async function moduleSizes(): Promise<Row[]> {
  const { emit } = await loadBackend("typescript");
  const policies: [string, Policy][] = [
    ["25 tools", compile(workload(25).manifest)],
    ["25 tools with a url, email and path", compile(parsedParams(1, 25).manifest)],
    ...manifests.map((file): [string, Policy] => [basename(file), compileFile(file)]),
  ];
  const weighed = (policy: Policy): Row => judged(gzipSync(emit(policy)).length / 1000, "at most", 10, " kB");
  return [["", "Gzipped", "Target", "Result"], ...policies.map(([name, policy]) => [name, ...weighed(policy)])];
}

const sections: [title: string, measure: () => Promise<Row[]>][] = [
  ["start-up", startUp],
  ["command", commands],
  ["generated module", moduleSizes],
  ...SCALE_CASES.map((each): [string, () => Promise<Row[]>] => [each.name, () => growth(each)]),
  ["coding pack", codingPack],
];
for (const [title, measure] of sections.filter(([title]) => title.includes(options.only))) {
  const [head = [], ...rows] = await measure();
  console.log(`${renderTable([head.with(0, title), ...rows])}\n`);
}
