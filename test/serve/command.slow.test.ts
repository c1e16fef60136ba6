import { chmodSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { manifest, redisServer, SHOP } from "../runtime/support.js";
import { ahc, scratchFolder } from "../support/cli.js";
import { AGENT, clients, command, environment, head, POLICY, rawRequest, TOKENS } from "./support.js";

const project = (files = {}) => scratchFolder({ "ahc.yaml": manifest(POLICY), ...files });
const THREE = { tool: "refund", args: { amount: 3 } };

test("with nothing set up, it makes private tokens and says where they are", async () => {
  const folder = project();
  const { url, out, errors } = await command(folder, [], {});
  const files = ["agent", "operator", "viewer"].map((role) => join(folder, "ahc", `${role}.token`));
  const tokens = files.map((file) => readFileSync(file, "utf8").trim());
  const { decide, operator } = clients(url, ...tokens);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  expect((await decide(THREE)).verdict).toBe("ask");
  expect((await operator("GET /v1/approvals")).status).toBe(200);
  for (const file of files) expect([statSync(file).mode & 0o777, out.text.includes(file)]).toEqual([0o600, true]);
  for (const token of tokens) expect(out.text + errors.text).not.toContain(token);
});

test("what it cannot start with is named", async () => {
  const folder = project({ "bad.yaml": manifest("actions: 3"), "ahc/agent.token": AGENT });
  chmodSync(join(folder, "ahc/agent.token"), 0o644);
  const taken = new URL((await command(folder)).url).port;
  for (const [flags, env, status, message] of [
    [["ahc.yaml"], { ...TOKENS, AHC_OPERATOR_TOKEN: AGENT }, 2, "must differ"],
    [["ahc.yaml"], { ...TOKENS, AHC_AGENT_TOKEN: "short" }, 2, "AHC_AGENT_TOKEN must be"],
    [["ahc.yaml"], {}, 2, "chmod 600"],
    [["ahc.yaml", "--port", taken], TOKENS, 2, "in use"],
    [["ahc.yaml", "--port", "70000"], TOKENS, 2, "whole number"],
    [["ahc.yaml", "--host", ""], TOKENS, 2, "Give an address"],
    [["ahc.yaml", "--state", "bad.yaml/state"], TOKENS, 2, "bad.yaml"],
    [["ahc.yaml", "ahc.yaml"], TOKENS, 2, "a name of its own"],
    [["bad.yaml"], TOKENS, 1, "bad.yaml:3"],
  ]) {
    const options = { cwd: folder, env: environment(folder, env), timeout: 60_000 };
    const result = ahc(["serve", "--port", "0", ...flags], options);
    expect([result.status, result.stderr]).toEqual([status, expect.stringContaining(message)]);
  }
});

test("several manifests have a token and a folder each, in which `ahc approvals` answers with a note", async () => {
  const folder = project({ "billing.yaml": manifest(POLICY).replace("name: test", "name: Billing EU") });
  const env = { ...TOKENS, AHC_TEST_AGENT_TOKEN: AGENT };
  const { url, agent } = await command(folder, ["billing.yaml", "--state", "state"], env);
  const billing = clients(url, readFileSync(join(folder, "ahc/billing-eu-agent.token"), "utf8").trim());
  const session = await billing.open();
  const { approval } = (await session.post("check", THREE)).body;
  expect((await agent(`GET /v1/approvals/${approval}`)).status).toBe(404);
  const approvals = (...words) =>
    ahc(["approvals", ...words, "--state", "state/billing-eu"], { cwd: folder, env: environment(folder, {}) });
  const waiting = billing.agent(`GET /v1/approvals/${approval}?wait=60`);
  expect(approvals("reject", approval, "--note", "Not today.").stdout).toMatch(
    /rule +billing.yaml:19\n +note +Not today/,
  );
  expect((await waiting).body).toMatchObject({ status: "rejected", note: "Not today." });
  expect(approvals("wait", approval)).toMatchObject({ status: 1, stdout: expect.stringContaining("rejected") });
});

test("SIGHUP reloads, and an invalid manifest leaves the old policy", async () => {
  const folder = project({ "next.yaml": manifest(SHOP) });
  const { child, errors, decide, operator } = await command(folder, ["--backend", "datalog", "--shadow", "next.yaml"]);
  writeFileSync(join(folder, "ahc.yaml"), manifest("actions: 3"));
  child.kill("SIGHUP");
  await errors.until(/old policy stays/);
  const { status, body } = await operator("POST /v1/reload");
  expect([status, body.error.message]).toEqual([422, expect.stringContaining("ahc.yaml:3")]);
  expect(await decide(THREE)).toMatchObject({ verdict: "ask", shadow: { verdict: "allow" } });
  writeFileSync(join(folder, "ahc.yaml"), manifest(SHOP));
  child.kill("SIGHUP");
  await errors.until(/Reloaded/);
  expect((await decide(THREE)).verdict).toBe("allow");
});

test("SIGTERM lets a request finish, and the next server carries on its session", async () => {
  const folder = project();
  const first = await command(folder, ["--state", "state"]);
  const { id, path } = await first.open();
  const call = '{"tool": "read_page"}';
  const slow = rawRequest(first.url, head(`${path}/check`, `content-length: ${call.length}`, "expect: 100-continue"));
  await slow.until(/100 Continue/);
  first.child.kill("SIGTERM");
  await expect.poll(() => fetch(`${first.url}/health`).catch(() => "closed"), { timeout: 5000 }).toBe("closed");
  slow.socket.write(call);
  expect(await slow.until(/\}$/)).toContain('"verdict":"allow"');
  expect(await first.exited).toEqual([0, null]);

  const second = await command(folder, ["--state", "state"]);
  expect((await second.session(id).check("refund", { amount: 1 })).reason).toBe("TAINT_CONTAINMENT_VIOLATION");
  expect(ahc(["audit", "verify", "state/audit.jsonl"], { cwd: folder, env: environment(folder) }).status).toBe(0);
  expect(readFileSync(join(folder, "state/audit.jsonl"), "utf8").trim().split("\n")).toHaveLength(2);
});

test("--audit logs sessions that are kept in memory", async () => {
  const folder = project();
  await (await (await command(folder, ["--audit", "log.jsonl"])).open()).check("read_page");
  expect(JSON.parse(readFileSync(join(folder, "log.jsonl"), "utf8"))).toMatchObject({ tool: "read_page" });
});

describe("on Redis", () => {
  const redis = redisServer();

  test("two servers share sessions, and allow nothing while it is down", async () => {
    const folder = project();
    const [one, other] = await Promise.all([1, 2].map(() => command(folder, ["--redis", redis.url])));
    const session = await one.open();
    expect((await session.check("refund", { amount: 6 })).verdict).toBe("allow");
    expect((await other.session(session.id).check("refund", { amount: 6 })).rule).toBe("cap");
    await redis.stop();
    const answers = await Promise.all([one.agent("GET /health"), session.post("check", THREE), one.decide(THREE)]);
    expect(answers).toMatchObject([{ status: 503 }, { status: 503 }, { verdict: "deny", reason: "ENGINE_ERROR" }]);
    await redis.start();
    await expect.poll(async () => (await one.agent("GET /health")).status, { timeout: 30_000 }).toBe(200);
  });
});
