import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { connect, SessionGone } from "../../client.js";
import { containing, onServer } from "./scenarios.js";

const refund = (amount) => ({ tool: "refund", args: { amount } });

test("a session on a server has the methods of one in process", async () => {
  const { runtime, session } = (await onServer()).options;
  const child = await session.spawn({ prompt: "Help." });
  const looped = new Map([["email", "bo@example.com"]]);
  await child.guard("get_customer", () => looped.set("self", looped))({ id: "C1" });
  await session.hear("Also cy@example.com.");
  await session.addContext({ boss: "di@example.com" });
  await session.taint("web", new Error("eve@example.com"));
  const verdicts = ["bo", "cy", "di", "eve"].map(async (name) => {
    return (await session.check({ tool: "send_email", args: { to: `${name}@example.com` } })).verdict;
  });
  expect(await Promise.all(verdicts)).toEqual(["allow", "allow", "allow", "ask"]);
  expect(await session.context()).toEqual({ boss: "di@example.com" });
  expect(await session.route(refund(1), { candidates: [] })).toEqual([]);
  await expect(session.outcome("none", { success: true })).rejects.toThrow("none");
  expect(await session.tools()).toContain("refund");
  expect(await (await runtime.resume(session.id)).status()).toMatchObject({ taint: ["web"] });
  await session.end();
  expect((await session.check(refund(1))).reason).toBe("SESSION_STOPPED");
  await expect(runtime.resume(session.id)).rejects.toThrow(SessionGone);
});

test("what JSON would hide is denied", async () => {
  const { session } = (await onServer()).options;
  for (const id of [new Map(), Number.NaN]) {
    expect(await session.check({ tool: "refund", args: { amount: 1, id } })).toMatchObject({
      verdict: "deny",
      message: containing("holds"),
    });
  }
});

test("it waits for an approval, which the agent's token cannot give", async () => {
  const { options, approve } = await onServer();
  const [{ approvals }, { approval }] = [options.runtime, await options.session.check(refund(200))];
  expect(await approvals.wait(approval, { seconds: 0.01 })).toMatchObject({ status: "pending" });
  await expect(approvals.approve(approval)).rejects.toMatchObject({ name: "ApprovalRefused" });
  const other = (await options.session.check(refund(300))).approval;
  expect(await approvals.reject(other, undefined, { once: true })).toMatchObject({ status: "rejected", open: false });
  expect((await Promise.all([approvals.wait(approval), approve(approval)]))[0].status).toBe("approved");
  expect((await options.session.check(refund(200))).verdict).toBe("allow");
  expect([await approvals.get(approval), await approvals.get("none")]).toEqual([undefined, undefined]);
});

test("any other answer than a decision stops the call", async () => {
  const answers = [
    [200, "{}"],
    [200, '{"id": "a"}'],
    [200, "<html>"],
    [200, ""],
    [200, "{}"],
    [502, "{}"],
    [307, '{"verdict": "allow"}'],
  ];
  const server = createServer((_request, response) => {
    const [status, body] = answers.shift();
    response.writeHead(status, { location: "/" }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const client = connect({ url: `http://127.0.0.1:${server.address().port}`, token: "token" });
  await expect(client.open()).rejects.toMatchObject({ code: "unreachable" });
  const session = await client.open();
  while (answers.length > 0) expect((await session.check(refund(1))).reason).toBe("ENGINE_ERROR");
  server.close().closeAllConnections();
  expect(await session.check(refund(1))).toMatchObject({
    verdict: "deny",
    message: containing("No ahc server answered"),
  });
  await expect(session.record("a")).rejects.toMatchObject({ code: "unreachable" });
});

test("bad options are refused by name", () => {
  vi.stubEnv("AHC_AGENT_TOKEN", "");
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(() => connect({ url: "localhost:8484" })).toThrow("is like http://");
  expect(() => connect({ url: "https://ahc.invalid" })).toThrow("There is no token");
  expect(() => connect({ tokn: "a" })).toThrow('no option "tokn"');
});
