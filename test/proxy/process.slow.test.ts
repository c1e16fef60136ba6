import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import { AHC } from "../support/cli.js";
import { connect, fixture, textOf, workplace } from "./support.js";

const clientInfo = { name: "tester", version: "1" };
const OPENING = [
  { id: 0, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } },
  { method: "notifications/initialized" },
];
const lines = (messages) => messages.map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join("");

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test("piped requests are all answered, and only they are on stdout", () => {
  const call = (id, params) => ({ id, method: "tools/call", params });
  const requests = [
    call(1, { name: "send", arguments: JSON.parse('{"__proto__": {"a": 1}}'), task: { ttl: 1 } }),
    call(2, { name: "send", arguments: [] }),
    call(3, { name: ["send"] }),
    { id: 4, method: "vendor/run", params: { name: "secret" } },
    { method: "tools/call", params: { name: "secret" } },
    call(5, { name: "send", arguments: { text: "x".repeat(17 * 2 ** 20) } }),
    call(6, { name: "calls" }),
  ];
  const batch = JSON.stringify([{ jsonrpc: "2.0", ...call(7, { name: "secret" }) }]);
  const input = `${lines(OPENING)}not JSON\r\n\n${batch}\n${lines(requests)}`;
  const { stdout, status } = workplace().ahc(["proxy", "ahc.yaml", ...fixture()], { input });
  const answers = stdout.trim().split("\n").map(JSON.parse);
  answers.sort((left, right) => left.id - right.id);
  expect(answers.map(({ error }) => error?.code ?? 0)).toEqual([0, 0, -32602, -32602, -32601, 0, 0]);
  expect(answers[0].result.protocolVersion).toBe("2025-06-18");
  expect(textOf(answers[5].result)).toContain("larger than 16 MiB");
  expect(textOf(answers[6].result)).toBe('["send"]');
  expect(status).toBe(0);
});

test("the server has our environment, less our secrets, and ends with the client", async () => {
  // --state wins, so this address is never used.
  const env = { TOKEN: "t", AHC_AUDIT_KEY: "k", AHC_STATE: "redis://:password@redis.invalid" };
  const { client, call, place } = await connect("old", ["--state", "state", ...fixture()], { env });
  const { TOKEN, AHC_AUDIT_KEY, AHC_STATE, pid } = JSON.parse(textOf(await call("environment")));
  expect([TOKEN, AHC_AUDIT_KEY, AHC_STATE, isRunning(pid)]).toEqual(["t", undefined, undefined, true]);
  await client.close();
  expect(isRunning(pid)).toBe(false);
  expect(place.audit(`${place.cwd}/state`).at(-1).event).toBe("end");
});

test("a signal ends even a server that ignores it", async () => {
  const { cwd, env } = workplace();
  const stubborn = "process.on('SIGTERM', () => {}); setTimeout(() => {}, 20000); console.error(process.pid)";
  const proxy = spawn(process.execPath, [AHC, "proxy", "ahc.yaml", "--", process.execPath, "-e", stubborn], {
    cwd,
    env,
  });
  const pid = Number(String(await once(proxy.stderr, "data")));
  expect(isRunning(pid)).toBe(true);
  proxy.kill("SIGTERM");
  await once(proxy, "exit");
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test("the proxy ends with its server", async () => {
  const { call, transport, stderr } = await connect("new", fixture());
  const { pid } = transport;
  await expect(call("exit")).rejects.toThrow();
  await expect.poll(() => isRunning(pid), { timeout: 10_000 }).toBe(false);
  expect(stderr()).toContain("the server has ended");
});

test("a server that ends at a request before the handshake is started again", async () => {
  const strict = `require("readline").createInterface({ input: process.stdin }).once("line", (line) => {
    const { id, method } = JSON.parse(line);
    if (method !== "initialize") process.exit(1);
    const result = { protocolVersion: "2025-06-18", capabilities: {}, serverInfo: { name: "strict", version: "1" } };
    console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
  })`;
  const { client } = await connect("new", ["--", process.execPath, "-e", strict]);
  expect(client.getServerVersion().name).toBe("strict");
});

test.each([
  [[], 2, "name one server"],
  [["--url", "file:///a"], 2, "http or https"],
  [["--context", "limit=many", ...fixture()], 2, "write it as JSON"],
  [["--config", "typo.yaml", ...fixture()], 2, "vouch"],
  [["--state", "ahc.yaml/state", ...fixture()], 2, "ahc.yaml/state"],
  [["--", "./no-such-server"], 1, "cannot start the server"],
  [["--", process.execPath, "-e", "0"], 1, "cannot connect to the server"],
])("%j fails with %i: %s", (args, code, message) => {
  const place = workplace({ "typo.yaml": "vouch: [a]" });
  const { status, stderr } = place.ahc(["proxy", "ahc.yaml", ...args], { input: lines(OPENING) });
  expect([status, stderr]).toEqual([code, expect.stringContaining(message)]);
  expect(stderr).not.toMatch(/^\s+at .*:\d+/m);
});
