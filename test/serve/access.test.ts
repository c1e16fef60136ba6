import { expect, test } from "vitest";
import { ROUTES } from "../../server/routes.js";
import { load, SHOP } from "../runtime/support.js";
import { AGENT, client, clients, POLICY, serve } from "./support.js";

const BILLING = "the-billing-token-012";
const billing = { name: "billing", policies: load(SHOP), load: async () => load(SHOP), maxSessions: 9, log() {} };
const serveTwo = () => serve(POLICY, { others: [{ ...billing, agentToken: BILLING }] });

test("a viewer may read, and nothing else, as /v1/me says", async () => {
  const { viewer } = await serve();
  const { operations } = (await viewer("GET /v1/me")).body;
  for (const { method, path, operation, access } of ROUTES) {
    if (operation === "events") continue;
    const { status } = await viewer(`${method} ${path.replace("{id}", "x")}`);
    // A session's context is not redacted.
    const mayUse = (method === "GET" && operation !== "getContext") || access === "anyone";
    expect([status !== 403, operations.includes(operation)], operation).toEqual([mayUse, mayUse]);
  }
});

test("an agent's token reaches nothing of another manifest", async () => {
  const { url, open, decide } = await serveTwo();
  const other = clients(url, BILLING);
  const session = await open();
  const { approval } = await session.check("refund", { amount: 3 });
  const request = { tool: "refund", args: { amount: 3 } };
  expect([(await decide(request)).verdict, (await other.decide(request)).verdict]).toEqual(["ask", "allow"]);
  const bodies = {
    check: request,
    route: request,
    outcome: { id: "a", success: true },
    record: { id: "a" },
    hear: { prompt: "a" },
    addContext: { context: {} },
    taint: { channel: "a" },
  };
  for (const { method, path, operation } of ROUTES.filter(({ path }) => path.includes("{id}"))) {
    const line = `${method} ${path.replace("{id}", path.includes("approvals") ? approval : session.id)}`;
    for (const query of ["", "?manifest=test"]) {
      expect([403, 404], line).toContain((await other.agent(line + query, bodies[operation])).status);
    }
  }
  expect((await other.agent("GET /metrics")).body).not.toContain('rule="odd"');
  expect((await other.agent("GET /v1/me")).body.manifests).toEqual(["billing"]);
});

test("the operator finds an id in any manifest, names one to list it, and stops them all", async () => {
  const { url, operator, decide } = await serveTwo();
  const other = clients(url, BILLING);
  const session = await other.open();
  expect((await operator(`GET ${session.path}`)).body.id).toBe(session.id);
  expect((await operator("GET /v1/approvals")).body.error.message).toContain("test, billing");
  expect((await operator("GET /v1/sessions?manifest=test")).body.sessions).toEqual([]);
  const verdicts = async () => [
    (await decide({ tool: "read_page" })).verdict,
    (await session.check("read_page")).verdict,
  ];
  await operator("POST /v1/stop");
  expect(await verdicts()).toEqual(["deny", "deny"]);
  await operator("POST /v1/resume?manifest=billing");
  expect(await verdicts()).toEqual(["deny", "allow"]);
  const { credential } = (await operator("POST /v1/approvers?manifest=billing", { name: "ana", roles: ["lead"] })).body;
  const ana = client(url, credential);
  expect((await ana("GET /v1/me")).body).toMatchObject({ role: "approver", name: "ana", manifests: ["billing"] });
  expect((await ana("GET /v1/approvals?manifest=test")).status).toBe(404);
});

test("no two tokens may be the same", async () => {
  await expect(serve(POLICY, { others: [{ ...billing, agentToken: AGENT }] })).rejects.toThrow("must differ");
});

test("a link signs in once, for a while, with no cookie, and the token outlives a restart", async () => {
  let now = Date.UTC(2030, 0, 1);
  const [{ url, server }, restarted] = [
    await serve(POLICY, { clock: () => now }),
    await serve(POLICY, { clock: () => now }),
  ];
  const signIn = (link) =>
    client(url, undefined)("POST /v1/sign-in", { code: link.split("#code=")[1] }, { origin: url });
  const [link, forViewer, late] = [server.signInLink(), server.signInLink("viewer"), server.signInLink()];
  const { body, headers } = await signIn(link);
  expect([body.role, headers.get("set-cookie"), (await signIn(link)).status]).toEqual(["operator", null, 401]);
  const browser = client(restarted.url, body.token);
  expect((await browser("POST /v1/stop")).status).toBe(204);
  expect((await browser("POST /v1/sign-in/links", { role: "operator" })).status).toBe(403);
  const { token } = (await signIn(forViewer)).body;
  expect((await client(url, token)("POST /v1/stop")).status).toBe(403);
  expect((await client(url, token.replace("viewer", "operator"))("POST /v1/stop")).status).toBe(401);
  now += 12 * 3600_000;
  expect([(await signIn(late)).status, (await browser("GET /v1/me")).status]).toEqual([401, 401]);
});

test("a session has its caller's labels, and a sub-agent its parent's too", async () => {
  const { agent, open } = await serve();
  const { body } = await (await open({ labels: { team: "a", run: "1" } })).post("spawn", { labels: { run: "2" } });
  expect(body.labels).toEqual({ team: "a", run: "2" });
  for (const labels of [{ team: 1 }, { "a b": "c" }, { team: "x".repeat(257) }, []]) {
    expect((await agent("POST /v1/sessions", { labels })).status).toBe(400);
  }
});
