import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { AHC, projectPath } from "../support/cli.js";
import { answer, RECORD } from "./raw-server.mjs";
import { textOf, workplace } from "./support.js";

const MANIFEST = `
version: "2.0"
manifest: {name: numbers}
actions:
  get:
    action_class: read_only
    tools: [get, fail, latin]
    params: {id: {type: int, min: 1}, rate: float, extra: any, name: str}
    output: neutral
  pay: {action_class: reversible_internal, params: {id: int, amount: {type: float, required: true}}, output: neutral}
  remove: {action_class: reversible_internal, params: {id: int}, output: neutral}
  find: {action_class: read_only, output: trusted}
  fetch: {action_class: read_only}
  close: {action_class: external_boundary, params: {id: int}, containment: arguments, output: neutral}
rules:
  - {id: large, actions: [pay], when: args.amount > 100, verdict: deny}
  - {id: confirm, actions: [remove], verdict: ask}
`;
const [ID, NEIGHBOUR] = ["1234567890123456789", "1234567890123456788"];

async function overHttp(type) {
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") return void response.writeHead(405).end();
    const bytes = answer(Buffer.concat(await request.toArray()).toString());
    if (!bytes) return void response.writeHead(202).end();
    response.writeHead(200, { "content-type": type });
    if (type === "application/json") return void response.end(bytes);
    for (const part of ["event: message\r\ndata: ", bytes.subarray(0, -30), bytes.subarray(-30)]) response.write(part);
    response.end("\r\n\r\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return ["--url", `http://127.0.0.1:${server.address().port}/mcp`];
}

const SERVERS = {
  stdio: () => ["--", process.execPath, projectPath("test/proxy/raw-server.mjs")],
  "HTTP with JSON": () => overHttp("application/json"),
  "HTTP with events": () => overHttp("text/event-stream"),
};

/** A client that writes and reads the text of its messages, as the SDKs would round the numbers themselves. */
async function rawClient(server) {
  const place = workplace({ "ahc.yaml": MANIFEST });
  const child = spawn(process.execPath, [AHC, "proxy", "ahc.yaml", ...server], { cwd: place.cwd, env: place.env });
  const exited = once(child, "exit");
  onTestFinished(async () => void (child.stdin.end() && (await exited)));
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const send = async (method, params, id = "1") => {
    child.stdin.write(`{"jsonrpc":"2.0","id":${id},"method":"${method}","params":${params}}\n`, "latin1");
    return (await lines.next()).value;
  };
  await send(
    "initialize",
    '{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"a","version":"1"}}',
  );
  const call = (name, args = "{}") => send("tools/call", `{"name":"${name}","arguments":${args}}`);
  return { place, send, call, said: async (name, args) => textOf(JSON.parse(await call(name, args)).result) };
}

test.each(Object.keys(SERVERS))("every digit and no mended byte gets through, over %s", async (transport) => {
  const { send, call } = await rawClient(await SERVERS[transport]());
  const args = `{"id":${ID},"rate":0.10000000000000000001,"extra":[{"n":-18446744073709551615},"${ID}","\\" ${ID}"]}`;
  const line = await call("get", args);
  expect(textOf(JSON.parse(line).result)).toContain(`"arguments":${args}`);
  expect(line).toContain(`"structuredContent":${RECORD}`);
  expect(await call("fail")).toContain(`"data":${RECORD}`);
  const list = await send("tools/list", "{}", ID);
  expect(list).toContain('"maximum":9223372036854775807');
  expect(list).toContain(`"id":${ID}`);
  for (const refused of [await call("get", '{"name":"Müller"}'), await call("latin")]) {
    expect(JSON.parse(refused).error.message).toContain("not valid UTF-8");
  }
});

test("a long number is refused only where it would be read rounded, or does not fit", async () => {
  const { said } = await rawClient(SERVERS.stdio());
  expect(await said("pay", `{"id":${ID},"amount":99.50000000000000000}`)).toContain(`"id":${ID}`);
  for (const amount of ["100.000000000000001", "9007199254740993", "1e-400"]) {
    expect(await said("pay", `{"amount":${amount}}`)).toContain("more digits than a rule can read exactly");
  }
  for (const args of [`{"id":-${ID}}`, '{"id":1.00000000000000000001}', `{"id":"${ID}"}`, `{"name":${ID}}`]) {
    expect(await said("get", args)).toContain("The policy stopped this call (SCHEMA_");
  }
});

test("numbers that round alike share no approval and no voucher", async () => {
  const { said, call, place } = await rawClient(SERVERS.stdio());
  const [, approval] = /approvals approve (\w+)/.exec(await said("remove", `{"id":${ID}}`));
  expect(place.ahc(["approvals", "approve", approval, "--state", place.state]).status).toBe(0);
  expect(await said("remove", `{"id":${NEIGHBOUR}}`)).toContain("can approve it");
  expect(await said("remove", `{"id":${ID}}`)).toContain(`"arguments":{"id":${ID}}`);

  await call("find");
  await call("fetch");
  for (const other of [NEIGHBOUR, String(Number(ID))]) {
    expect(await said("close", `{"id":${other}}`)).toContain("UNVOUCHED_ARGUMENT");
  }
  expect(await said("close", `{"id":${ID}}`)).toContain(`"arguments":{"id":${ID}}`);
});
