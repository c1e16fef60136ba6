// From Cursor's documentation alone. It does not enforce an `ask` before most tools, and takes no output for a failure.

import { lstatSync } from "node:fs";
import { join } from "node:path";
import { type Dict, member } from "../../ir/data.js";
import type { Agent, AgentCall, EventOrigin, HookEvent, ToolUse } from "./agent.js";
import { decoded, dict, optionalText, otherEvent, promptOf, text } from "./fields.js";
import { patchCalls } from "./patch.js";
import { deletion, renamed, shell, type ToolTable, translate } from "./tools.js";

const FILE = { path: "file_path" };

/** `Write` stands for every kind of edit. */
function write(args: Dict): AgentCall[] {
  if ("content" in args || "contents" in args) return renamed("Write", { ...FILE, contents: "content" })(args);
  return "edits" in args ? renamed("MultiEdit", FILE)(args) : renamed("Edit", FILE)({ new_string: "", ...args });
}

const TOOLS: ToolTable = {
  Shell: shell("working_directory", "cwd"),
  Read: renamed("Read", FILE),
  Grep: renamed("Grep", { file_path: "path" }),
  SemanticSearch: "Grep",
  List: "LS",
  ReadLints: "LSP",
  Write: write,
  StrReplace: write,
  ApplyPatch: ({ patch, input }) => patchCalls(patch ?? input),
  EditNotebook: renamed("NotebookEdit", { target_notebook: "notebook_path", new_string: "new_source" }),
  Delete: (args) => deletion(text(args, "path" in args ? "path" : "file_path")),
  Await: "TaskOutput",
  AskQuestion: "AskUserQuestion",
  SwitchMode: "EnterPlanMode",
};

function originOf(event: Dict): EventOrigin {
  const [root] = [event.workspace_roots].flat();
  const start = optionalText({ root }, "root");
  return { session: text(event, "conversation_id"), cwd: optionalText(event, "cwd") ?? start, start };
}

function callsOf(event: Dict, isMcp: boolean): AgentCall[] {
  const [tool, args] = [text(event, "tool_name"), dict({ tool_input: decoded(event.tool_input) }, "tool_input")];
  if (!isMcp && !tool.startsWith("MCP:")) return translate(TOOLS, tool, args);
  return [{ tool: `mcp__${optionalText(event, "mcp_server_name") ?? "cursor"}__${tool.replace(/^MCP:/, "")}`, args }];
}

function readEvent(event: Dict): HookEvent | null {
  const name = text(event, "hook_event_name");
  const use = (calls = callsOf(event, name === "beforeMCPExecution")): ToolUse => ({
    ...originOf(event),
    id: optionalText(event, "tool_use_id"),
    calls,
  });
  switch (name) {
    case "sessionStart":
      return { kind: "start", ...originOf(event), carriesHistory: false };
    case "beforeSubmitPrompt": {
      const attachments = [event.attachments ?? []].flat().filter((each) => member(each, "type") !== "rule");
      return { kind: "prompt", ...originOf(event), text: promptOf(event), attachments };
    }
    case "preToolUse":
    case "beforeMCPExecution":
      return { kind: "call", ...use() };
    case "beforeShellExecution":
      return { kind: "call", ...use(shell()(event)) };
    case "beforeReadFile":
      return { kind: "call", ...use([{ tool: "Read", args: { file_path: text(event, "file_path") } }]) };
    case "postToolUse": {
      const output = decoded(event.tool_output);
      const error = event.tool_name === "Shell" && Boolean(member(output, "exitCode"));
      return { kind: "result", ...use(), output, error };
    }
    case "postToolUseFailure":
      return { kind: "result", ...use(), output: event.error_message, error: true };
  }
  return name.startsWith("after") ? null : otherEvent(name, event);
}

export const cursor: Agent = {
  title: "Cursor",
  canAsk: false,
  recognizes: (event) => "cursor_version" in event || ("conversation_id" in event && "workspace_roots" in event),
  readEvent,
  // The editor shows the model one message, and the command line the other.
  writeStop: ({ reason }) => ({ permission: "deny", user_message: reason, agent_message: reason }),
  writePass: (kind) => (kind === "call" ? { permission: "allow" } : kind === "prompt" ? { continue: true } : {}),
  writeNotice: (notice) => ({ user_message: notice, additional_context: `Tell the user: ${notice}` }),
  settingsFiles: (folders, { home }) => [...folders, home].map((folder) => join(folder, ".cursor", "hooks.json")),
  anySettingsFile: /\/\.?cursor\/hooks\.json$/i,
  setup: {
    projectFiles: [{ path: ".cursor/hooks.json", reachesDown: false }],
    userFile: ({ home }) => join(home, ".cursor", "hooks.json"),
    format: {
      events: ["sessionStart", "beforeSubmitPrompt", "preToolUse", "postToolUse", "postToolUseFailure"],
      entry: (command, timeout) => ({ command, failClosed: true, timeout }),
      isGrouped: false,
      head: { version: 1 },
    },
    advice: { inProject: "Cursor runs the hook only if you open this folder and trust it." },
    probe: (conversation_id, cwd, file_path) => ({
      hook_event_name: "preToolUse",
      conversation_id,
      workspace_roots: [cwd],
      tool_name: "Write",
      tool_input: { file_path, content: "" },
    }),
    findFault: ({ file }) =>
      lstatSync(file).isSymbolicLink() ? "Cursor ignores a link: put a real file there." : undefined,
  },
};
