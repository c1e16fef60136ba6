// Copilot CLI sends its own hooks camelCase events that do not say their name. To the hooks in Claude Code's settings it
// sends Claude Code's names for events and tools, but its own for their arguments.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Dict, isDict, member } from "../../ir/data.js";
import type { Account, Agent, AgentCall, FoundHook, HookEvent, HookStop, ToolUse } from "./agent.js";
import { claudeCode, findSwitchOff, startOf } from "./claude-code.js";
import { decoded, optionalText, otherEvent, promptOf, text } from "./fields.js";
import { patchCalls } from "./patch.js";
import { forEach, renamed, shell, type ToolTable, translate, typed } from "./tools.js";

const view = renamed("Read", { path: "file_path" });
const create = renamed("Write", { path: "file_path", file_text: "content" });
const grep = forEach("paths", renamed("Grep", { paths: "path" }));
const glob = forEach("paths", renamed("Glob", { paths: "path" }));
const replace = renamed("Edit", { path: "file_path", old_str: "old_string", new_str: "new_string" });

/** Three tools go by the name `Edit`: `edit`, `apply_patch`, and `str_replace_editor` with its `command`. */
function edit(given: Dict): AgentCall[] {
  const { command, input, patch, ...args } = given;
  if (input ?? patch) return [...patchCalls(input ?? patch), ...("path" in args ? edit(args) : [])];
  if ("new_str" in args || "old_str" in args) return replace({ new_string: "", ...args });
  return command === "view" ? view(args) : command === "create" ? create(args) : replace(args);
}

const TOOLS: ToolTable = {
  bash: shell(),
  Bash: shell(),
  powershell: "PowerShell",
  write_bash: typed("input"),
  read_bash: "TaskOutput",
  list_bash: "TaskList",
  stop_bash: "TaskStop",
  read_powershell: "TaskOutput",
  list_powershell: "TaskList",
  stop_powershell: "TaskStop",
  view,
  Read: view,
  create,
  Write: create,
  edit,
  Edit: edit,
  str_replace_editor: edit,
  apply_patch: ({ input, patch, command }) => patchCalls(input ?? patch ?? command),
  grep,
  rg: grep,
  Grep: grep,
  glob,
  Glob: glob,
  web_fetch: "WebFetch",
  web_search: "WebSearch",
  task: "Agent",
  read_agent: "TaskOutput",
  list_agents: "TaskList",
  write_agent: "SendMessage",
  skill: "Skill",
  fetch_copilot_cli_documentation: "Skill",
  // Earlier sessions hold what their tools returned.
  session_store_sql: "TaskOutput",
  // It is the session's own list of things to do.
  sql: "TodoWrite",
  update_todo: "TodoWrite",
  report_intent: "TodoWrite",
  task_complete: "StructuredOutput",
  ask_user: "AskUserQuestion",
  exit_plan_mode: "ExitPlanMode",
};
const EVENTS = ["sessionStart", "userPromptSubmitted", "preToolUse", "postToolUse", "postToolUseFailure"];
const READ_ALIKE = /^(?:SessionStart|UserPromptSubmit|PreToolUse|PostToolUse|PostToolUseFailure)$/;

function callsOf(tool: string, sent: unknown): AgentCall[] {
  const given = decoded(sent);
  const args = typeof given === "string" && /^(?:apply_patch|Edit)$/.test(tool) ? { input: given } : given;
  if (!isDict(args)) throw new Error("the tool's arguments are not an object");
  return translate(TOOLS, tool, args, tool.replace(/^(?!mcp__)(github-mcp-server|[^-]+)-/, "mcp__$1__"));
}

function readEvent(event: Dict): HookEvent | null {
  const name = optionalText(event, "hook_event_name");
  if (name && !READ_ALIKE.test(name) && !EVENTS.includes(name)) return otherEvent(name, event);
  const spelled = (camel: string, snake: string): string => (camel in event ? camel : snake);
  const origin = { session: text(event, spelled("sessionId", "session_id")), cwd: optionalText(event, "cwd") };
  const toolField = spelled("toolName", "tool_name");
  if (!(toolField in event || "toolArgs" in event || /tooluse/i.test(name ?? ""))) {
    if ("source" in event || name === "SessionStart") return startOf(event, origin);
    return "prompt" in event && !("transformedPrompt" in event)
      ? { kind: "prompt", ...origin, text: promptOf(event) }
      : null;
  }
  const use: ToolUse = { ...origin, calls: callsOf(text(event, toolField), event[spelled("toolArgs", "tool_input")]) };
  if ("error" in event) return { kind: "result", ...use, output: event.error, error: true };
  const result = event[spelled("toolResult", "tool_result")];
  if (result === undefined && !/^post/i.test(name ?? "")) return { kind: "call", ...use };
  const output = member(result, "textResultForLlm") ?? member(result, "text_result_for_llm");
  const type = member(result, "resultType") ?? member(result, "result_type");
  return { kind: "result", ...use, output, error: type !== "success" || /exit code [1-9]\d*>\s*$/.test(`${output}`) };
}

function recognizes(event: Dict): boolean {
  if ("sessionId" in event) return !("session_id" in event);
  if ("transcript_path" in event || "tool_use_id" in event) return false;
  const { tool_name: tool, tool_input: args } = event;
  const hasOwnNames =
    /^(?:Read|Write|Edit)$/.test(`${tool}`) && isDict(args) && "path" in args && !("file_path" in args);
  return READ_ALIKE.test(`${event.hook_event_name}`) && ("timestamp" in event || "tool_result" in event || hasOwnNames);
}

function writeStop(stop: HookStop, event: Dict): Dict {
  const own = { permissionDecision: stop.verdict, permissionDecisionReason: stop.reason };
  return "hook_event_name" in event ? { ...own, ...claudeCode.writeStop(stop, event) } : own;
}

const userFolder = ({ home, env }: Account): string => env.COPILOT_HOME || join(home, ".copilot");

function settingsFiles(folders: readonly string[], account: Account): string[] {
  const inProject = ["hooks/ahc.json", "copilot/settings.json", "copilot/settings.local.json"];
  return [
    // Much else lies in that folder, which is the agent's to move while it holds none of these.
    ...folders.flatMap((folder) => inProject.map((name) => join(folder, ".github", name))).filter(existsSync),
    ...["hooks/ahc.json", "settings.json", "config.json"].map((name) => join(userFolder(account), name)),
  ];
}

function findFault(hook: FoundHook): string | undefined {
  const { project, read } = hook;
  const off = findSwitchOff(hook, settingsFiles);
  if (off) return off;
  const config = read(join(userFolder(hook), "config.json"));
  if (!project || !config) return undefined;
  const folders = [config.trustedFolders ?? config.trusted_folders ?? []].flat();
  return folders.some((folder) => join(project, "/").startsWith(join(`${folder}`, "/")))
    ? undefined
    : "Copilot CLI runs no hook of an untrusted folder: start copilot here, and trust the folder for future sessions.";
}

export const copilot: Agent = {
  title: "Copilot CLI",
  canAsk: true,
  recognizes,
  readEvent,
  writeStop,
  writeNotice: (message) => ({ type: "progress", message }),
  settingsFiles,
  anySettingsFile:
    /\/\.(?:github|copilot)\/hooks\/[^/]*\.json$|\/\.(?:github\/)?copilot\/(?:settings(?:\.local)?|config)\.json$|copilot\/policy\.d\//i,
  setup: {
    projectFiles: [{ path: ".github/hooks/ahc.json", reachesDown: true }],
    userFile: (account) => join(userFolder(account), "hooks", "ahc.json"),
    format: {
      events: EVENTS,
      entry: (bash, timeoutSec) => ({ type: "command", bash, timeoutSec }),
      isGrouped: false,
      head: { version: 1 },
    },
    advice: { inProject: "Copilot CLI runs the hook only if you trust this folder." },
    probe: (sessionId, cwd, path) => ({ sessionId, cwd, toolName: "create", toolArgs: { path, file_text: "" } }),
    findFault,
  },
};
