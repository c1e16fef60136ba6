import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { AGENTS } from "../../integrations/agents/index.js";
import { hookCommand } from "../../integrations/install/command.js";
import { withHook } from "../../integrations/install/settings.js";
import { ahc, projectPath } from "../support/cli.js";
import { CODING, EARLIER, project } from "./project.js";

const SETTINGS = ".claude/settings.json";
const COMMAND = hookCommand("claude-code", {});
const { format } = AGENTS.get("claude-code").setup;

describe("ahc init and ahc doctor", () => {
  it("change nothing if one agent's settings are broken", () => {
    const { ahc: run, cwd } = project({ [SETTINGS]: "{ broken" });
    expect(run("init", "--codex", "--claude-code")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(SETTINGS),
    });
    expect(["ahc.yaml", ".codex"].filter((name) => existsSync(join(cwd, name)))).toEqual([]);
    expect(run("doctor").status).toBe(1);
  });

  it("install six hooks outside the project, and find each way in which one is off", () => {
    const { ahc: run, cwd, home, env, preToolUse } = project({ ".git/HEAD": "", "sub/keep": "", ".gitignore": "dist" });
    expect(run("init", ...[...AGENTS.keys()].map((name) => `--${name}`)).status).toBe(0);
    expect(readFileSync(join(cwd, ".gitignore"), "utf8")).toBe("dist\n.claude/settings.local.json\n");
    expect(run("doctor")).toMatchObject({ status: 0, stdout: expect.stringMatching(/^(?:ok .*\n.*\n){7}$/) });
    expect(existsSync(join(cwd, ".ahc"))).toBe(false);
    expect(run("log", "--json")).toMatchObject({ status: 0, stdout: "" });
    expect(run("approvals", "list")).toMatchObject({ status: 0, stdout: "No call is waiting.\n" });

    const edit = (file, change) => writeFileSync(join(cwd, file), change(readFileSync(join(cwd, file), "utf8")));
    edit(".claude/settings.local.json", (text) => text.replace('"PreToolUse"', '"Stop"'));
    edit(".github/hooks/ahc.json", (text) => text.replaceAll("&& node", "&& true"));
    edit(".opencode/plugins/ahc.js", (text) => text.replace("throw new Error(denial)", "return"));
    mkdirSync(join(home, ".codex"));
    writeFileSync(join(home, ".codex/config.toml"), "");
    const { status, stdout } = ahc(["doctor"], { cwd: join(cwd, "sub"), env });
    expect([status, stdout.match(/^ok/m)]).toEqual([1, null]);
    for (const fault of [
      "every PreToolUse",
      "let the probe",
      "was edited",
      "/hooks",
      "--gemini --user",
      "--cursor --user",
    ]) {
      expect(stdout).toContain(fault);
    }

    rmSync(join(home, ".local/share"), { recursive: true });
    expect(spawnSync("sh", ["-c", COMMAND], { env, input: preToolUse("Bash", {}), encoding: "utf8" })).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^.*run: ahc init --claude-code\n$/),
    });
  });

  it("leave the settings of 0.1.0 working", () => {
    const { ahc: run, cwd, records } = project({ "ahc.yaml": CODING, [SETTINGS]: withHook("", format, EARLIER) });
    mkdirSync(join(cwd, "node_modules"));
    symlinkSync(projectPath(), join(cwd, "node_modules/ahc-policy"));
    expect(run("doctor").status).toBe(0);
    expect(records()).toMatchObject([{ verdict: "deny" }]);
  });
});
