import { expect, test, vi } from "vitest";
import {
  eventually,
  expectWhole,
  reasonOf,
  runtimeOn,
  startPair,
  startRedis,
  startRelay,
  usedSession,
  withWaitTimedOut,
} from "./support.js";

test("nothing is acknowledged that the replica lacks, and it takes over behind the same address", async () => {
  const { primary, replica } = await startPair();
  const front = await startRelay(primary.port);
  const session = await usedSession(await runtimeOn(front.url));
  replica.process.kill("SIGSTOP");
  const read = () => withWaitTimedOut(primary, session.check({ id: "b", tool: "read_page" }));
  // The second time the primary has the call already, and there is nothing to write.
  for (const { message } of [await read(), await read()]) expect(message).toContain("replica did not confirm");
  await primary.stop();
  replica.process.kill("SIGCONT");
  await replica.send("REPLICAOF", "NO", "ONE");
  front.target = replica.port;
  await expectWhole(session);
});

test("a primary that has become a replica is left for the new one", async () => {
  const { primary, replica } = await startPair();
  const session = await usedSession(await runtimeOn(primary.url));
  await primary.send("FAILOVER");
  await eventually(() => primary.send("INFO", "replication")).toMatch(/role:slave[\s\S]*no-failover/);
  await expectWhole(session);
  expect(await replica.send("INFO", "commandstats")).toContain("cmdstat_evalsha");
});

test("a replica that has lost its link is missed for a while, or for good if the address counts it", async () => {
  let link: Awaited<ReturnType<typeof startRelay>>;
  const { primary } = await startPair(async ({ port }) => {
    link = await startRelay(port);
    return link.port;
  });
  const session = await usedSession(await runtimeOn(primary.url));
  const strict = await (await runtimeOn(`${primary.url}?replicas=1`)).resume("used");
  link.target = 0;
  link.cut();
  await eventually(() => primary.send("INFO", "replication")).toContain("connected_slaves:0");
  await expect(session.taint("mail")).rejects.toThrow("a replica is missing");

  const now = performance.now.bind(performance);
  using _later = vi.spyOn(performance, "now").mockImplementation(() => now() + 11_000);
  await expectWhole(session);
  expect(await reasonOf(strict)).toBe("ENGINE_ERROR");
});

test("a replica that joins later is waited for from the next call", async () => {
  const [primary, replica] = [await startRedis(), await startRedis()];
  const session = await usedSession(await runtimeOn(primary.url));
  await replica.send("REPLICAOF", "127.0.0.1", primary.port);
  await eventually(() => primary.send("INFO", "replication")).toContain("state=online");
  replica.process.kill("SIGSTOP");
  await expect(withWaitTimedOut(primary, session.taint("mail"))).rejects.toThrow("replica did not confirm");
});
