import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { expect, onTestFinished, test } from "vitest";
import { createServer } from "./server.mjs";
import { connect, fixture, textOf, workplace } from "./support.js";

async function listen(handle) {
  const server = createHttpServer(handle);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { server, flags: ["--url", `http://127.0.0.1:${server.address().port}/mcp`] };
}

/** Like a server that can be restarted: clearing `sessions` forgets them. */
async function streamable() {
  const [calls, methods, sessions] = [[], [], new Map()];
  const listening = await listen(async (request, response) => {
    const body = request.method === "POST" ? JSON.parse(Buffer.concat(await request.toArray())) : undefined;
    const id = request.headers["mcp-session-id"];
    if (id && !sessions.has(id)) return void response.writeHead(404).end();
    methods.push(body?.method);
    const onsessioninitialized = (made) => sessions.set(made, transport);
    const transport =
      sessions.get(id) ?? new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID, onsessioninitialized });
    if (!id) await createServer(calls).connect(transport);
    await transport.handleRequest(request, response, body);
  });
  return { ...listening, calls, methods, sessions };
}

async function withSse() {
  const [calls, sessions] = [[], new Map()];
  const listening = await listen(async (request, response) => {
    const id = new URL(request.url, "http://localhost").searchParams.get("sessionId");
    if (id) return sessions.get(id).handlePostMessage(request, response);
    if (request.method !== "GET") return void response.writeHead(405).end();
    const transport = new SSEServerTransport("/messages/1234567890123456789/a-5e400", response);
    sessions.set(transport.sessionId, transport);
    await createServer(calls).connect(transport);
  });
  return { ...listening, calls, sessions };
}

test("a 404 starts one new session, with the old one's subscriptions and taint", async () => {
  const { flags, calls, methods, sessions } = await streamable();
  const { client, call } = await connect("old", flags);
  await client.subscribeResource({ uri: "note://a" });
  await call("fetch");
  for (let restart = 0; restart < 2; restart++) {
    sessions.clear();
    await Promise.all([call("fetch"), call("fetch"), call("fetch")]);
    expect(sessions.size).toBe(1);
  }
  expect(calls).toEqual(Array(7).fill("fetch"));
  expect(methods.filter((method) => method === "resources/subscribe")).toHaveLength(3);
  expect(textOf(await call("send"))).toContain("TAINT_CONTAINMENT_VIOLATION");
});

test.each(["old", "new"])("a client of the %s revision reaches an HTTP+SSE server", async (revision) => {
  const { flags, calls } = await withSse();
  const { call } = await connect(revision, flags);
  expect(textOf(await call("fetch"))).toContain('"ran":"fetch"');
  expect(textOf(await call("send"))).toContain("TAINT_CONTAINMENT_VIOLATION");
  expect(calls).toEqual(["fetch"]);
});

test.each([streamable, withSse])("a call whose connection breaks fails, and the next one works", async (start) => {
  const { flags, server } = await start();
  const { call } = await connect("old", flags);
  await expect(call("hang", {}, { onprogress: () => server.closeAllConnections() })).rejects.toThrow(
    "connection broke",
  );
  expect(textOf(await call("fetch"))).toContain('"ran":"fetch"');
});

test.each(["old", "new"])("the status of a refusal is named, for a client of the %s revision", async (revision) => {
  const { flags } = await listen((_request, response) => response.writeHead(401).end());
  const errors = [];
  await expect(connect(revision, flags, { onStderr: (text) => errors.push(text) })).rejects.toThrow();
  await expect.poll(() => errors.join("")).toMatch(/cannot connect to the server: .*HTTP 401/);
});

test("settings that the manifest cannot use are refused at the start", () => {
  const place = workplace({ "trust.yaml": "trust: trustd", "context.yaml": "context: {id: 1234567890123456789}" });
  for (const [flags, message] of [
    [["--config", "trust.yaml"], 'no trust level "trustd"'],
    [["--trust", "root"], 'no trust level "root"'],
    [["--config", "context.yaml"], "would be rounded"],
  ]) {
    expect(place.ahc(["proxy", "ahc.yaml", ...flags, ...fixture()])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
  }
});
