import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect, fixture, MANIFEST, textOf, workplace } from "./support.js";

const approvalIn = (result) => /`ahc (approvals approve .*)`/.exec(textOf(result))[1].split(" ");

test.each([
  ["a resource", (client) => client.readResource({ uri: "note://a" })],
  ["a resource's error", (client) => expect(client.readResource({ uri: "note://b" })).rejects.toThrow("no such note")],
  ["a prompt", (client) => client.getPrompt({ name: "a" })],
  ["a tool's error", (client) => expect(client.callTool({ name: "fail" })).rejects.toThrow("eve")],
])("%s taints", async (_what, read) => {
  const { client, call } = await connect("old", fixture());
  await client.listResources();
  expect((await call("send")).isError).toBeUndefined();
  await read(client);
  expect(textOf(await call("send"))).toContain("TAINT_CONTAINMENT_VIOLATION");
});

test("a client that cannot be asked gets a pending approval, which passes once", async () => {
  const { call, reached, place } = await connect("old", fixture());
  expect(place.ahc([...approvalIn(await call("pay", { amount: 200 })), "--note", "Only once."]).status).toBe(0);
  expect((await call("pay", { amount: 201 })).isError).toBe(true);
  const { isError, content } = await call("pay", { amount: 200 });
  expect([isError, content.at(-1).text]).toEqual([undefined, "The approver's note: Only once."]);
  expect((await call("pay", { amount: 200 })).isError).toBe(true);
  expect(await reached()).toEqual(["pay"]);
});

test("named approvers are needed besides the user", async () => {
  const answers = { elicitation: () => ({ action: "accept", content: {} }) };
  const { call, reached, place } = await connect("new", ["--state", "state", ...fixture()], { answers });
  const approve = approvalIn(await call("pay", { amount: 2000 }));
  expect(place.ahc(approve).status).not.toBe(0);
  const { stdout } = place.ahc(["approvals", "enroll", "ana", "--role", "finance", "--state", "state"]);
  expect(place.ahc(approve, { env: { ...place.env, AHC_APPROVER_CREDENTIAL: stdout } }).status).toBe(0);
  await call("pay", { amount: 2000 });
  expect(await reached()).toEqual(["pay"]);
});

test("a rule that names the user is put to the user, once if it remembers", async () => {
  let questions = 0;
  const answers = { elicitation: () => ++questions && { action: "accept", content: {} } };
  const { call, reached } = await connect("new", fixture(), { answers });
  await call("pay", { amount: 77 });
  await call("pay", { amount: 77 });
  expect([questions, await reached()]).toEqual([1, ["pay", "pay"]]);
});

test("a requestState is good once, unaltered, and for its own call", async () => {
  const { client, reached } = await connect("new", fixture(), { answers: { elicitation: () => ({}) } });
  const pay = (amount, more = {}) =>
    client.callTool({ name: "pay", arguments: { amount }, ...more }, { allowInputRequired: true });
  const first = await pay(200);
  const inputResponses = { [Object.keys(first.inputRequests)[0]]: { action: "accept", content: {} } };
  const refused = (attempt) => expect(attempt).rejects.toMatchObject({ code: -32602 });

  expect((await pay(200, { inputResponses })).resultType).toBe("input_required");
  await refused(pay(200, { inputResponses, requestState: `${first.requestState}A` }));
  await refused(pay(900, { inputResponses, requestState: first.requestState }));
  const { requestState } = await pay(200, { requestState: first.requestState });
  await refused(pay(200, { inputResponses, requestState: first.requestState }));
  expect(await reached()).toEqual([]);
  await pay(200, { inputResponses, requestState });
  await refused(pay(200, { inputResponses, requestState }));
  expect(await reached()).toEqual(["pay"]);
});

test("an old server's question is not put behind an approval that the client has left open", async () => {
  const answers = { elicitation: () => ({}), roots: () => ({ roots: [] }) };
  const { client, call } = await connect("new", fixture("old"), { answers });
  const asking = call("later", { request: { method: "roots/list" } });
  await client.callTool({ name: "pay", arguments: { amount: 200 } }, { allowInputRequired: true });
  expect(textOf(await asking)).toContain('"roots":[]');
});

test("proxies share a session and a manifest", async () => {
  const place = workplace({
    "ahc.yaml": MANIFEST.replace("  fetch:", "  web_fetch:").replace("  send:", "  mail_send:"),
  });
  const shared = (prefix) => ["--session", "s", "--state", "state", "--prefix", prefix, ...fixture()];
  const [web, mail] = await Promise.all(["web_", "mail_"].map((prefix) => connect("old", shared(prefix), { place })));
  expect((await web.client.listTools()).tools.map(({ name }) => name)).toEqual(["fetch"]);
  await expect(web.call("send")).rejects.toMatchObject({ code: -32602 });
  expect((await mail.call("send")).isError).toBeUndefined();
  await web.call("fetch");
  await web.client.close();
  expect(textOf(await mail.call("send"))).toContain("TAINT_CONTAINMENT_VIOLATION");

  place.ahc(["sessions", "stop", "s", "--state", "state"]);
  expect(textOf(await mail.call("send"))).toContain("SESSION_STOPPED");
  await expect(mail.client.readResource({ uri: "note://a" })).rejects.toThrow("stopped");
});

test("a crash of the server clears no taint, and a client that leaves does", async () => {
  const place = workplace();
  const crashed = await connect("old", fixture(), { place });
  await crashed.call("fetch");
  const exited = once(crashed.transport.stderr, "end");
  await expect(crashed.call("exit")).rejects.toThrow();
  await exited;

  const again = await connect("old", fixture(), { place });
  expect(textOf(await again.call("send"))).toContain("TAINT_CONTAINMENT_VIOLATION");
  await again.client.close();
  expect((await (await connect("old", fixture(), { place })).call("send")).isError).toBeUndefined();
});

test("vouched values, context and the caller come from a file and from flags", async () => {
  const settings = "\uFEFFvouched: [ana@acme.test]\r\ncontext: {limit: 5}\r\nuser: ana\r\n";
  const place = workplace({ "proxy.yaml": settings });
  const flags = ["--config", "proxy.yaml", "--vouch", "bo@acme.test", "--context", "limit=50", "--trust", "trusted"];
  const { call } = await connect("old", [...flags, ...fixture()], { place });
  await call("fetch");
  const stopped = async (name, args) => (await call(name, args)).isError === true;
  expect(await stopped("mail", { to: "ana@acme.test" })).toBe(false);
  expect(await stopped("mail", { to: "bo@acme.test" })).toBe(false);
  expect(await stopped("mail", { to: "eve@evil.test" })).toBe(true);
  expect([await stopped("pay", { amount: 50 }), await stopped("pay", { amount: 51 })]).toEqual([false, true]);
  expect(place.audit()[0]).toMatchObject({ user: "ana", trust: "trusted" });
});

test("what cannot be recorded is withheld, and calls are denied", async () => {
  const place = workplace();
  const lose = () => rmSync(join(place.state, "store"), { recursive: true });
  const { call } = await connect("old", fixture(), { place, answers: { roots: () => lose() ?? { roots: [] } } });
  await expect(call("question", { request: { method: "roots/list" } })).rejects.toThrow("withheld");
  expect((await call("send")).isError).toBe(true);
});

test("under the coding pack a line of shell in the arguments must pass too, with one approval of each", async () => {
  const place = workplace({ "ahc.yaml": 'version: "2.0"\nmanifest: {name: a}\ninclude: [coding]\n' });
  const { call } = await connect("old", fixture(), { place });
  expect((await call("send", { command: "ls" })).isError).toBeUndefined();
  const publish = () => call("send", { command: "npm publish" });
  for (const rule of ["tool-under-taint", "publish"]) {
    const asked = await publish();
    expect([textOf(asked), place.ahc(approvalIn(asked)).status]).toEqual([expect.stringContaining(rule), 0]);
  }
  expect([(await publish()).isError, (await publish()).isError]).toEqual([undefined, true]);
});

test("a call whose line of shell has waited is decided anew if the session has read something since", async () => {
  const shell = "  Bash: {action_class: read_only, params: {command: str!}, output: neutral}\n";
  const rule = "  - {id: confirm, actions: [Bash], verdict: ask}\n";
  const place = workplace({ "ahc.yaml": MANIFEST.replace("actions:\n", `actions:\n${shell}`) + rule });
  const { call, reached } = await connect("old", fixture(), { place });
  expect(place.ahc(approvalIn(await call("send", { command: "ls" }))).status).toBe(0);
  await call("fetch");
  expect(textOf(await call("send", { command: "ls" }))).toContain("TAINT_CONTAINMENT_VIOLATION");
  expect(await reached()).toEqual(["fetch"]);
});

test("each of a call's lines of shell needs its own approval, once", async () => {
  const shell = "  Bash: {action_class: read_only, params: {command: str!}, output: neutral}\n";
  const rule = "  - {id: confirm, actions: [Bash], verdict: ask}\n";
  const place = workplace({ "ahc.yaml": MANIFEST.replace("actions:\n", `actions:\n${shell}`) + rule });
  const { call, reached } = await connect("old", fixture(), { place });
  const both = () => call("send", { command: "ls", cmd: "pwd" });
  for (const _ of ["ls", "pwd"]) expect(place.ahc(approvalIn(await both())).status).toBe(0);
  expect([(await both()).isError, (await both()).isError]).toEqual([undefined, true]);
  expect(await reached()).toEqual(["send"]);
});

test.each([
  [[], '"ran":"send"'],
  [["fetch"], "TAINT_CONTAINMENT_VIOLATION"],
])("a line of shell in a program's waiting call holds only if nothing is read meanwhile: %j", async (reads, answer) => {
  const manifest = `version: "2.0"
actions:
  Bash: {action_class: external_boundary, params: {command: str!}, output: neutral}
  fetch: {action_class: read_only}
  send: {action_class: read_only, params: {command: str!}, output: neutral}
rules:
  - {id: confirm, actions: [send], verdict: ask}
  - {id: once, actions: [Bash], when: 'count("Bash") >= 1', verdict: deny}
`;
  const place = workplace({ "ahc.yaml": manifest });
  const { call } = await connect("old", ["--code-mode", ...fixture()], { place });
  const send = () => call("run_program", { code: 'return tools.send({ command: "ls" })' });
  expect(place.ahc(approvalIn(await send())).status).toBe(0);
  for (const tool of reads) await call("run_program", { code: `return tools.${tool}({})` });
  expect(textOf(await send())).toMatch(answer);
});
