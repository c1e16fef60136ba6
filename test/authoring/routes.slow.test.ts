import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { HookJudge } from "../../integrations/hook/judge.js";
import { openState } from "../../runtime/folder.js";
import { serveConsole } from "../console/harness.js";
import { client } from "../serve/support.js";
import { ahc, scratchFolder } from "../support/cli.js";
import { DESK, LOOSER, textOf } from "./support.js";

const LARGE = { tool: "refund", args: { order_id: "A1", amount: 250 } };
const versionOf = async ({ viewer }) => (await viewer("GET /v1/source")).body.version;

test("a save is valid, keeps the file's line ends, and never goes over another's", async () => {
  const asSaved = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
  const served = await serveConsole(asSaved(DESK));
  const { operator, viewer, agent, decide } = served;
  const { text, version } = (await operator("GET /v1/source")).body;
  expect(text).toBe(DESK);
  expect((await agent("GET /v1/source")).status).toBe(403);
  expect((await viewer("PUT /v1/source", { text: LOOSER, version })).status).toBe(403);
  const invalid = await operator("PUT /v1/source", { text: DESK.replace("args.amount", "args.amont"), version });
  expect([invalid.status, textOf(served)]).toEqual([422, asSaved(DESK)]);

  const edits = [LOOSER, `${LOOSER}# another's\n`];
  const saves = await Promise.all(edits.map((text) => operator("PUT /v1/source", { text, version })));
  expect(saves.map(({ status }) => status).sort()).toEqual([200, 409]);
  expect(textOf(served)).toBe(asSaved(edits[saves.findIndex(({ status }) => status === 200)]));
  expect((await decide(LARGE)).verdict).toBe("allow");
});

test("a shadow is counted and not enforced, and is promoted only over the file that it came from", async () => {
  const served = await serveConsole(DESK);
  const { operator, open, decide } = served;
  const { hash } = (await operator("PUT /v1/shadow", { text: LOOSER, version: await versionOf(served) })).body.shadow;
  expect(await (await open()).check(LARGE.tool, LARGE.args)).toMatchObject({
    verdict: "ask",
    shadow: { verdict: "allow" },
  });
  const { disagreements } = (await operator("GET /v1/source")).body.shadow;
  expect(disagreements).toEqual([{ verdict: "ask", shadow: "allow", calls: 1 }]);

  writeFileSync(served.file, `${DESK}# by hand\n`);
  expect((await operator("POST /v1/shadow/promote", { hash })).status).toBe(409);
  writeFileSync(served.file, DESK);
  expect((await operator("POST /v1/shadow/promote", { hash: "another" })).status).toBe(409);
  expect((await operator("POST /v1/shadow/promote", { hash })).body).toMatchObject({ live: hash, text: LOOSER });
  expect(await decide(LARGE)).not.toHaveProperty("shadow");
  expect(await (await open()).check(LARGE.tool, LARGE.args)).not.toHaveProperty("shadow");
});

test("a shadow outlives a restart, and so does its end", async () => {
  const served = await serveConsole(DESK);
  const edit = { text: LOOSER, version: await versionOf(served) };
  const { hash } = (await served.operator("PUT /v1/shadow", edit)).body.shadow;
  await served.close();
  const second = await served.startAgain();
  expect(await second.decide(LARGE)).toMatchObject({ verdict: "ask", shadow: { verdict: "allow" } });
  expect((await second.operator("POST /v1/shadow/promote", { hash })).body).toMatchObject({ live: hash, text: LOOSER });
  await second.close();
  expect(await (await served.startAgain()).decide(LARGE)).not.toHaveProperty("shadow");
});

test("linking names the entry that matched, of several with one profile", async () => {
  const entry = "  - {when: 'tainted', profile: triage}\n  - {profile: everything}";
  const { viewer } = await serveConsole(DESK.replace("  - {profile: everything}", entry));
  const link = async (situation) => (await viewer("POST /v1/draft/linking", situation)).body;
  expect(await link({ context: { workflow: "triage" }, taint: ["tickets"] })).toMatchObject({
    profile: "triage",
    entry: 0,
  });
  expect(await link({ taint: ["tickets"] })).toMatchObject({ profile: "triage", entry: 1 });
  expect(await link({})).toMatchObject({ profile: "everything", entry: 2 });
});

test("a draft is compiled again once a file that it includes has changed", async () => {
  const served = await serveConsole(`include: [./base.yaml]\n${DESK}`, { files: { "base.yaml": "let: {limit: 3}\n" } });
  const check = async () => (await served.viewer("POST /v1/draft/check", {})).body;
  expect((await check()).hash).toBeDefined();
  writeFileSync(join(served.folder, "base.yaml"), "lett: 1\n");
  expect((await check()).hash).toBeUndefined();
});

test("with editing off nothing changes, and edited text reads no file that the manifest does not", async () => {
  const files = {
    "base.yaml": "let: {limit: 3}\n",
    "private.yaml": "actions: {hidden_word: {action_class: read_only}}\nhidden_word: 1\n",
  };
  const served = await serveConsole(`include: [./base.yaml]\n${DESK}`, { editing: false, files });
  const { operator, viewer, folder } = served;
  const edit = { text: LOOSER, version: await versionOf(served) };
  for (const [line, body] of [
    ["PUT /v1/source", edit],
    ["PUT /v1/shadow", edit],
    ["DELETE /v1/shadow"],
    ["POST /v1/programs"],
  ]) {
    expect((await operator(line, body)).body.error.message).toBe("Editing is off. Start the server with --edit.");
  }

  expect((await viewer("POST /v1/draft/check", { text: `include: [./base.yaml]\n${LOOSER}` })).body.hash).toBeDefined();
  for (const include of ["./private.yaml", `[${join(folder, "private.yaml")}]`, "[./base.yaml/../private.yaml]"]) {
    const text = `include: ${include}\n${DESK}  - {id: x, actions: [`;
    const whole = { text: `${text}refund], verdict: ask}` };
    for (const send of [viewer, operator]) {
      const answers = await Promise.all([
        ...["check", "outline", "diff", "flips", "coverage", "scenarios"].map((job) =>
          send(`POST /v1/draft/${job}`, whole),
        ),
        send("POST /v1/draft/complete", { text: `${text}]}`, offset: text.length }),
      ]);
      expect(answers[0].body.diagnostics[0].message).toMatch(/^edited text can include only packs/);
      expect(JSON.stringify(answers)).not.toContain("hidden_word");
    }
  }
});

test("where agents read the file themselves, a shadow would see nothing and is refused", async () => {
  const served = await serveConsole(DESK, { decides: false });
  expect((await served.operator("PUT /v1/shadow", { text: LOOSER, version: await versionOf(served) })).status).toBe(
    409,
  );
});

test("beside a hook, the simulator denies what self-protection would", async () => {
  const text = `version: "2.0"
manifest: {name: hooked}
include: [self-protection]
actions: {Write: {action_class: reversible_internal, output: neutral}}
`;
  const { viewer } = await serveConsole(text, { decides: false });
  const steps = ["notes.txt", "ahc.yaml"].map((file_path) => ({ tool: "Write", args: { file_path } }));
  const { body } = await viewer("POST /v1/draft/simulate", { episode: JSON.stringify({ steps }) });
  expect(body.steps.map(({ decision }) => decision.rule)).toEqual([null, "hook-self-protection"]);
  expect(body.explanation.gates.find(({ gate }) => gate === "rules").findings).toHaveLength(1);
});

const AGENT_TOOLS = `version: "2.0"
manifest: {name: hooked}
observability: {record: calls}
actions:
  Write: {action_class: reversible_internal, params: {file_path: path!}, output: neutral}
  Bash: {action_class: reversible_internal, params: {command: shell!}, output: neutral}
  mcp__box__run: {action_class: reversible_internal, output: neutral}
rules:
  - {id: no-deploy, actions: [Bash], when: 'args.command.commands.exists(c, c.name == "make")', verdict: deny}
`;

test("beside a hook, the simulator and the review give the hook's verdicts", async () => {
  const { viewer, folder } = await serveConsole(AGENT_TOOLS, { decides: false });
  symlinkSync(join(folder, "ahc.yaml"), join(folder, "link.txt"));
  const steps = [
    ...["notes.txt", "ahc.yaml", "link.txt"].map((file_path) => ({ tool: "Write", args: { file_path } })),
    ...["ls", "make deploy"].map((command) => ({ tool: "mcp__box__run", args: { command } })),
  ];
  const { body } = await viewer("POST /v1/draft/simulate", { episode: JSON.stringify({ steps }), step: 2 });
  expect(body.steps.map(({ tool }) => tool)).toEqual(steps.map(({ tool }) => tool));
  const rules = [null, "hook-self-protection", "hook-self-protection", null, "no-deploy"];
  expect(body.steps.map(({ decision }) => decision.rule)).toEqual(rules);
  const [finding] = body.explanation.gates.find(({ gate }) => gate === "rules").findings;
  expect(finding.source[0].file).toBe("packs/self-protection.yaml");

  const location = { folder: join(folder, "state") };
  const judge = new HookJudge(location, await openState(location));
  onTestFinished(() => judge.facilities.store.close());
  vi.stubEnv("XDG_STATE_HOME", scratchFolder());
  onTestFinished(() => void vi.unstubAllEnvs());
  const invocation = { env: { HOME: scratchFolder() }, cwd: folder, manifest: join(folder, "ahc.yaml") };
  const verdicts = [];
  for (const [index, call] of steps.entries()) {
    const event = { kind: "call", session: "s", id: `call-${index}`, cwd: folder, calls: [call] };
    verdicts.push((await judge.answer(event, "claude-code", invocation)).verdict);
  }
  expect(verdicts).toEqual(body.steps.map(({ decision }) => decision.verdict));

  const review = await viewer("POST /v1/draft/flips", { text: AGENT_TOOLS.replace('"make"', '"ls"') });
  expect(review.body).toMatchObject({ calls: 7, unlike: 0, flipped: 2 });
  expect(review.body.flips.map(({ args }) => args.command)).toEqual(["ls", "make deploy"]);

  writeFileSync(join(folder, "ahc.yaml"), `${AGENT_TOOLS}include: [self-protection]\n`);
  const replay = (...words) =>
    JSON.parse(ahc([...words, "--history", "--state", location.folder, "--json"], { cwd: folder }).stdout);
  expect(replay("diff", "ahc.yaml", "ahc.yaml")).toMatchObject({ calls: 7, unlike: 0 });
  expect(replay("explain", "ahc.yaml", "--session", "s").decision.rule).toBe("hook-self-protection");
});

test("scenarios get self-protection's facts, as they do in ahc test", async () => {
  const { viewer, folder } = await serveConsole(`${AGENT_TOOLS}include: [self-protection]\n`);
  const scenario = { tool: "Write", args: { file_path: join(folder, "ahc.yaml") }, expect: "deny" };
  const { body } = await viewer("POST /v1/draft/scenarios", { scenarios: JSON.stringify({ scenarios: [scenario] }) });
  expect(body.cases).toMatchObject([{ passed: true }]);
});

test("of all routes, a viewer may only read and try, and an approver only answer", async () => {
  const { url, operator, viewer } = await serveConsole(DESK);
  const { credential } = (await operator("POST /v1/approvers", { name: "ana", roles: ["lead"] })).body;
  const { paths } = (await operator("GET /openapi.json")).body;
  const lines = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path.replace("{id}", "x")}`),
  );
  // Access is checked first, so an unknown field stops each request that is let in.
  const admitted = async (send) => {
    const statuses = await Promise.all(lines.map(async (line) => (await send(`${line}?unknown=1`)).status));
    return lines.filter((line, index) => statuses[index] === 400 && !/sign-in$|health|openapi/.test(line));
  };
  expect((await admitted(viewer)).filter((line) => !/^GET|^POST \/v1\/draft\//.test(line))).toEqual([
    "POST /v1/programs/x/replay",
  ]);
  expect((await admitted(client(url, credential))).toSorted()).toEqual([
    ...["approvals", "approvals/x", "events", "me", "programs", "programs/x"].map((path) => `GET /v1/${path}`),
    ...["approvals/x/approve", "approvals/x/reject", "programs/x/replay", "programs/x/review"].map(
      (path) => `POST /v1/${path}`,
    ),
  ]);
});
