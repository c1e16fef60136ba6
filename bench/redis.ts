// Times two servers that share 500 sessions in one Redis: npm run bench -- redis [ROUNDS]

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createClient } from "redis";
import type { Request } from "../ir/request.js";
import { drive, type LoadTarget } from "./http-load.js";
import { Random } from "./random.js";
import { RedisServer } from "./redis-server.js";
import { scratchFolder } from "./scratch.js";
import { openSession, serve, token } from "./servers.js";
import { quantile } from "./timing.js";
import { workloadManifest, workloadTools } from "./workload.js";
import { workloadRequests } from "./workload-requests.js";

const ROUNDS = Number(process.argv[2] ?? 5);
const SESSIONS = 500;
const CONNECTIONS = 64;
const ROUND_MILLISECONDS = 2000;
const MOST_A_ROUND = 50_000;

const folder = scratchFolder();
const redis = new RedisServer();

async function main(): Promise<void> {
  if (!(Number.isInteger(ROUNDS) && ROUNDS >= 1 && ROUNDS <= 100)) throw new Error("Give 1 to 100 rounds.");
  const tools = workloadTools(24);
  const manifest = join(folder, "ahc.yaml");
  writeFileSync(manifest, workloadManifest(tools));
  await redis.start();
  // Each keeps its own audit log, as on two machines.
  const urls = await Promise.all(
    ["one", "two"].map((name) => serve(manifest, "--redis", redis.url, "--state", join(folder, name))),
  );
  const sessions: string[] = [];
  while (sessions.length < SESSIONS) sessions.push(await openSession(urls[sessions.length % 2] as string));

  // Any call may come to either server, as behind a balancer with no affinity.
  const random = new Random(1);
  const bodies = (workloadRequests(tools, 4096) as Request[]).map(({ tool, args }) => JSON.stringify({ tool, args }));
  const targets = urls.map((url): LoadTarget => {
    const paths = bodies.map(() => `${random.pick(sessions)}/check`);
    return { url: new URL(url), token, bodies, paths };
  });
  const client = await createClient({ url: redis.url }).connect();
  const rows = [];
  for (let round = -2; round < ROUNDS; round++) {
    await client.configResetStat();
    const loads = await Promise.all(
      targets.map((target) => drive(target, CONNECTIONS, MOST_A_ROUND, ROUND_MILLISECONDS)),
    );
    const latencies = loads.flatMap((load) => load.latencies);
    const [, scripts, microseconds] = /evalsha:calls=(\d+),usec=(\d+)/.exec(await client.info("commandstats")) ?? [];
    if (round < 0) continue;
    rows.push({
      "checks a second": Math.round(loads.reduce((sum, { perSecond }) => sum + perSecond, 0)),
      "median, ms": Number(quantile(latencies, 0.5).toFixed(1)),
      "99th percentile, ms": Number(quantile(latencies, 0.99).toFixed(1)),
      "scripts a check": Number((Number(scripts) / latencies.length).toFixed(2)),
      "in Redis, µs a check": Math.round(Number(microseconds) / latencies.length),
    });
  }
  client.destroy();
  // A denial after a fault is quick too, and must not be counted as a check.
  for (const name of ["one", "two"]) {
    if (readFileSync(join(folder, name, "audit.jsonl")).includes("ENGINE_ERROR")) throw new Error("Checks failed.");
  }
  console.table(rows);
}

try {
  await main();
} finally {
  await redis.remove();
}
