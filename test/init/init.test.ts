import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, it } from "vitest";
import { compileFile } from "../../compiler/index.js";
import { ahc, projectPath, scratchFolder } from "../support/cli.js";

function folderWith(files = {}) {
  const cwd = scratchFolder(files);
  return { cwd, run: (...args) => ahc(args, { cwd }), read: (name) => readFileSync(join(cwd, name), "utf8") };
}

describe("ahc init", () => {
  it("writes a starter with no warning that points at the schema, and replaces nothing unasked", () => {
    const { cwd, run, read } = folderWith();
    expect(run("init").status).toBe(0);
    expect(run("validate", "ahc.yaml", "--strict")).toMatchObject({ status: 0, stderr: "" });
    expect(existsSync(resolve(cwd, decodeURI(/\$schema=(.*)/.exec(read("ahc.yaml"))[1])))).toBe(true);
    writeFileSync(join(cwd, "ahc.yaml"), "mine");
    expect(run("init")).toMatchObject({ status: 2, stderr: expect.stringContaining("--force") });
    expect(read("ahc.yaml")).toBe("mine");
    expect(run("init", "--force").status).toBe(0);
    expect(read("ahc.yaml")).toContain("actions:");
  });

  it("drafts from the real filesystem server", () => {
    const { cwd, run } = folderWith();
    const server = projectPath("node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");
    expect(run("init", "--from-mcp", "--", process.execPath, server, cwd).status).toBe(0);
    expect(run("validate", "ahc.yaml", "--strict").status).toBe(0);
    const classes = Object.fromEntries(
      compileFile(join(cwd, "ahc.yaml")).actions.map((each) => [each.name, each.class]),
    );
    expect(classes.read_text_file).toBe("read_only");
    for (const name of ["write_file", "edit_file", "move_file"]) expect(classes[name]).toMatch(/irreversible|external/);
  });

  it("takes every page, and gives up on a server that fails", () => {
    const { cwd, run } = folderWith();
    const server = [process.execPath, projectPath("test/init/server.mjs")];
    const failures = [
      [["--", ...server, "circle"], "circle"],
      [["--timeout", "0.3", "--", ...server, "mute"], "--timeout"],
      [["--", join(cwd, "absent")], "absent"],
      [[], "command"],
    ];
    for (const [words, cause] of failures) {
      expect(run("init", "--from-mcp", ...words)).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
    }
    expect(run("init", "--from-mcp", "--", ...server).status).toBe(0);
    expect(compileFile(join(cwd, "ahc.yaml")).actions.map(({ name }) => name)).toEqual([
      "page_first",
      "page_",
      "page_last",
    ]);
  });
});

describe("ahc init --claude-code", () => {
  const SETTINGS = ".claude/settings.json";

  it("keeps what is there, and changes nothing the second time", () => {
    const theirs = { matcher: "Edit", hooks: [{ type: "command", command: "format" }] };
    const settings = { permissions: { allow: ["Bash(ls)"] }, hooks: { PostToolUse: [theirs], Stop: [theirs] } };
    const { run, read } = folderWith({ [SETTINGS]: `\uFEFF${JSON.stringify(settings)}\r\n`, ".gitignore": "dist" });
    expect(run("init", "--claude-code").status).toBe(0);
    expect(run("validate", "ahc.yaml", "--strict")).toMatchObject({ status: 0, stderr: "" });
    const { permissions, hooks } = JSON.parse(read(SETTINGS));
    expect([permissions, hooks.Stop, hooks.PostToolUse[0]]).toEqual([settings.permissions, [theirs], theirs]);
    for (const event of ["UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure"]) {
      expect(hooks[event].at(-1).hooks).toEqual([{ type: "command", command: expect.any(String), onFailure: "block" }]);
    }
    expect(read(".gitignore")).toBe("dist\n.ahc/\n");
    const files = () => [SETTINGS, ".gitignore", "ahc.yaml"].map(read);
    const first = files();
    expect(run("init", "--claude-code").status).toBe(0);
    expect(files()).toEqual(first);
  });

  it.each(["{ broken", "[]", '{"hooks": {"PreToolUse": {}}}', '{"disableAllHooks": true}'])("refuses %s", (text) => {
    const { cwd, run, read } = folderWith({ [SETTINGS]: text });
    expect(run("init", "--claude-code")).toMatchObject({ status: 2, stderr: expect.stringContaining("settings.json") });
    expect([read(SETTINGS), existsSync(join(cwd, "ahc.yaml"))]).toEqual([text, false]);
  });

  it.each([true, false])("writes a command that works from a subfolder (installed in the project: %s)", (installed) => {
    const home = scratchFolder();
    const cwd = join(home, "it's my $project");
    mkdirSync(join(cwd, "node_modules"), { recursive: true });
    if (installed) symlinkSync(projectPath(), join(cwd, "node_modules/ahc-policy"));
    ahc(["init", "--claude-code"], { cwd });
    const { command } = JSON.parse(readFileSync(join(cwd, SETTINGS), "utf8")).hooks.PreToolUse[0].hooks[0];
    expect(command.includes("}/node_modules/ahc-policy/")).toBe(installed);
    const inside = join(cwd, "node_modules");
    const event = {
      hook_event_name: "PreToolUse",
      session_id: "s",
      cwd: inside,
      tool_name: "Bash",
      tool_input: { command: "git push" },
    };
    const env = { PATH: process.env.PATH, HOME: home, CLAUDE_PROJECT_DIR: cwd };
    const { stdout } = spawnSync("sh", ["-c", command], {
      cwd: inside,
      env,
      input: JSON.stringify(event),
      encoding: "utf8",
    });
    expect(JSON.parse(stdout).hookSpecificOutput.permissionDecision).toBe("ask");
    expect(existsSync(join(cwd, ".ahc/audit.jsonl"))).toBe(true);
  });
});
