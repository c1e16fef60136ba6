import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createMcpHandler, WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test } from "vitest";
import { createServer } from "./server.mjs";
import { connect, textOf } from "./support.js";

async function handlerFor(revision, calls) {
  if (revision === "new") return createMcpHandler(() => createServer(calls), { legacy: "reject" }).fetch;
  const transport = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
  await createServer(calls).connect(transport);
  return (request) => transport.handleRequest(request);
}

/** The fixture over Streamable HTTP on loopback, for those who have its token. */
async function listen(revision) {
  const [calls, requests] = [[], []];
  const handle = await handlerFor(revision, calls);
  const server = createHttpServer(async (incoming, outgoing) => {
    const { method, headers } = incoming;
    requests.push({ method, headers });
    if (headers.authorization !== "Bearer open") return void outgoing.writeHead(401).end();
    const body = method === "POST" ? Buffer.concat(await incoming.toArray()) : undefined;
    const response = await handle(new Request(url, { method, headers, body }));
    outgoing.writeHead(response.status, Object.fromEntries(response.headers)).flushHeaders();
    await pipeline(response.body ? Readable.fromWeb(response.body) : [], outgoing).catch(() => {});
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}/mcp`;
  return { url, calls, requests, server };
}

test.each([
  ["old", "old"],
  ["old", "new"],
  ["new", "old"],
  ["new", "new"],
])("a client of the %s revision and an HTTP server of the %s", async (revision, served) => {
  const { url, calls, requests } = await listen(served);
  const flags = ["--url", url, "--header-env", "Authorization=TOKEN", "--header", "X-Team: blue"];
  const answers = { roots: () => ({ roots: [] }) };
  const { client, call } = await connect(revision, flags, { env: { TOKEN: "Bearer open" }, answers });

  expect((await client.listTools()).tools.map(({ name }) => name)).not.toContain("secret");
  await expect(call("secret")).rejects.toMatchObject({ code: -32602 });
  expect(textOf(await call("question", { request: { method: "roots/list" } }))).toContain('"roots":[]');
  const abort = new AbortController();
  await expect(call("hang", {}, { signal: abort.signal, onprogress: () => abort.abort() })).rejects.toThrow();
  await expect.poll(() => calls).toContain("cancelled");
  await call("fetch");
  expect(textOf(await call("send"))).toContain("TAINT_CONTAINMENT_VIOLATION");
  await client.close();

  expect(calls).toEqual(["question", "question", "hang", "cancelled", "fetch"]);
  expect(new Set(requests.map(({ headers }) => headers["x-team"]))).toEqual(new Set(["blue"]));
  expect(requests.some(({ method }) => method === "DELETE")).toBe(served === "old");
});

test("a notification stream that drops is opened again", async () => {
  const { url, requests, server } = await listen("new");
  const streams = () => requests.filter(({ headers }) => headers["mcp-method"] === "subscriptions/listen").length;
  const { call } = await connect("old", ["--url", url, "--header", "Authorization: Bearer open"]);
  expect(streams()).toBe(1);
  server.closeAllConnections();
  await expect.poll(streams, { timeout: 10_000 }).toBe(2);
  expect((await call("fetch")).isError).toBeUndefined();
});

test("a server that refuses us fails the handshake", async () => {
  const { url, calls } = await listen("new");
  await expect(connect("old", ["--url", url])).rejects.toThrow();
  expect(calls).toEqual([]);
});
