import { once } from "node:events";
import { expect, test } from "vitest";
import { MAX_REQUEST_BYTES } from "../../ir/limits.js";
import { ROUTES } from "../../server/routes.js";
import { AGENT, client, head, POLICY, rawRequest, serve } from "./support.js";

const READ = '{"tool": "read_page"}';

test("every route but three needs a token, and the agent's opens none of the operator's", async () => {
  const { url, agent } = await serve();
  const strangers = [undefined, `${AGENT}x`, AGENT.toUpperCase()].map((token) => client(url, token));
  const [open, barred] = [[], []];
  for (const { method, path, operation } of ROUTES) {
    const line = `${method} ${path.replace("{id}", "x")}`;
    const answers = await Promise.all(strangers.map((send) => send(line)));
    if (answers.some(({ status }) => status !== 401)) open.push(path);
    if ((await agent(line)).status === 403) barred.push(operation);
  }
  expect(open).toEqual(["/v1/sign-in", "/health", "/openapi.json"]);
  expect(barred.join(" ")).toBe(
    "listApprovals approve enroll revoke listSessions stopSession resumeSession stopAll resumeAll pin unpin block unblock blockAll unblockAll listHistory countHistory searchSessions getInventory events getCall getControls getBudgets getRecordedScenario reload listPolicies getKeptPolicy rollBack makeSignInLink",
  );
});

test("web pages of other origins are refused, by their Origin or their Host", async () => {
  const { url, agent } = await serve(POLICY, { allowHosts: ["Policy.test"] });
  for (const origin of ["https://page.test", "null", "http://127.0.0.1:1", url.replace("127.0.0.1", "localhost")]) {
    expect((await agent("POST /v1/decide", READ, { origin })).status).toBe(403);
  }
  expect((await agent("POST /v1/decide", READ, { origin: url })).status).toBe(200);
  const statuses = [];
  for (const host of ["page.test", "localhost.page.test", "127.0.0.1.page.test", "[::1]:80", "policy.test:443"]) {
    const answer = await rawRequest(url, `GET /health HTTP/1.1\r\nhost: ${host}\r\n\r\n`).until(/\}$/);
    statuses.push(answer.split(" ")[1]);
  }
  expect(statuses).toEqual(["403", "403", "403", "200", "200"]);
});

test("a byte-order mark, blank lines and the content type change nothing", async () => {
  const { agent } = await serve();
  for (const headers of [{}, { "content-type": "application/x-www-form-urlencoded" }]) {
    const { body } = await agent("POST /v1/decide", Buffer.from(`\ufeff\r\n${READ}\r\n\r\n`), headers);
    expect(body.verdict).toBe("allow");
  }
});

test("a bad request gets its status and names the cause", async () => {
  const { agent, open } = await serve();
  const { path } = await open();
  for (const [line, sent, status, message] of [
    ["POST /v1/decide", "{", 400, "not valid JSON"],
    ["POST /v1/decide", Buffer.from([0x22, 0xff, 0x22]), 400, "UTF-8"],
    ["POST /v1/decide", "[".repeat(50_000) + "]".repeat(50_000), 400, "100 deep"],
    ["POST /v1/sessions", { trsut: "trusted" }, 400, "trsut"],
    ["POST /v1/sessions", { id: "mine" }, 400, '"id"'],
    ["POST /v1/sessions", { expiresInSeconds: 0 }, 400, "expiresInSeconds"],
    [`POST ${path}/record`, { id: "a", spent: { cost: -1 } }, 400, "spent.cost"],
    [`POST ${path}/hear`, undefined, 400, "prompt"],
    ["GET /v1/sessions/%zz", undefined, 400, "escape"],
    ["GET /v1/sessions/__proto__", undefined, 404, "no session"],
    ["GET /", undefined, 404, "/openapi.json"],
    ["GET /v1/decide", undefined, 405, "POST"],
  ]) {
    expect(await agent(line, sent)).toMatchObject({
      status,
      body: { error: { message: expect.stringContaining(message) } },
    });
  }
});

test("every route refuses a key that it does not know, in its body or its query, and does nothing", async () => {
  const { operator, open } = await serve();
  const session = await open();
  const { approval } = await session.check("refund", { amount: 3 });
  const refused = { status: 400, body: { error: { message: expect.stringContaining("amuont") } } };
  for (const { method, path, body } of ROUTES) {
    const line = `${method} ${path.replace("{id}", path.includes("approvals") ? approval : session.id)}`;
    expect(await operator(`${line}?amuont=1`), line).toMatchObject(refused);
    if (method !== "GET" && !body) expect(await operator(line, { amuont: 1 }), line).toMatchObject(refused);
  }
  expect(await session.check("refund", { amount: 3 })).toMatchObject({ verdict: "ask", approval });
  expect((await operator(`POST /v1/approvals/${approval}/approve`, {})).status).toBe(200);
});

test("a long number is refused where a rule would read it rounded, and is otherwise judged by its digits", async () => {
  const { agent, operator, open } = await serve(`version: "2.0"
manifest: {name: numbers}
actions:
  pay: {action_class: reversible_internal, params: {id: int, amount: {type: float, required: true}}, output: neutral}
rules:
  - {id: large, when: args.amount > 100, verdict: ask}`);
  const pay = (id, amount) => `{"tool": "pay", "args": {"id": ${id}, "amount": ${amount}}}`;
  const session = await open();
  for (const line of ["POST /v1/decide", `POST ${session.path}/check`]) {
    expect((await agent(line, pay("1234567890123456789", 100))).body.verdict).toBe("allow");
    expect((await agent(line, pay(1, "100.000000000000001"))).body.reason).toBe("SCHEMA_TYPE_MISMATCH");
  }
  const check = async (id) => (await session.post("check", pay(id, 101))).body;
  const { body } = await operator(`POST /v1/approvals/${(await check("1234567890123456789")).approval}/approve`);
  expect(body.args.id).toBe("1234567890123456789");
  expect((await check("1234567890123456788")).verdict).toBe("ask");
  expect((await check("1234567890123456789")).verdict).toBe("allow");
});

test("a body past the limit is refused before it has come", async () => {
  const { url, agent } = await serve();
  const tooLong = `content-length: ${MAX_REQUEST_BYTES + 1}`;
  for (const headers of [[tooLong], [tooLong, "expect: 100-continue"]]) {
    expect(await rawRequest(url, head("/v1/decide", ...headers)).until(/\}$/)).toMatch(/^HTTP\/1.1 413/);
  }
  const endless = `${head("/v1/decide", "transfer-encoding: chunked")}2000000\r\n${" ".repeat(MAX_REQUEST_BYTES + 1)}`;
  expect(await rawRequest(url, endless).until(/\}$/)).toMatch(/^HTTP\/1.1 413/);
  expect((await agent("POST /v1/decide", READ.padEnd(MAX_REQUEST_BYTES + 1))).status).toBe(413);
  expect((await agent("POST /v1/decide", READ.padEnd(MAX_REQUEST_BYTES))).body.verdict).toBe("allow");
});

test("a client that sends all before it reads still learns why it was refused", async () => {
  const { url } = await serve();
  const length = MAX_REQUEST_BYTES + 1;
  const { socket, until } = rawRequest(url, head("/v1/decide", `content-length: ${length}`, "connection: close"));
  await until(/too_large/);
  const closed = once(socket, "close");
  expect(await new Promise((resolve) => socket.write(" ".repeat(length), resolve))).toBeFalsy();
  expect(await closed).toEqual([false]);
});

test("slow and broken clients are told why and dropped, while others are served", async () => {
  const { url, decide } = await serve(POLICY, { patienceSeconds: 1 });
  const starts = ["", "POST /v1/de", `${head("/v1/decide", "content-length: 9")}{`, "hello\r\n\r\n"];
  const clients = [...starts, head("/v1/decide", `x: ${"y".repeat(20_000)}`)].map((text) => rawRequest(url, text));
  const closed = Promise.all(clients.map(({ socket }) => once(socket, "close")));
  expect((await decide(READ)).verdict).toBe("allow");
  await closed;
  expect(clients.map(({ text }) => JSON.parse(text.split("\r\n\r\n")[1]).error.code)).toEqual([
    "timeout",
    "timeout",
    "timeout",
    "bad_request",
    "headers_too_large",
  ]);
});
