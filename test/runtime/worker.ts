// A process that shares a store with others. It prints a line for each check that has returned.

import { once } from "node:events";
import { readFileSync, writeSync } from "node:fs";
import { referenceEngine } from "../../ir/reference.js";
import { createRuntime, redisStore, stateFolder } from "../../runtime/index.js";

const { folder, redis, calls, args } = JSON.parse(process.argv[2]);
const policy = JSON.parse(readFileSync(`${folder}/policy.json`, "utf8"));
const { store, audit } = stateFolder(folder);
const runtime = createRuntime({
  policy,
  engine: referenceEngine(policy),
  store: redis ? await redisStore(redis) : store,
  audit,
});
const session = await runtime.open({ id: "shared" });

async function check() {
  const { id, verdict, reason } = await session.check({ tool: "refund", args });
  writeSync(1, `${JSON.stringify({ id, verdict, reason })}\n`);
}

if (calls !== undefined) {
  writeSync(2, "ready");
  await once(process.stdin.resume(), "end");
  await Promise.all(Array.from({ length: calls }, check));
  await runtime.close();
} else for (;;) await check();
