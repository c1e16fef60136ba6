// Times `ahc serve` beside `opa run --server`, on one policy and the same requests: npm run bench -- serve [ROUNDS]

import { deepStrictEqual } from "node:assert";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { findOpa } from "../backends/rego/opa.js";
import type { Request } from "../ir/request.js";
import { drive, type Load, type LoadTarget, roundsOf, spreadOf } from "./http-load.js";
import { AHC, scratchFolder, scratchManifest } from "./scratch.js";
import { openSession, post, serve, start, token } from "./servers.js";
import { median, quantile, takeTurns } from "./timing.js";
import { printTable } from "./units.js";
import { workloadManifest, workloadTools } from "./workload.js";
import { distinctWords, workloadRequests } from "./workload-requests.js";

const ROUNDS = roundsOf(process.argv[2]);
const ROUND_MILLISECONDS = 400;
const MOST_A_ROUND = 50_000;
const SESSIONS = 32;
const KEEPS_WORDS = `
version: "2.0"
actions:
  post: {action_class: reversible_internal, params: {text: str!}, output: neutral}
rules:
  - {id: own-words, actions: [post], when: copied(args.text), verdict: deny}
`;

const folder = scratchFolder();

function target(server: string, path: string, bodies: readonly unknown[]): LoadTarget {
  return { url: new URL(path, server), token, bodies: bodies.map((body) => JSON.stringify(body)) };
}

/** The first target is OPA. */
async function compare(targets: Readonly<Record<string, LoadTarget>>, connections: number): Promise<void> {
  const lanes = await takeTurns(Object.values(targets), { rounds: ROUNDS, warmUp: 2 }, (target) =>
    drive(target, connections, MOST_A_ROUND, ROUND_MILLISECONDS),
  );
  const rates = lanes.map((loads) => median(loads.map(({ perSecond }) => perSecond)));
  const rows = Object.keys(targets).map((name, index) => {
    const [rate, latencies] = [rates[index] as number, (lanes[index] as Load[]).flatMap((load) => load.latencies)];
    return [name, { "requests a second": rate, "times OPA's": rate / (rates[0] as number), ...spreadOf(latencies) }];
  });
  console.log(`Connections: ${connections}`);
  printTable(Object.fromEntries(rows));
}

/** The longest that one caller waits while another session records distinct words, all of which the policy keeps. */
async function besideLargeOutputs(): Promise<void> {
  const server = await serve(KEEPS_WORDS);
  const check = target(server, `${await openSession(server)}/check`, [{ tool: "post", args: { text: "Hello" } }]);
  const rows: Record<string, object> = {};
  // The first warms up.
  for (const megabytes of [1, 1, 3.9]) {
    const content = distinctWords(megabytes * 1e6);
    const url = new URL(`${await openSession(server)}/taint`, server);
    const body = Buffer.from(JSON.stringify({ channel: "web", content }));
    const [start, latencies] = [performance.now(), [] as number[]];
    let taken = 0;
    const recorded = post(url, body).finally(() => {
      taken = performance.now() - start;
    });
    while (!taken) latencies.push(...(await drive(check, 1, MOST_A_ROUND, 50)).latencies);
    await recorded;
    rows[`${megabytes} MB`] = {
      "recording, ms": taken,
      "another's checks meanwhile": latencies.length,
      "the slowest, ms": quantile(latencies, 1),
    };
  }
  printTable(rows);
}

const tools = workloadTools(24);
const requests = workloadRequests(tools, 1024) as Request[];
const manifest = workloadManifest(tools);
const ours = await serve(manifest);
execFileSync(process.execPath, [AHC, "build", scratchManifest(manifest), "--backend", "rego", "-o", folder]);
// OPA would otherwise log every request, and ask the internet for its latest version.
const flags = ["--log-level", "error", "--skip-version-check", "--bundle", join(folder, "bundle.tar.gz")];
const theirs = await start(await findOpa(), (port) => ["run", "--server", `--addr=127.0.0.1:${port}`, ...flags]);

const inputs = requests.map((input) => ({ input }));
const opa = target(theirs, "/v1/data/ahc/decision", inputs);
const decide = target(ours, "/v1/decide", requests);
for (const [index, body] of decide.bodies.entries()) {
  const [decision, { result }] = await Promise.all([post(decide.url, body), post(opa.url, opa.bodies[index])]);
  deepStrictEqual(decision, result, `The servers disagree on ${body}`);
}
console.log(`Both servers give the same decisions on ${requests.length} requests to ${tools.length} tools.`);

const calls = requests.map(({ tool, args }) => ({ tool, args }));
const sessions = await Promise.all(Array.from({ length: SESSIONS }, () => openSession(ours)));
const check = { ...target(ours, "/", calls), paths: calls.map((_, index) => `${sessions[index % SESSIONS]}/check`) };
for (const connections of [1, 32]) {
  await compare(
    { "opa run --server": opa, "ahc serve, decide": decide, "ahc serve, in a session, synced": check },
    connections,
  );
}
await besideLargeOutputs();
