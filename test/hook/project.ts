import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { projectPath, scratchFolder } from "../support/cli.js";
import { parseLines } from "../support/shared.js";

export const BIN = projectPath("dist/ahc.cjs");
export const CODING = 'version: "2.0"\nmanifest: {name: project}\ninclude: [coding]\n';
export const ANYTHING = `version: "2.0"
manifest: {name: open}
actions:
  any: {tools: ["*"], action_class: read_only}
`;

const inProject = (path) => `"\${CLAUDE_PROJECT_DIR:-.}/${path}"`;
/** The command that 0.1.0 wrote. */
export const EARLIER = `node ${inProject("node_modules/ahc-policy/dist/ahc.cjs")} hook ${inProject("ahc.yaml")} --state ${inProject(".ahc")} || exit 2`;

/** A project with a home folder of its own. Commands in events are only ever judged. */
export function project(files) {
  const root = realpathSync(
    scratchFolder(Object.fromEntries(Object.entries(files).map(([name, text]) => [`work/${name}`, text]))),
  );
  const [cwd, home] = [join(root, "work"), join(root, "home")];
  mkdirSync(home);
  const state = join(cwd, ".ahc");
  const env = { PATH: process.env.PATH, HOME: home, USERPROFILE: home };
  const words = [BIN, "hook", join(cwd, "ahc.yaml"), "--state", state];
  const run = (args, input = "") => spawnSync(process.execPath, args, { input, env, cwd, encoding: "utf8" });
  const event = (fields) => JSON.stringify({ session_id: "s", cwd, ...fields });
  let calls = 0;
  const preToolUse = (tool_name, tool_input, more = {}) =>
    event({ hook_event_name: "PreToolUse", tool_name, tool_input, tool_use_id: `call-${++calls}`, ...more });

  /** `allow` stands for no output. */
  function call(tool, args, more = {}) {
    const { status, stdout, stderr } = run(words, preToolUse(tool, args, more));
    if (status !== 0) throw new Error(`exit ${status}: ${stderr}`);
    const output = stdout === "" ? undefined : JSON.parse(stdout).hookSpecificOutput;
    return { verdict: output?.permissionDecision ?? "allow", reason: output?.permissionDecisionReason, output };
  }

  return {
    cwd,
    home,
    state,
    env,
    words,
    run,
    preToolUse,
    call,
    bash: (command) => call("Bash", { command }),
    send: (hook_event_name, fields = {}) => run(words, event({ hook_event_name, ...fields })),
    ahc: (...args) => run([BIN, ...args]),
    records: () => parseLines(readFileSync(join(state, "audit.jsonl"), "utf8")),
  };
}
