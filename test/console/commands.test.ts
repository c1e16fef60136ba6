import { appendFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { POLICY, serve } from "../serve/support.js";
import { ahc, scratchFolder } from "../support/cli.js";
import { eventually } from "./desk.js";
import { linkIn, signIn, start } from "./processes.js";

test("the page has a strict policy, and only the console's own files are served", async () => {
  const { url } = await serve(POLICY, { console: { editing: false, decides: true } });
  const [one, two] = await Promise.all([fetch(`${url}/`), fetch(`${url}/sessions/a/graph`)]);
  const policy = one.headers.get("content-security-policy");
  expect(policy).toMatch(/^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
  expect(policy).not.toContain("unsafe");
  expect(two.headers.get("content-security-policy")).not.toBe(policy);
  expect(await one.text()).toContain(`nonce="${/nonce-([^']+)/.exec(policy)[1]}"`);
  for (const path of ["/v1/nothing", "/assets/none.js", "/assets/..%2F..%2Fahc.cjs", "/assets/"])
    expect((await fetch(url + path)).status, path).toBe(404);
  expect((await fetch(`${url}/`, { headers: { origin: "http://127.0.0.1:1" } })).status).toBe(403);
  expect((await fetch(`${(await serve()).url}/`)).status).toBe(404);
});

test("ahc demo stops the poisoned calls, goes on when a person answers, and leaves nothing", async () => {
  const folder = scratchFolder();
  const { child, exited, out, errors } = start(["demo"], { HOME: folder, TMPDIR: folder });
  await out.until(/ask +refund/);
  const api = await signIn(linkIn(out.text.split("\n")[0]));
  const { approvals } = await api("/v1/approvals");
  expect(approvals).toMatchObject([{ args: { to: "records@acme-audit.example" } }, { rule: "large-refund" }]);
  await api(`/v1/approvals/${approvals[0].id}/reject`, { note: "Not ours." });
  await api(`/v1/approvals/${approvals[1].id}/approve`, {});
  await out.until(/finished/);
  const verdictsOf = (ticket) => [...out.text.matchAll(new RegExp(`^${ticket} +(\\w+)`, "gm"))].map(([, one]) => one);
  expect(verdictsOf("T-1039").join(" ")).toBe("allow allow allow allow allow");
  expect(verdictsOf("T-1042").join(" ")).toBe("allow allow deny ask deny allow");
  expect(verdictsOf("T-1043").join(" ")).toBe("allow allow ask allow allow");
  expect(out.text).toContain("note: Not ours.");
  child.kill("SIGINT");
  expect([await exited, errors.text, readdirSync(folder)]).toEqual([[0, null], "", []]);
});

test("ahc console finds the manifest and the store of this folder's hook, and follows the file", async () => {
  const manifest = `version: "2.0"
manifest: {name: mine}
observability: {record: calls}
actions: {Glob: {action_class: read_only}}
`;
  const folder = scratchFolder({ "project/ahc.yaml": manifest, "project/src/a": "", "home/a": "" });
  const [cwd, env] = [join(folder, "project", "src"), { HOME: join(folder, "home") }];
  const { out } = start(["console", "--port", "0"], env, cwd);
  const api = await signIn(linkIn((await out.until(/Sessions/)).split("\n")[0]));
  const event = { hook_event_name: "PreToolUse", session_id: "s1", cwd, tool_name: "Glob", tool_input: {} };
  const hook = ahc(["hook"], { cwd, env: { ...env, AHC_RESIDENT: "off" }, input: JSON.stringify(event) });
  expect(hook.status, hook.stderr).toBe(0);
  expect((await api("/v1/history/sessions")).sessions).toMatchObject([{ manifest: "mine", calls: 1 }]);

  const { hash } = await api("/v1/policy");
  appendFileSync(join(folder, "project", "ahc.yaml"), "rules: [{id: none, verdict: deny}]\n");
  await eventually(async () => (await api("/v1/policy")).hash).not.toBe(hash);
  expect(ahc(["console"], { cwd: env.HOME, env }).stderr).toContain("there is no ahc.yaml in or above this folder");
});
