import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Dict, member } from "../../ir/data.js";
import { sha256 } from "../../runtime/digest.js";
import type { Account, Agent, FoundHook, HookEntry, Progress } from "./agent.js";
import { claudeCode, readClaudeEvent } from "./claude-code.js";
import { optionalText } from "./fields.js";
import { patchCalls } from "./patch.js";
import { renamed, type ToolTable, translate, typed } from "./tools.js";

const TOOLS: ToolTable = {
  apply_patch: ({ command }) => patchCalls(command),
  write_stdin: typed("chars"),
  view_image: renamed("Read", { path: "file_path" }),
  web_search: "WebSearch",
  spawn_agent: renamed("Agent", { message: "prompt" }),
  resume_agent: "Agent",
  send_input: "SendMessage",
  send_message: "SendMessage",
  followup_task: "SendMessage",
  wait_agent: "TaskOutput",
  close_agent: "TaskStop",
  interrupt_agent: "TaskStop",
  list_agents: "TaskList",
  list_agent_models: "TaskList",
  update_plan: "TodoWrite",
  create_goal: "TaskCreate",
  get_goal: "TaskGet",
  update_goal: "TaskUpdate",
  message_user: "AskUserQuestion",
  request_user_input: "AskUserQuestion",
  tool_search: "ToolSearch",
  list_mcp_resources: "ListMcpResourcesTool",
  list_mcp_resource_templates: "ListMcpResourcesTool",
  read_mcp_resource: "ReadMcpResourceTool",
};

const TRUST = "Codex skips a hook until you trust it: start codex here, trust the folder, open /hooks and trust each.";

const userFolder = ({ home, env }: Account): string => env.CODEX_HOME || join(home, ".codex");

function readProgress(transcript: Buffer): Progress {
  if (/"type": ?"\w+_call_output"/.test(transcript.toString())) return "used-tools";
  return transcript.includes('"role":"assistant"') ? "answered" : "new";
}

/** What Codex keeps once the user has trusted a hook: the hash of this JSON, whose keys are in order. */
export function trustOf(
  file: string,
  { event, group, index, matcher, entry }: HookEntry,
): { key: string; hash: string } {
  const event_name = event.replace(/\B[A-Z]/g, "_$&").toLowerCase();
  const { command, statusMessage, timeout = 600, type } = entry;
  const identity = { event_name, hooks: [{ async: false, command, statusMessage, timeout, type }], matcher };
  return { key: `${file}:${event_name}:${group}:${index}`, hash: `sha256:${sha256(JSON.stringify(identity))}` };
}

function isTrusted(states: unknown, file: string, entry: HookEntry): boolean {
  const { key, hash } = trustOf(file, entry);
  const state = member(states, key);
  return member(state, "trusted_hash") === hash && member(state, "enabled") !== false;
}

function findFault({ file, project, entries, read, ...account }: FoundHook): string | undefined {
  const configFile = join(userFolder(account), "config.toml");
  const config = read(configFile);
  // Where there is no Codex, nobody could have trusted the hook.
  if (!config && !account.env.PATH?.split(delimiter).some((folder) => existsSync(join(folder, "codex"))))
    return undefined;
  const off = [configFile, join(project ?? process.cwd(), ".codex", "config.toml")].find((each) =>
    ["hooks", "codex_hooks"].some((name) => member(read(each)?.features, name) === false),
  );
  if (off) return `Hooks are switched off under [features] in ${off}.`;
  const trustsProject = Object.entries((config?.projects ?? {}) as Dict).some(
    ([folder, said]) =>
      join(`${project}`, "/").startsWith(join(folder, "/")) && member(said, "trust_level") === "trusted",
  );
  const trustsHooks = entries.every((each) => isTrusted(member(config?.hooks, "state"), file, each));
  return trustsHooks && (!project || trustsProject) ? undefined : TRUST;
}

export const codex: Agent = {
  title: "Codex",
  canAsk: false,
  recognizes: (event) =>
    "turn_id" in event ||
    event.tool_name === "apply_patch" ||
    /\brollout-[^/]*\.jsonl$/.test(`${event.transcript_path}`),
  readEvent: (event) =>
    readClaudeEvent(event, optionalText(event, "workspace_cwd"), (tool, args) => translate(TOOLS, tool, args)),
  writeStop: claudeCode.writeStop,
  writeNotice: claudeCode.writeNotice,
  readProgress,
  settingsFiles: (folders, account) =>
    [...folders.map((folder) => join(folder, ".codex")), userFolder(account)].flatMap((folder) => [
      join(folder, "hooks.json"),
      join(folder, "config.toml"),
    ]),
  anySettingsFile: /\/\.codex\/(?:hooks\.json|[^/]*config\.toml|\.env)$|^(?:\/private)?\/etc\/codex\//i,
  setup: {
    projectFiles: [{ path: ".codex/hooks.json", reachesDown: true }],
    userFile: (account) => join(userFolder(account), "hooks.json"),
    format: {
      events: ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"],
      entry: (command, timeout) => ({ type: "command", command, timeout }),
      isGrouped: true,
    },
    advice: { always: TRUST },
    probe: (session, cwd, file) => ({
      ...claudeCode.setup.probe(session, cwd, file),
      tool_name: "apply_patch",
      tool_input: { command: `*** Begin Patch\n*** Add File: ${file}\n*** End Patch` },
    }),
    findFault,
  },
};
