// Times two servers that share 500 sessions in one Redis: npm run bench -- redis [ROUNDS]

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createClient } from "redis";
import type { Request } from "../ir/request.js";
import { diceFrom } from "./dice.js";
import { drive, type LoadTarget, roundsOf, spreadOf } from "./http-load.js";
import { RedisServer } from "./redis-server.js";
import { scratchFolder } from "./scratch.js";
import { openSession, serve, token } from "./servers.js";
import { printTable } from "./units.js";
import { workloadManifest, workloadTools } from "./workload.js";
import { workloadRequests } from "./workload-requests.js";

const ROUNDS = roundsOf(process.argv[2]);
const SESSIONS = 500;
const CONNECTIONS = 64;
const ROUND_MILLISECONDS = 2000;
const MOST_A_ROUND = 50_000;

const folder = scratchFolder();
const redis = new RedisServer();

try {
  const tools = workloadTools(24);
  const manifest = workloadManifest(tools);
  await redis.start();
  // Each keeps its own audit log, as on two machines.
  const urls = await Promise.all(
    ["one", "two"].map((name) => serve(manifest, "--redis", redis.url, "--state", join(folder, name))),
  );
  const sessions: string[] = [];
  while (sessions.length < SESSIONS) sessions.push(await openSession(urls[sessions.length % 2] as string));

  // Any call may come to either server, as behind a balancer with no affinity.
  const dice = diceFrom(1);
  const bodies = (workloadRequests(tools, 4096) as Request[]).map(({ tool, args }) => JSON.stringify({ tool, args }));
  const targets = urls.map((url): LoadTarget => {
    const paths = bodies.map(() => `${dice.pick(sessions)}/check`);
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
      "checks a second": loads.reduce((sum, { perSecond }) => sum + perSecond, 0),
      ...spreadOf(latencies),
      "scripts a check": Number(scripts) / latencies.length,
      "in Redis, µs a check": Number(microseconds) / latencies.length,
    });
  }
  client.destroy();
  // A denial after a fault is quick too, and must not be counted as a check.
  for (const name of ["one", "two"]) {
    if (readFileSync(join(folder, name, "audit.jsonl")).includes("ENGINE_ERROR")) throw new Error("Checks failed.");
  }
  printTable(rows);
} finally {
  await redis.remove();
}
