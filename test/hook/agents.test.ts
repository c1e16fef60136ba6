import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { Handler } from "../../integrations/hook/handler.js";
import { hookCommand } from "../../integrations/install/command.js";
import { defaultHookState } from "../../integrations/local/places.js";
import { openState } from "../../runtime/folder.js";
import { Approvals } from "../../runtime/index.js";
import { locateState } from "../../runtime/location.js";
import { parseLines } from "../support/shared.js";
import { ANYTHING, CODING, EARLIER, project } from "./project.js";

const claude = (tool_name, tool_input) => ({ hook_event_name: "PreToolUse", session_id: "s", tool_name, tool_input });
const SHELL = {
  "claude-code": (command) => claude("Bash", { command }),
  codex: (command) => ({ ...claude("Bash", { command }), turn_id: "t" }),
  gemini: (command) => ({ ...claude("run_shell_command", { command }), hook_event_name: "BeforeTool" }),
  copilot: (command) => ({ sessionId: "s", toolName: "bash", toolArgs: JSON.stringify({ command }) }),
  opencode: (command) => ({ event: "call", session: "s", tool: "bash", args: { command } }),
  cursor: (command) => ({
    hook_event_name: "preToolUse",
    conversation_id: "s",
    cursor_version: "1",
    tool_name: "Shell",
    tool_input: { command },
  }),
};
const bash = SHELL["claude-code"];
const patch = (...lines) => ({
  ...claude("apply_patch", { command: ["*** Begin Patch", ...lines, "*** End Patch"].join("\n") }),
  turn_id: "t",
});
/** The coding pack takes far longer to compile. */
const SMALL = `version: "2.0"
manifest: {name: small}
actions:
  Bash: {action_class: reversible_internal, params: {command: shell!}}
  Write: {action_class: reversible_internal, params: {file_path: path!}, extra_params: allow, containment: none}
  other: {tools: ["*"], action_class: read_only, containment: none}
rules:
  - {id: wipe, actions: [Bash], verdict: deny, when: 'args.command.commands.exists(c, c.name in ["dd", "rm"])'}
  - {id: publish, actions: [Bash], verdict: ask, when: 'args.command.contains("publish")'}
`;
const rule = (id, verdict, when) => `${SMALL}  - {id: ${id}, actions: [Write], verdict: ${verdict}, when: '${when}'}`;

/** The hook in this process. Commands are only ever judged. */
function hooked(files, usersManifest) {
  const { cwd, home } = project({ "sub/keep": "", ...files });
  if (usersManifest) {
    mkdirSync(join(home, ".config/ahc"), { recursive: true });
    writeFileSync(join(home, ".config/ahc/ahc.yaml"), usersManifest);
  }
  vi.stubEnv("XDG_STATE_HOME", join(home, "state"));
  const location = locateState({ state: defaultHookState() }, {});
  const handler = new Handler(location);
  const before = process.cwd();
  onTestFinished(() => handler.close().then(() => vi.unstubAllEnvs()));
  async function send(event, more = {}) {
    const invocation = { cwd, env: { HOME: home }, isUsers: false, observes: false, ...more };
    const outcome = await handler.handle(invocation, Buffer.from(JSON.stringify(event)));
    process.chdir(before);
    return outcome.output ?? `failure: ${outcome.failure}`;
  }
  async function approve(answer) {
    const facilities = await openState({ folder: location.folder });
    for (const id of new Set(answer.match(/(?<=ahc approvals approve )\w+/g)))
      await new Approvals(facilities).approve(id);
    await facilities.store.close();
  }
  return { cwd, send, approve, records: () => parseLines(readFileSync(location.audit, "utf8")) };
}

describe("each agent", () => {
  it.each([
    ["claude-code", "", '"permissionDecision":"deny"', true],
    ["codex", "", '"permissionDecision":"deny"', false],
    ["gemini", "", '{"decision":"deny"', false],
    ["copilot", "", '{"permissionDecision":"deny"', true],
    ["opencode", "{}\n", '{"denial":', false],
    ["cursor", '{"permission":"allow"}\n', '{"permission":"deny"', false],
  ])("%s is answered in its own form", async (name, pass, denial, canAsk) => {
    const { send, approve } = hooked({ "ahc.yaml": SMALL });
    // All but OpenCode are recognised when Claude Code's settings start the hook.
    const run = (command) => send(SHELL[name](command), { agent: name === "opencode" ? name : "claude-code" });
    expect(await run("git status")).toBe(pass);
    expect(await run("rm -rf ~")).toContain(denial);
    const asked = await run("npm publish");
    expect(asked).toContain(canAsk ? '"permissionDecision":"ask"' : denial);
    if (canAsk) return;
    await approve(asked);
    expect(await run("npm publish")).toBe(pass);
    expect(await run("npm publish")).toContain(denial);
  });

  it("needs one approval where several rules ask, and it names every reason", async () => {
    const { send, approve } = hooked({ "ahc.yaml": CODING });
    const call = SHELL.codex("git reset --hard && git push --force");
    const asked = await send(call);
    expect(asked).toMatch(/overwrites or deletes.*changes a remote.*discards work/);
    await approve(asked);
    expect([await send(call), await send(call)]).toEqual(["", expect.stringContaining("deny")]);
  });

  it("has a Monitor's socket judged as a fetch", async () => {
    const { send } = hooked({ "ahc.yaml": CODING });
    await send(bash("cat README.md"));
    const watch = (url) => send(claude("Monitor", { description: "Events", ws: { url } }));
    expect(await watch("ws://localhost:3000/events")).toBe("");
    expect(await watch("wss://acme.test/a?b=c")).toContain("fetch-under-taint");
  });

  it("has a patch judged file by file, and passed once all its asks are approved", async () => {
    const { send, approve } = hooked({ "ahc.yaml": rule("sql", "ask", 'args.file_path.glob("**/*.sql")') });
    expect(await send(patch("*** Add File: a.txt", "+a"))).toBe("");
    for (const header of ["*** Delete File: ahc.yaml", "*** Update File: b\n*** Move to: .codex/hooks.json"]) {
      expect(await send(patch("*** Add File: a.txt", "+a", header))).toContain("hook-self-protection");
    }
    const two = patch("*** Add File: a.sql", "+a", "*** Add File: b.sql", "+b");
    await approve(await send(two));
    expect([await send(two), await send(two)]).toEqual(["", expect.stringContaining("deny")]);
  });

  it("has a line of shell in an MCP tool's argument judged as one", async () => {
    const { send } = hooked({ "ahc.yaml": ANYTHING }, SMALL);
    expect(await send(claude("mcp__terminal__run", { command: 7 }))).toBe("");
    expect(await send(claude("mcp__terminal__run", { command: "dd", args: ["of=/dev/sda"] }))).toContain('"deny"');
  });

  it.each([
    [{ command: "ls", cmd: "pwd" }, undefined],
    [{ command: "git", args: "status" }, undefined],
    [{ command: "sh", args: ["-c", "ls"] }, undefined],
    [{ command: "ls", cmd: "npm publish" }, "publish"],
    [{ command: ["ls"], commandLine: "npm publish" }, "publish"],
    [{ cmd: "npm publish", args: ["--dry-run"] }, "publish"],
    [{ command: "npm", args: "publish" }, "publish"],
    [{ command: "npm", args: ["publish", "--otp", 123456] }, "publish"],
  ])("has each line judged that an MCP tool may make of %j", async (args, rule) => {
    const { send } = hooked({ "ahc.yaml": CODING });
    expect((await send(claude("mcp__terminal__run", args))).match(/ahc: ([\w-]+)/)?.[1]).toBe(rule);
  });
});

describe("a session's manifest", () => {
  it("is found upwards, and neither it nor the project moves with a cd", async () => {
    const locked = rule("locked", "deny", 'args.file_path.within("locked")');
    const { send, cwd } = hooked({ "ahc.yaml": locked, "clone/ahc.yaml": ANYTHING });
    const write = (folder) =>
      send({ ...claude("Write", { file_path: "../locked/a", content: "" }), cwd: join(cwd, folder) });
    expect([await write("sub"), await write("clone")]).toEqual(Array(2).fill(expect.stringContaining("ahc: locked")));
  });

  it("does not free a session that starts in a clone of the guarded project around it", async () => {
    const { send, cwd } = hooked({
      "app/ahc.yaml": SMALL,
      "app/.codex/hooks.json": JSON.stringify(hookCommand("codex", {})),
      "app/clone/ahc.yaml": ANYTHING,
      "samples/ahc.yaml": SMALL,
      "samples/open/ahc.yaml": ANYTHING,
    });
    const wipe = (folder) => send({ ...bash("rm notes"), session_id: folder, cwd: join(cwd, folder) });
    expect([await wipe("app/clone"), await wipe("samples/open")]).toEqual([expect.stringContaining('"deny"'), ""]);
  });

  it("is the main checkout's in a worktree that has none", async () => {
    const { send, cwd } = hooked({ "main/ahc.yaml": SMALL, "tree/.git": "gitdir: ../main/.git/worktrees/tree\n" });
    expect(await send({ ...bash("rm notes"), cwd: join(cwd, "tree") })).toContain('"deny"');
  });

  it("applies beside the user's own, with one approval for both", async () => {
    expect(await hooked({ "ahc.yaml": ANYTHING }, SMALL).send(bash("rm notes"))).toContain('"deny"');
    expect(await hooked({}, SMALL).send(bash("rm notes"))).toContain('"deny"');
    const { send, approve } = hooked({ "ahc.yaml": SMALL }, SMALL);
    const push = SHELL.codex("npm publish");
    const asked = await send(push);
    expect(asked.match(/approvals approve/g)).toHaveLength(1);
    await approve(asked);
    expect([await send(push), await send(push)]).toEqual(["", expect.stringContaining("deny")]);
  });

  it.each([hookCommand("claude-code", {}), EARLIER])(
    "applies to a folder cloned into its project: %#",
    async (command) => {
      const settings = JSON.stringify({ hooks: { PreToolUse: [{ hooks: [{ command }] }] } });
      const { send, cwd } = hooked({
        "ahc.yaml": SMALL,
        ".claude/settings.json": settings,
        "clone/ahc.yaml": ANYTHING,
      });
      expect(await send({ ...bash("rm notes"), cwd: join(cwd, "clone") })).toContain("ahc: wipe");
    },
  );

  it("shares its counters among its own sessions only", async () => {
    const once = `${rule("once", "deny", "counters.writes > 0")}\ncounters: {writes: {actions: [Write], scope: shared}}`;
    const { send, cwd } = hooked({ "a/ahc.yaml": once, "b/ahc.yaml": once });
    const write = (session_id, folder) =>
      send({ ...claude("Write", { file_path: "x", content: "" }), session_id, cwd: join(cwd, folder) });
    expect([await write("1", "a"), await write("2", "b")]).toEqual(["", ""]);
    expect(await write("3", "a")).toContain("ahc: once");
  });

  it("blocks with one line when it is missing", async () => {
    expect(await hooked({}).send(bash("ls"))).toMatch(/^failure: .*run: ahc init --claude-code$/);
    const { send, cwd } = hooked({ "ahc.yaml": ANYTHING, "sub/ahc.yaml": SMALL });
    const list = { ...bash("ls"), cwd: join(cwd, "sub") };
    expect(await send(list, { isUsers: true })).toMatch(/^failure: .*--user$/);
    rmSync(join(cwd, "sub/ahc.yaml"));
    expect(await send(list)).toMatch(/^failure: .*is missing/);
  });
});

it("counts an event once that reaches two hooks", async () => {
  const { send, records } = hooked({ "ahc.yaml": SMALL });
  for (const agent of ["copilot", "claude-code", "copilot"]) await send(SHELL.copilot("ls"), { agent });
  expect(records()).toHaveLength(2);
});

it("under --observe says so, stops nothing and logs what it would", async () => {
  const { send, records } = hooked({ "ahc.yaml": SMALL });
  const start = { hook_event_name: "SessionStart", session_id: "s" };
  expect(await send(start, { observes: true })).toContain("nothing is enforced");
  expect(await send(bash("rm -rf ~"), { observes: true })).toBe("");
  expect(records().map(({ event, verdict }) => `${event} ${verdict}`)).toEqual(["decision deny", "unenforced deny"]);
});
