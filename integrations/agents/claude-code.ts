import { join } from "node:path";
import type { Dict } from "../../ir/data.js";
import type { Account, Agent, AgentCall, EventOrigin, FoundHook, HookEvent, Progress, ToolUse } from "./agent.js";
import { dict, optionalText, otherEvent, promptOf, text } from "./fields.js";

/** Claude Code submits what a background task or another agent wrote as a prompt, inside such a tag. */
const RELAYED = /^\s*<(?:task-notification|teammate-message|agent-message|cross-session-message|channel)[\s>]/;
const FILES = ["settings.json", "settings.local.json"];

export function originOf(event: Dict): EventOrigin {
  return {
    session: text(event, "session_id"),
    subAgent: optionalText(event, "agent_id"),
    transcript: optionalText(event, "transcript_path"),
    cwd: optionalText(event, "cwd"),
  };
}

export function startOf(event: Dict, origin: EventOrigin): HookEvent {
  const source = optionalText(event, "source") ?? "startup";
  return { kind: "start", ...origin, carriesHistory: !["startup", "clear", "new"].includes(source) };
}

/** Codex sends the same events, for other tools. */
export function readClaudeEvent(
  event: Dict,
  start: string | undefined,
  translate: (tool: string, args: Dict) => AgentCall[],
): HookEvent | null {
  const name = text(event, "hook_event_name");
  const origin = (): EventOrigin => ({ ...originOf(event), start });
  const use = (): ToolUse => ({
    ...origin(),
    id: optionalText(event, "tool_use_id"),
    calls: translate(text(event, "tool_name"), dict(event, "tool_input")),
  });
  switch (name) {
    case "SessionStart":
      return startOf(event, origin());
    case "UserPromptSubmit":
      return { kind: RELAYED.test(promptOf(event)) ? "notification" : "prompt", ...origin(), text: promptOf(event) };
    case "PreToolUse":
      return { kind: "call", ...use() };
    case "PostToolUse":
      return { kind: "result", ...use(), output: event.tool_response, error: false };
    case "PostToolUseFailure":
      return { kind: "result", ...use(), output: event.error, error: true };
  }
  return otherEvent(name, event);
}

const beforeCall = (fields: Dict): Dict => ({ hookSpecificOutput: { hookEventName: "PreToolUse", ...fields } });

/** It is JSON, where a message's own quotes are escaped. */
function readProgress(transcript: Buffer): Progress {
  if (transcript.includes('"tool_use_id"') || transcript.includes('"tool_result"')) return "used-tools";
  return /"(?:type|role)": ?"assistant"/.test(transcript.toString()) ? "answered" : "new";
}

const userFolder = ({ home, env }: Account): string => env.CLAUDE_CONFIG_DIR || join(home, ".claude");

function settingsFiles(folders: readonly string[], account: Account): string[] {
  const holders = [account.env.CLAUDE_PROJECT_DIR || [], ...folders, account.home]
    .flat()
    .map((each) => join(each, ".claude"));
  return [...holders, userFolder(account)].flatMap((folder) => FILES.map((name) => join(folder, name)));
}

/** Copilot has the same switch, in files of its own. */
export function findSwitchOff({ project, read, ...account }: FoundHook, files = settingsFiles): string | undefined {
  const file = files([project ?? process.cwd()], account).find((each) => read(each)?.disableAllHooks === true);
  return file && `Remove disableAllHooks from ${file}.`;
}

export const claudeCode: Agent = {
  title: "Claude Code",
  canAsk: true,
  readEvent: (event, env) => readClaudeEvent(event, env.CLAUDE_PROJECT_DIR, (tool, args) => [{ tool, args }]),
  writeStop: ({ verdict, reason }) => beforeCall({ permissionDecision: verdict, permissionDecisionReason: reason }),
  writePass: (_kind, note) => (note ? beforeCall({ additionalContext: note }) : undefined),
  writeNotice: (systemMessage) => ({ systemMessage }),
  readProgress,
  settingsFiles,
  anySettingsFile: /\/\.claude\/settings(?:\.local)?\.json$|\/claude-?code\/managed-settings\.(?:json$|d\/)/i,
  setup: {
    // It runs a command that stands in both only once.
    projectFiles: [
      { path: ".claude/settings.json", reachesDown: false },
      { path: ".claude/settings.local.json", reachesDown: true },
    ],
    userFile: (account) => join(userFolder(account), "settings.json"),
    format: {
      events: ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure"],
      entry: (command) => ({ type: "command", command, onFailure: "block" }),
      isGrouped: true,
    },
    probe: (session_id, cwd, file_path) => ({
      hook_event_name: "PreToolUse",
      session_id,
      cwd,
      tool_name: "Write",
      tool_input: { file_path, content: "" },
    }),
    findFault: findSwitchOff,
  },
};
