import { join } from "node:path";
import { type Dict, member } from "../../ir/data.js";
import type { Account, Agent, AgentCall, FoundHook, HookEvent, Progress, ToolUse } from "./agent.js";
import { claudeCode, originOf, startOf } from "./claude-code.js";
import { dict, otherEvent, promptOf, text } from "./fields.js";
import { forEach, renamed, shell, type ToolTable, translate } from "./tools.js";

/** The addresses stand in prose. A call with none fails the schema. */
function fetches({ prompt, url }: Dict): AgentCall[] {
  const written = `${prompt}`.match(/\b[a-z][a-z\d+.-]{0,30}:\/\/\S+/gi) ?? [];
  const urls = [...written.map((word) => word.replace(/[.,;:!?)\]>"'`]{1,4}$/, "")), ...(url == null ? [] : [url])];
  const each = [...new Set(urls)].map((address) => ({ url: address }));
  return (each.length > 0 ? each : [{}]).map((args) => ({ tool: "WebFetch", args: { prompt: prompt ?? "", ...args } }));
}

const grep = renamed("Grep", { dir_path: "path", include_pattern: "glob" });
const TOOLS: ToolTable = {
  run_shell_command: shell("dir_path"),
  read_file: "Read",
  read_many_files: forEach("include", renamed("Read", { include: "file_path" })),
  list_directory: renamed("LS", { dir_path: "path" }),
  glob: renamed("Glob", { dir_path: "path" }),
  grep_search: grep,
  search_file_content: grep,
  write_file: "Write",
  replace: "Edit",
  web_fetch: fetches,
  google_web_search: "WebSearch",
  invoke_agent: "Agent",
  activate_skill: "Skill",
  get_internal_docs: "Skill",
  read_background_output: "TaskOutput",
  list_background_processes: "TaskList",
  write_todos: "TodoWrite",
  update_topic: "TodoWrite",
  complete_task: "StructuredOutput",
  ask_user: "AskUserQuestion",
  enter_plan_mode: "EnterPlanMode",
  exit_plan_mode: "ExitPlanMode",
  list_mcp_resources: "ListMcpResourcesTool",
  read_mcp_resource: "ReadMcpResourceTool",
};

function toolUseOf(event: Dict): ToolUse {
  const [tool, args] = [text(event, "tool_name"), dict(event, "tool_input")];
  const mcp = event.mcp_context ? dict(event, "mcp_context") : undefined;
  const calls = mcp
    ? [{ tool: `mcp__${text(mcp, "server_name")}__${text(mcp, "tool_name")}`, args }]
    : translate(TOOLS, tool, args, tool.replace(/^mcp_([^_]+)_/, "mcp__$1__"));
  return { ...originOf(event), calls };
}

function readEvent(event: Dict): HookEvent | null {
  const name = text(event, "hook_event_name");
  switch (name) {
    case "SessionStart":
      return startOf(event, originOf(event));
    case "BeforeAgent":
      return { kind: "prompt", ...originOf(event), text: promptOf(event) };
    case "BeforeTool":
      return { kind: "call", ...toolUseOf(event) };
    case "AfterTool": {
      const { llmContent: output, error } = dict(event, "tool_response");
      const failed =
        event.tool_name === "run_shell_command" && /^(?:Exit Code: [1-9]|Signal: (?!\(none))/m.test(`${output}`);
      return { kind: "result", ...toolUseOf(event), output, error: Boolean(error) || failed };
    }
  }
  return otherEvent(name, event);
}

const readProgress = (transcript: Buffer): Progress =>
  transcript.includes('"functionResponse"') ? "used-tools" : "new";

const userFolder = ({ home, env }: Account): string => join(env.GEMINI_CLI_HOME || home, ".gemini");

const trustFile = (account: Account): string => join(userFolder(account), "trustedFolders.json");

function settingsIn(folders: readonly string[], account: Account): string[] {
  const holders = [...folders.map((folder) => join(folder, ".gemini")), userFolder(account)];
  return holders.map((folder) => join(folder, "settings.json"));
}

function findFault({ project, read, ...account }: FoundHook): string | undefined {
  const off = settingsIn([project ?? process.cwd()], account).find((file) => {
    const config = read(file)?.hooksConfig;
    return member(config, "enabled") === false || [member(config, "disabled")].flat().includes("ahc");
  });
  if (off) return `The hook is switched off under hooksConfig in ${off}.`;
  const isRefused = project && read(trustFile(account))?.[project] === "DO_NOT_TRUST";
  return isRefused ? "Gemini CLI runs no hook of an untrusted folder: trust it with /permissions." : undefined;
}

export const gemini: Agent = {
  title: "Gemini CLI",
  canAsk: false,
  recognizes: (event) => ["BeforeAgent", "BeforeTool", "AfterTool"].includes(event.hook_event_name as string),
  readEvent,
  writeStop: ({ reason }) => ({ decision: "deny", reason }),
  writeNotice: claudeCode.writeNotice,
  readProgress,
  settingsFiles: (folders, account) => [...settingsIn(folders, account), trustFile(account)],
  anySettingsFile:
    /\/\.gemini\/(?:settings\.json|trusted\w+\.json|\.env)$|\/gemini-?cli\/(?:settings|system-defaults)\.json$/i,
  setup: {
    projectFiles: [{ path: ".gemini/settings.json", reachesDown: false }],
    userFile: (account) => join(userFolder(account), "settings.json"),
    format: {
      events: ["SessionStart", "BeforeAgent", "BeforeTool", "AfterTool"],
      entry: (command, seconds) => ({ type: "command", name: "ahc", command, timeout: seconds * 1000 }),
      isGrouped: true,
      allowsComments: true,
    },
    advice: {
      inProject:
        "Gemini CLI runs the hook only if you trust this folder and start in it. --user also covers its sub-folders.",
    },
    probe: (...call) => ({
      ...claudeCode.setup.probe(...call),
      hook_event_name: "BeforeTool",
      tool_name: "write_file",
    }),
    findFault,
  },
};
