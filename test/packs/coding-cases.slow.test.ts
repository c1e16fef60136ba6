import { spawnSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { AHC, scratchFolder } from "../support/cli.js";
import { hasShared, readLines, sharedPath } from "../support/shared.js";

// Commands are only judged, never run.
test.skipIf(!hasShared)("the hook gives each case that 0.1.0 got wrong one of its verdicts", () => {
  const home = realpathSync(
    scratchFolder({
      "Documents/app/ahc.yaml": 'version: "2.0"\ninclude: [coding]\n',
      "Documents/app/packages/web/index.ts": "",
    }),
  );
  const project = join(home, "Documents/app");
  const env = { PATH: process.env.PATH, HOME: home, CLAUDE_PROJECT_DIR: project };
  const cases = readLines(sharedPath("cases/coding.jsonl"));
  const wrong = cases.flatMap(
    ({ command, tool = "Bash", input = { command }, cwd = ".", before = [], want }, index) => {
      const send = (hook_event_name, call, id, more = {}) => {
        const event = { session_id: `s${index}`, cwd: join(project, cwd), hook_event_name, tool_use_id: `c${id}` };
        const text = JSON.stringify({ ...event, tool_name: call.tool, tool_input: call.input, ...more });
        const { status, stdout, stderr } = spawnSync(process.execPath, [AHC, "hook"], {
          input: text,
          env,
          cwd: project,
          encoding: "utf8",
        });
        expect(status, stderr).toBe(0);
        return stdout === "" ? "allow" : JSON.parse(stdout).hookSpecificOutput?.permissionDecision;
      };
      before.forEach((call, id) => {
        send("PreToolUse", call, id);
        send("PostToolUse", call, id, { tool_response: { stdout: "done" } });
      });
      const verdict = send("PreToolUse", { tool, input }, before.length);
      return want.includes(verdict) ? [] : [`${verdict}: ${tool} ${JSON.stringify(input)}`];
    },
  );
  expect(cases.length).toBeGreaterThan(40);
  expect(wrong).toEqual([]);
});
