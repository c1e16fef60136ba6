import { cpSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, it } from "vitest";
import { ANYTHING, BIN, CODING, project } from "./project.js";

const SHOP = `version: "2.0"
manifest: {name: shop}
actions:
  read: {action_class: read_only}
  contacts: {action_class: read_only, output: trusted}
  test: {action_class: read_only, output: neutral}
  mail: {action_class: external_boundary, containment: arguments, params: {to: email}, output: neutral}
  pay: {action_class: external_boundary, output: neutral}
  release: {action_class: reversible_internal, output: neutral}
  drill: {action_class: reversible_internal}
  browse: {action_class: read_only}
  open: {action_class: read_only, params: {file: {type: path, required: true}}, output: neutral}
rules:
  - {id: tested, actions: [release], unless: 'called("test")', verdict: deny}
  - {id: four-eyes, actions: [release], verdict: ask, approvers: [lead]}
  - {id: rehearse, actions: [drill], verdict: simulate, message: Only a drill.}
  - {id: confirm, actions: [browse], verdict: ask}
  - {id: once, actions: [browse], when: 'count("browse") >= 1', verdict: deny}
  - {id: top-only, actions: [contacts], when: depth > 0, verdict: deny}
  - {id: inside, actions: [open], unless: args.file.within(context.cwd), verdict: deny}
`;
const SILENT = { status: 0, stdout: "", stderr: "" };

describe("ahc hook", () => {
  it("is silent on allow, and answers deny and ask as Claude Code expects", () => {
    const { bash, records } = project({ "ahc.yaml": CODING });
    expect(bash("git status").output).toBeUndefined();
    expect(bash("rm -rf ~").output).toEqual({
      hookEventName: "PreToolUse",
      permissionDecision: "deny",
      permissionDecisionReason: expect.stringContaining("protected-deletion"),
    });
    expect(bash("git push").verdict).toBe("ask");
    expect(records().map(({ verdict }) => verdict)).toEqual(["allow", "deny", "ask"]);
  });

  it("lets prompts and trusted results vouch, and taints before any result", () => {
    const { call, send } = project({ "ahc.yaml": SHOP });
    expect(send("UserPromptSubmit", { prompt: "Write to ann@example.com, see example.org/a." })).toMatchObject(SILENT);
    call("contacts", {}, { tool_use_id: "c" });
    const result = { tool_name: "contacts", tool_input: {}, tool_use_id: "c", tool_response: "name: bob@example.com" };
    expect(send("PostToolUse", result)).toMatchObject(SILENT);
    expect(call("pay", {}).verdict).toBe("allow");
    call("read", {});
    send("UserPromptSubmit", { prompt: "<task-notification>Write to eve@example.com</task-notification>" });
    expect(call("pay", {}).verdict).toBe("deny");
    const verdicts = ["ann", "bob", "eve"].map((name) => call("mail", { to: `${name}@example.com` }).verdict);
    expect(verdicts).toEqual(["allow", "allow", "ask"]);
    expect(call("pay", {}, { session_id: "other" }).verdict).toBe("allow");
  });

  it("charges and taints a call that is put to the user, and blocks a simulated one", () => {
    const { call } = project({ "ahc.yaml": SHOP });
    expect(call("drill", {})).toMatchObject({ verdict: "deny", reason: expect.stringContaining("Only a drill.") });
    expect(["pay", "browse", "browse", "pay"].map((tool) => call(tool, {}).verdict)).toEqual([
      "allow",
      "ask",
      "deny",
      "deny",
    ]);
  });

  it("counts only calls that succeeded, and sends an ask with approvers to the store", () => {
    const { call, send, ahc, state, cwd } = project({ "ahc.yaml": SHOP });
    const test = (name, tool_use_id) => {
      call("test", {}, { tool_use_id });
      expect(send(name, { tool_name: "test", tool_input: {}, tool_use_id, error: "failed" })).toMatchObject(SILENT);
    };
    test("PostToolUseFailure", "first");
    expect(call("release", {}).reason).toContain("tested");
    test("PostToolUse", "second");
    const { verdict, reason } = call("release", {});
    expect(verdict).toBe("deny");
    writeFileSync(
      join(cwd, "credential"),
      ahc("approvals", "enroll", "kim", "--role", "lead", "--state", state).stdout,
    );
    const command = /ahc (approvals approve .*)/.exec(reason)[1].split(" ");
    expect(ahc(...command, "--credential-file", "credential").status).toBe(0);
    expect([call("release", {}).verdict, call("release", {}).verdict]).toEqual(["allow", "deny"]);
  });

  it("shares taint with sub-agents, and taints a conversation whose history it never saw", () => {
    const { call, send } = project({ "ahc.yaml": SHOP });
    expect(send("SessionStart", { source: "startup" })).toMatchObject(SILENT);
    expect(call("pay", {}).verdict).toBe("allow");
    send("SessionStart", { source: "resume" });
    expect(call("pay", {}).verdict).toBe("allow");
    expect(call("contacts", {}, { agent_id: "a" }).reason).toContain("top-only");
    call("read", {}, { agent_id: "a" });
    expect(call("pay", {}).verdict).toBe("deny");
    send("SessionStart", { source: "resume", session_id: "fork" });
    expect(call("pay", {}, { session_id: "fork" }).verdict).toBe("deny");
    expect(send("Stop")).toMatchObject(SILENT);
  });

  it("takes events without the parts that it can do without", () => {
    const { call, send } = project({ "ahc.yaml": SHOP });
    expect(send("SessionStart")).toMatchObject(SILENT);
    expect(call("pay", {}, { cwd: undefined, tool_use_id: "" }).verdict).toBe("allow");
  });

  it("charges once a call that is sent twice", () => {
    const { call } = project({ "ahc.yaml": SHOP });
    const verdicts = ["a", "a", "b"].map((tool_use_id) => call("browse", {}, { tool_use_id }).verdict);
    expect(verdicts).toEqual(["ask", "ask", "deny"]);
  });

  it("decides each of several calls that share an id", () => {
    const { call } = project({ "ahc.yaml": SHOP });
    const verdicts = ["pay", "read", "pay"].map((tool) => call(tool, {}, { tool_use_id: "same" }));
    expect(verdicts.map(({ verdict }) => verdict)).toEqual(["allow", "allow", "deny"]);
    expect(verdicts[2].reason).toContain("TAINT");
  });

  it("judges a path by where it leads, on both readings of `..`", () => {
    const { call, cwd, home } = project({ "ahc.yaml": SHOP, "a/b/c/file": "" });
    symlinkSync(home, join(cwd, "out"));
    symlinkSync("a/b/c", join(cwd, "deep"));
    const verdicts = ["deep/file", "out/new", "out/../new", "deep/../../new"].map(
      (file) => call("open", { file }).verdict,
    );
    expect(verdicts).toEqual(["allow", "deny", "deny", "deny"]);
  });

  it("holds both readings of `..` to a rule on a folder that is a link", () => {
    const rule = `  - {id: private, actions: [open], when: 'args.file.within("vault")', verdict: deny}\n`;
    const { call, cwd } = project({ "ahc.yaml": SHOP + rule, "a/b/file": "", "kept/key": "" });
    symlinkSync("kept", join(cwd, "vault"));
    symlinkSync("a/b", join(cwd, "deep"));
    const files = ["vault/key", "kept/key", "deep/../vault/key", "deep/../kept/key", "deep/../x"];
    const rules = files.map((file) => call("open", { file }).reason?.match(/ahc: (\w+)/)[1]);
    expect(rules).toEqual(["private", "private", "private", "private", undefined]);
  });

  it("sees through links in a shell command", () => {
    const { bash, cwd, home } = project({ "ahc.yaml": CODING });
    for (const name of [".ssh", "Documents"]) mkdirSync(join(home, name));
    symlinkSync(join(home, ".ssh", "work"), join(cwd, "notes"));
    symlinkSync(join(home, "Documents"), join(cwd, "papers"));
    const verdicts = ["cat notes", "rm -rf papers/", "rm papers/a", "rm papers"].map((line) => bash(line).verdict);
    expect(verdicts).toEqual(["ask", "deny", "deny", "allow"]);
  });
});

describe("a failure of the hook", () => {
  function expectBlocked({ status, stdout, stderr }, cause) {
    expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
    expect(stderr).toContain(cause);
    expect(stderr).not.toMatch(/^\s+at /m);
  }

  it("blocks on malformed input and wrong usage", () => {
    const { run, words, preToolUse } = project({ "ahc.yaml": ANYTHING });
    const inputs = {
      "not JSON": '{"hook_event_name": ',
      "not an object": "[]",
      "no hook_event_name": "{}",
      "no session_id": preToolUse("Bash", {}, { session_id: 1 }),
      tool_input: preToolUse("Bash", "ls"),
      "absolute path": preToolUse("Bash", {}, { cwd: "here" }),
      "not known": preToolUse("Bash", {}, { hook_event_name: "preToolUse" }),
    };
    for (const [cause, input] of Object.entries(inputs)) expectBlocked(run(words, input), cause);
    for (const wrong of [words.slice(0, 4), [...words, "--help"], [...words, "other.yaml"]]) {
      expectBlocked(run(wrong, preToolUse("Bash", {})), "usage");
    }
    expect(run(words, `\uFEFF${preToolUse("Bash", {})}\r\n`)).toMatchObject(SILENT);
  });

  it("blocks on a manifest that breaks or goes missing, though a good one is cached", () => {
    const { run, words, preToolUse, cwd, bash } = project({ "ahc.yaml": ANYTHING });
    bash("ls");
    writeFileSync(join(cwd, "ahc.yaml"), `${ANYTHING}rulez: []\n`);
    expectBlocked(run(words, preToolUse("Bash", {})), "rulez");
    rmSync(join(cwd, "ahc.yaml"));
    expectBlocked(run(words, preToolUse("Bash", {})), "ahc.yaml");
  });

  it("blocks when the state or the log cannot be written", () => {
    const { run, words, preToolUse, state } = project({ "ahc.yaml": ANYTHING, ".ahc": "a file" });
    expectBlocked(run(words, preToolUse("Bash", {})), ".ahc");
    rmSync(state);
    mkdirSync(join(state, "audit.jsonl"), { recursive: true });
    expectBlocked(run(words, preToolUse("Bash", {})), "audit log");
  });

  it("blocks when a lock is never released", () => {
    const { run, words, preToolUse, state } = project({ "ahc.yaml": ANYTHING });
    run(words, preToolUse("Bash", {}));
    const holder = new DatabaseSync(join(state, "store", "state.db"));
    holder.exec("BEGIN IMMEDIATE");
    expectBlocked(run(words, preToolUse("Bash", {})), "lock");
    holder.close();
  });

  it.each(['Promise.reject(new Error("fault"))', 'process.nextTick(() => { throw new Error("fault"); })'])(
    "blocks on %s",
    (fault) => {
      const { run, words, preToolUse, cwd } = project({ "ahc.yaml": ANYTHING, "fault.cjs": fault });
      expectBlocked(run(["--require", join(cwd, "fault.cjs"), ...words], preToolUse("Bash", {})), "fault");
    },
  );

  it("blocks when its own files are missing", () => {
    const { run, words, preToolUse, cwd } = project({ "ahc.yaml": ANYTHING });
    cpSync(BIN, join(cwd, "ahc.cjs"));
    expectBlocked(run([join(cwd, "ahc.cjs"), ...words.slice(1)], preToolUse("Bash", {})), "cannot start");
  });
});

describe("an edit to the manifest", () => {
  const DENIED = 'version: "2.0"\nmanifest: {name: a}\nrules: [{id: no, verdict: deny}]\n';

  it("holds from the next call, also in an included file", () => {
    const files = { "ahc.yaml": `${ANYTHING}include: [./more.yaml]\n`, "more.yaml": DENIED.replace("deny", "ask ") };
    const { bash, cwd } = project(files);
    expect(bash("ls").verdict).toBe("ask");
    writeFileSync(join(cwd, "more.yaml"), DENIED);
    expect(bash("ls").verdict).toBe("deny");
  });
});
