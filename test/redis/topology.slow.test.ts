import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { createServer } from "node:tls";
import { describe, expect, onTestFinished, test } from "vitest";
import { onPath } from "../../backends/programs.js";
import { freePort } from "../../bench/redis-server.js";
import { ahc, scratchFolder } from "../support/cli.js";
import { isCi } from "../support/programs.js";
import {
  DURABLE,
  eventually,
  expectWhole,
  runtimeOn,
  startPair,
  startRedis,
  untilFollowed,
  usedSession,
} from "./support.js";

const listed = (url) => ahc(["sessions", "list", "--state", url], { env: {} }).stdout;

test("Sentinel's failover loses nothing, with one Sentinel down", async () => {
  const { primary } = await startPair();
  const sentinel = await startRedis([
    `sentinel monitor main 127.0.0.1 ${primary.port} 1`,
    "sentinel down-after-milliseconds main 2000",
    "sentinel failover-timeout main 4000",
  ]);
  const down = await startRedis([]);
  await down.stop();
  await eventually(async () => `${await sentinel.send("SENTINEL", "REPLICAS", "main")}`).toContain("link-status,ok");
  const url = `redis+sentinel://127.0.0.1:${down.port},127.0.0.1:${sentinel.port}/main/2`;
  const session = await usedSession(await runtimeOn(url));
  await primary.stop();
  await expectWhole(session);
  expect(listed(url)).toContain("used");
  await expect((await runtimeOn(sentinel.url)).open()).rejects.toThrow("write redis+sentinel://");
  await expect((await runtimeOn(`redis+sentinel://127.0.0.1:${sentinel.port}/x`)).open()).rejects.toThrow('named "x"');
});

test("in a Cluster, sessions follow their slot through a move and a failover", async () => {
  const start = async () => {
    const bus = await freePort();
    // No node is ever taken for dead, however slow the machine. The test orders the failover itself.
    const settings = [...DURABLE, "cluster-enabled yes", `cluster-port ${bus}`, "cluster-node-timeout 600000"];
    const node = await startRedis(settings);
    return Object.assign(node, { bus, id: await node.send("CLUSTER", "MYID") });
  };
  const nodes = [await start(), await start(), await start(), await start()];
  const [first, second, third, replica] = nodes;
  const slot = await first.send("CLUSTER", "KEYSLOT", "ahc");
  await first.send("CLUSTER", "ADDSLOTSRANGE", 2, 16383);
  await second.send("CLUSTER", "ADDSLOTS", 0);
  await third.send("CLUSTER", "ADDSLOTS", 1);
  for (const [index, node] of nodes.entries()) await node.send("CLUSTER", "SET-CONFIG-EPOCH", index + 1);
  // Each meets each, so that none waits for gossip.
  for (const [index, node] of nodes.entries())
    for (const { port, bus } of nodes.slice(0, index)) await node.send("CLUSTER", "MEET", "127.0.0.1", port, bus);
  for (const node of nodes) await eventually(() => node.send("CLUSTER", "INFO")).toMatch(/state:ok[\s\S]*nodes:4/);
  await eventually(() => replica.send("CLUSTER", "REPLICATE", second.id)).toBe("OK");
  await untilFollowed(second, replica);

  const session = await usedSession(await runtimeOn(`redis+cluster://127.0.0.1:${second.port}`));
  await second.send("CLUSTER", "SETSLOT", slot, "IMPORTING", first.id);
  await first.send("CLUSTER", "SETSLOT", slot, "MIGRATING", second.id);
  const keys = await first.send("CLUSTER", "GETKEYSINSLOT", slot, 100);
  await first.send("MIGRATE", "127.0.0.1", second.port, "", 0, 20_000, "KEYS", ...keys);
  await expect(session.status()).rejects.toThrow("Redis cannot be used");
  for (const node of [second, first, third]) await node.send("CLUSTER", "SETSLOT", slot, "NODE", second.id);
  await expectWhole(session);

  // The replica must know of the slot that it is to take over.
  await eventually(async () => `${await replica.send("CLUSTER", "NODES")}`).toMatch(
    new RegExp(`${second.id}.* 0 ${slot}\n`),
  );
  // The only node that the address names.
  await second.stop();
  await replica.send("CLUSTER", "FAILOVER", "TAKEOVER");
  await expectWhole(session);
  expect(listed(`redis+cluster://127.0.0.1:${second.port},127.0.0.1:${third.port}`)).toContain("used");
});

describe.skipIf(!isCi && !onPath("openssl"))("TLS", () => {
  function certificate() {
    const cwd = scratchFolder();
    const request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost -days 2";
    execFileSync("openssl", [...request.split(" "), "-addext", "subjectAltName=DNS:localhost"], { cwd, stdio: "pipe" });
    return { cert: join(cwd, "cert.pem"), key: join(cwd, "key.pem") };
  }

  test("Redis is verified, and is shown a certificate and a password", async () => {
    const [{ cert, key }, port] = [certificate(), await freePort()];
    const files = [`tls-cert-file "${cert}"`, `tls-key-file "${key}"`, `tls-ca-cert-file "${cert}"`];
    await startRedis([...DURABLE, `tls-port ${port}`, "requirepass p@ss/w", ...files]);
    const url = (host, more = "") => `rediss://:p%40ss%2Fw@${host}:${port}?cert=${cert}&key=${key}${more}`;
    await expectWhole(await usedSession(await runtimeOn(url("localhost", `&ca=${cert}`))));
    expect(listed(url("127.0.0.1", `&ca=${cert}&servername=localhost`))).toContain("used");
    await expect((await runtimeOn(url("localhost"))).open()).rejects.toThrow("self-signed");
    await expect((await runtimeOn(url("127.0.0.1", `&ca=${cert}`))).open()).rejects.toThrow("does not match");
  });

  test("a front that picks the server by SNI is told the host's name", async () => {
    const [{ cert, key }, redis] = [certificate(), await startRedis()];
    const front = createServer({ cert: readFileSync(cert), key: readFileSync(key) }, (socket) => {
      socket.on("error", () => {});
      if (socket.servername !== "localhost") socket.destroy();
      else socket.pipe(connect(redis.port, "127.0.0.1").on("error", () => {})).pipe(socket);
    }).listen(0, "127.0.0.1");
    await once(front, "listening");
    onTestFinished(() => void front.close());
    await expectWhole(await usedSession(await runtimeOn(`rediss://localhost:${front.address().port}?ca=${cert}`)));
  });
});
