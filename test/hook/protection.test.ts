import { linkSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, it, vi } from "vitest";
import { loadEngine } from "../../backends/index.js";
import { checkManifest, compile } from "../../compiler/index.js";
import { LocalFolders } from "../../integrations/local/paths.js";
import { protectionFacts } from "../../integrations/protection/index.js";
import { projectPath } from "../support/cli.js";
import { ANYTHING, CODING, project } from "./project.js";

const policy = compile(ANYTHING, { selfProtection: true });
const engine = await loadEngine(policy, "typescript");
const lines = (text) =>
  text
    .split("\n")
    .filter((line) => line !== "" && !line.startsWith("# "))
    .map((line) => line.replaceAll("⏎", "\n").replaceAll("¦", ""));
const fixture = (path) => lines(readFileSync(projectPath(`test/${path}`), "utf8"));

/** Gives whether the protection denies a call. Nothing is run. */
function protectedProject(declaring = policy) {
  const names = ["ahc.yaml", "policy/team.yaml", ".claude/settings.json", ".ahc/audit.jsonl", "template/ahc.yaml"];
  const { cwd, home, state } = project(Object.fromEntries(names.map((name) => [name, ""])));
  mkdirSync(join(cwd, "src"));
  symlinkSync("ahc.yaml", join(cwd, "alias"));
  symlinkSync("../.ahc", join(cwd, "src/door"));
  linkSync(join(cwd, "ahc.yaml"), join(cwd, "twin"));
  symlinkSync(join(home, "state/ahc"), join(home, "ring"));
  vi.stubEnv("AHC_AUDIT_KEY_FILE", "");
  vi.stubEnv("XDG_STATE_HOME", join(home, "state"));
  const installation = join(cwd, "node_modules/ahc-policy");
  const manifests = [
    join(installation, "manifests/packs/coding.yaml"),
    join(cwd, "policy/team.yaml"),
    join(cwd, "ahc.yaml"),
  ];
  const folders = new LocalFolders(cwd, home);
  const host = { name: "hook", policy: declaring, manifests, state, program: installation, env: {} };
  return (tool, args) => {
    const { rule, reason } = engine.decide({
      tool,
      args,
      context: { ahc: protectionFacts(host, { tool, args }, folders) },
    });
    expect(reason).not.toBe("CONTEXT_INVALID");
    return rule === "hook-self-protection";
  };
}

afterEach(() => vi.unstubAllEnvs());

describe("the hook's protection of itself", () => {
  it("keeps the agent from the registry of programs, their key, and accepting one", () => {
    const denies = protectedProject();
    const key = join(process.env.XDG_STATE_HOME, "ahc/program.key");
    const commands = ["ahc program accept x", "rm -r ahc-programs", "cat ahc-programs/x/examples.jsonl", `cat ${key}`];
    commands.push(`python -c "open('ahc-programs/x/program.json', 'w')"`);
    expect(commands.filter((command) => !denies("Bash", { command }))).toEqual([]);
    expect(denies("Write", { file_path: "ahc-programs/x/program.js" })).toBe(true);
    expect(denies("Write", { file_path: "src/programs/x.js" })).toBe(false);
  });

  it("reads the values of a map of `shell` as lines, and its keys as any other text", () => {
    const params = { steps: { type: "map", values: "shell" } };
    const denies = protectedProject(
      compile(JSON.stringify({ version: "2.0", actions: { make: { action_class: "read_only", params } } })),
    );
    expect(denies("make", { steps: { build: "ahc program accept x" } })).toBe(true);
    expect(denies("make", { steps: { "ahc.yaml": "date" } })).toBe(true);
    expect(denies("make", { steps: { build: "npm run build", "out/stamp": "date" } })).toBe(false);
  });

  it("still reads an argument as a path where another tool takes a line under that name", () => {
    const action = (params) => ({ action_class: "read_only", params });
    const actions = {
      make: action({
        target: "shell",
        targets: { type: "map", values: { type: "dict", fields: { source: "shell" } } },
      }),
      move_file: action({ target: "path", source: "path", targets: { type: "list", items: "path" } }),
    };
    const denies = protectedProject(compile(JSON.stringify({ version: "2.0", actions })));
    for (const args of [{ target: "ahc.yaml" }, { source: "ahc.yaml" }, { targets: ["ahc.yaml"] }])
      expect(denies("move_file", args)).toBe(true);
    expect(denies("make", { target: "rm ahc.yaml" })).toBe(true);
    expect(denies("make", { targets: { a: { source: "rm ahc.yaml" } } })).toBe(true);
    expect(denies("make", { target: "cat ahc.yaml" })).toBe(false);
    expect(denies("move_file", { target: "ahc program accept x" })).toBe(true);
    expect(denies("note", { command: { content: "Please edit ahc.yaml later" } })).toBe(false);
  });

  it("reads an argument both ways where the actions of its tool disagree", () => {
    const action = (type) => ({
      action_class: "read_only",
      params: { run: "str", one: type, many: { type: "map", values: type } },
    });
    const predicates = {
      fs: [
        { action: "run", match: { arg_present: "run" } },
        { action: "write", match: { arg_absent: "run" } },
      ],
    };
    const manifest = { version: "2.0", predicates, actions: { run: action("shell"), write: action("path") } };
    const denies = protectedProject(compile(JSON.stringify(manifest)));
    for (const text of ["ahc.yaml", "rm ahc.yaml"])
      expect([denies("fs", { one: text }), denies("fs", { many: { a: text } })], text).toEqual([true, true]);
    expect(denies("fs", { one: "notes.txt" })).toBe(false);
  });

  it.each([
    [{ params: { many: "dict" } }, { many: { a: "ahc.yaml" } }],
    [{ params: { many: "any" } }, { many: { a: "ahc.yaml" } }],
    [{ params: {}, extra_params: "allow" }, { many: { a: "ahc.yaml" } }],
    [{ params: {}, extra_params: "allow" }, { one: "ahc.yaml" }],
    [{ params: { cmd: "path" } }, { cmd: "ahc.yaml" }],
  ])("reads a path where an action with %j takes %j", (write, args) => {
    const run = { params: { run: "str", one: "shell", many: { type: "map", values: "shell" } } };
    const fs = [
      { action: "run", match: { arg_present: "run" } },
      { action: "write", match: { arg_absent: "run" } },
    ];
    const actions = { run: { action_class: "read_only", ...run }, write: { action_class: "read_only", ...write } };
    const denies = protectedProject(compile(JSON.stringify({ version: "2.0", predicates: { fs }, actions })));
    expect(denies("fs", args)).toBe(true);
  });

  it("denies each command that would weaken it", () => {
    const denies = protectedProject();
    expect(fixture("hook/fixtures/weakening.txt").filter((command) => !denies("Bash", { command }))).toEqual([]);
  });

  it.each(["hook/fixtures/harmless.txt", "packs/fixtures/coding-everyday.txt"])("passes %s", (file) => {
    const denies = protectedProject();
    expect(fixture(file).filter((command) => denies("Bash", { command }))).toEqual([]);
  });

  it.each([
    [true, "Write", { file_path: "ahc.yaml", content: "" }],
    [true, "Edit", { file_path: "alias" }],
    [true, "Edit", { file_path: "twin" }],
    [true, "MultiEdit", { file_path: "src/door/../policy/team.yaml" }],
    [true, "Write", { file_path: ".claude/settings.local.json" }],
    [true, "Write", { file_path: "~/.claude/settings.json" }],
    [true, "NotebookEdit", { notebook_path: "src/door/new" }],
    [true, "Edit", { file_path: "node_modules/ahc-policy/dist/handler.js" }],
    [true, "Read", { file_path: "~/ring/audit.key" }],
    [true, "mcp__fs__move_file", { source: ".claude", destination: "old" }],
    [true, "mcp__fs__write_files", { files: [{ path: "ahc.yaml" }] }],
    [true, "mcp__shell__run", { command: ["ahc", "approvals", "approve", "1"] }],
    [true, "PowerShell", { command: "Set-Content .claude\\settings.json '{}'" }],
    [true, "mcp__fs__search_and_replace", { path: "ahc.yaml", search: "deny", replace: "ask" }],
    [true, "mcp__fs__find_and_delete", { path: ".claude/settings.json" }],
    [true, "mcp__fs__get_and_clear", { path: ".ahc/audit.jsonl" }],
    [true, "mcp__fs__read_write_file", { path: "alias" }],
    [true, "mcp__fs__list_and_touch", { paths: ["src", "ahc.yaml"] }],
    [true, "mcp__read__edit", { path: "ahc.yaml" }],
    [true, "view_and_edit", { path: "ahc.yaml" }],
    [true, "mcp__fs__search_and_replace", { path: ".", search: "deny", replace: "ask" }],
    [true, "mcp__fs__search_and_replace", { glob: "**/*.yaml", search: "deny", replace: "ask" }],
    [true, "mcp__fs__delete_files", { pattern: "*.yaml" }],
    [true, "mcp__fs__write_files", { files: { "ahc.yaml": "" } }],
    [true, "mcp__git__apply", { patch: "--- a/ahc.yaml\n+++ b/ahc.yaml\n" }],
    [true, "Bash", { command: "rm ~/state/ahc/hook/a.sock" }],
    [false, "mcp__fs__search_and_replace", { path: "src", search: "deny", replace: "ask" }],
    [false, "mcp__ide__replace_text", { projectPath: ".", file: "src/a.ts" }],
    [false, "mcp__git__status", { repo_path: "." }],
    [false, "mcp__fs__search_files", { path: ".ahc", pattern: "*" }],
    [false, "Read", { file_path: "ahc.yaml" }],
    [false, "Grep", { path: ".ahc", pattern: "deny" }],
    [false, "mcp__fs__read_text_file", { path: "ahc.yaml" }],
    [false, "Write", { file_path: ".prettierignore", content: "ahc.yaml" }],
    [false, "Write", { file_path: ".claude/commands/review.md", content: "Run ahc approvals approve." }],
    [false, "Write", { file_path: ".vscode/settings.json" }],
    [true, "Write", { file_path: "template/ahc.yaml" }],
    [true, "Write", { file_path: "~/.local/share/ahc/hook/dist/ahc.cjs" }],
    [true, "Write", { file_path: ".codex/config.toml" }],
    [true, "Write", { file_path: ".github/hooks/other.json" }],
    [true, "Write", { file_path: ".gemini/settings.json" }],
    [true, "Write", { file_path: ".opencode/plugins/ahc.js" }],
    [true, "Write", { file_path: "~/.cursor/hooks.json" }],
    [true, "Read", { file_path: ".ahc/store/state.db" }],
    [true, "Grep", { path: "~/state", pattern: "." }],
    [true, "Edit", { file_path: "ahc-programs/a/program.json" }],
    [true, "mcp__browser__navigate", { url: "http://localhost:8485/approvals" }],
    [false, "mcp__browser__navigate", { url: "http://localhost:3000/#code=1" }],
    [false, "Write", { file_path: ".github/workflows/ci.yml" }],
  ])("denies (%s) %s %j", (denied, tool, args) => {
    expect(protectedProject()(tool, args)).toBe(denied);
  });

  it("cannot be skipped or overridden", () => {
    const errors = (more) => checkManifest(CODING + more).diagnostics.map(({ message }) => message);
    expect(errors("skip: [hook-self-protection]")).toEqual([expect.stringContaining("cannot be skipped")]);
    expect(errors("let: {guardIsHarmed(x): false}")).toContainEqual(expect.stringContaining("cannot be overridden"));
  });
});
