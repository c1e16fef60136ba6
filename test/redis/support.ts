import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { createClient } from "redis";
import { expect, onTestFinished } from "vitest";
import { RedisServer } from "../../bench/redis-server.js";
import { redisStore } from "../../runtime/index.js";
import { runtimeFor, SHOP, step } from "../runtime/support.js";

/** Taint does not hide the cap on refunds. */
export const POLICY = SHOP.replace("  refund:\n", "  refund:\n    containment: none\n");
export const DURABLE = ["appendonly yes", "repl-diskless-sync-delay 0"];

/** A server until the test ends. `send` gives it one command. */
export async function startRedis(settings = DURABLE) {
  const server = new RedisServer(settings);
  onTestFinished(() => server.remove());
  await server.start();
  const send = async (...command) => {
    const client = await createClient({ url: server.url, RESP: 2, socket: { reconnectStrategy: false } })
      .on("error", () => {})
      .connect();
    return client.sendCommand(command.map(String)).finally(() => client.isOpen && client.destroy());
  };
  return Object.assign(server, { send });
}

export const eventually = (read) => expect.poll(read, { timeout: 60_000, interval: 50 });

export async function untilFollowed(primary, replica) {
  await eventually(() => replica.send("INFO", "replication")).toContain("master_link_status:up");
  await eventually(() => primary.send("INFO", "replication")).toMatch(/state=online/);
}

/** Has the WAIT that `call` comes to end as it would after its time, and gives what `call` gives. */
export async function withWaitTimedOut(primary, call) {
  const isOver = call.then(
    () => true,
    () => true,
  );
  while (!(await Promise.race([isOver, sleep(20)]))) {
    const id = /^id=(\d+) .* flags=b .*cmd=wait/m.exec(await primary.send("CLIENT", "LIST"))?.[1];
    if (id) await primary.send("CLIENT", "UNBLOCK", id, "TIMEOUT");
  }
  return call;
}

export async function startPair(port = (primary) => primary.port) {
  const primary = await startRedis();
  const replica = await startRedis([...DURABLE, `replicaof 127.0.0.1 ${await port(primary)}`]);
  await untilFollowed(primary, replica);
  return { primary, replica };
}

/** As one process of a fleet: it shares nothing with another but Redis. */
export async function runtimeOn(url, body = POLICY, options = {}) {
  const runtime = runtimeFor(body, { store: await redisStore({ url }), ...options });
  onTestFinished(() => runtime.close());
  return runtime;
}

/** A session that is tainted and has refunded 6 of its 10. */
export async function usedSession(runtime, id = "used") {
  const session = await runtime.open({ id });
  await eventually(async () => (await session.check({ id: "a", tool: "refund", args: { amount: 6 } })).verdict).toBe(
    "allow",
  );
  await step(session, "read_page");
  return session;
}

export const reasonOf = async (session, amount = 1) => (await step(session, "refund", { amount })).reason;

/** Waits until the session is served again, with its charge and its taint. */
export async function expectWhole(session) {
  await eventually(() => reasonOf(session, 5)).toBe("RULE_MATCHED");
  expect((await session.status()).taint).toEqual(["web"]);
}

/** Passes connections on to a port of the test's own, and counts how often a client speaks and then waits. */
export async function startRelay(port) {
  const sockets = new Set();
  const relay = {
    target: port,
    roundTrips: 0,
    /** What clients say arrives, and the answers do not. */
    isMute: false,
    cut() {
      for (const socket of sockets) socket.destroy();
    },
  };
  const server = createServer({ noDelay: true }, (near) => {
    if (!relay.target) return near.destroy();
    const far = connect({ port: relay.target, host: "127.0.0.1", noDelay: true });
    let isWaiting = false;
    near.pipe(far);
    near.on("data", () => {
      if (!isWaiting) relay.roundTrips++;
      isWaiting = true;
    });
    far.on("data", (chunk) => {
      isWaiting = false;
      if (relay.isMute) near.destroy();
      else near.write(chunk);
    });
    for (const socket of [near, far]) {
      sockets.add(socket.on("error", () => {}).on("close", () => [near.destroy(), far.destroy()]));
    }
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void [server.close(), relay.cut()]);
  return Object.assign(relay, { port: server.address().port, url: `redis://127.0.0.1:${server.address().port}` });
}
