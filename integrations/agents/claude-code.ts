import { join } from "node:path";
import { type Dict, isDict } from "../../ir/data.js";
import type { Agent, Answer, Environment, HookEvent, Origin, Progress, ToolUse } from "./agent.js";
import { optionalText, text } from "./fields.js";

/** The events that the hook must be set up for. */
export const EVENT_NAMES = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure"];

/** Claude Code submits what a background task or another agent wrote as a prompt, inside such a tag. */
const RELAYED = /^\s*<(?:task-notification|teammate-message|agent-message|cross-session-message|channel)[\s>]/;

function originOf(event: Dict): Origin {
  return {
    session: text(event, "session_id"),
    subAgent: optionalText(event, "agent_id"),
    transcript: optionalText(event, "transcript_path"),
  };
}

function toolUseOf(event: Dict): ToolUse {
  const [tool, cwd, args] = [text(event, "tool_name"), optionalText(event, "cwd"), event.tool_input];
  if (!isDict(args)) throw new Error("the event's tool_input is not an object");
  return { ...originOf(event), id: optionalText(event, "tool_use_id"), tool, args, cwd };
}

function readEvent(event: Dict): HookEvent | null {
  const name = text(event, "hook_event_name");
  switch (name) {
    case "SessionStart": {
      const source = optionalText(event, "source") ?? "startup";
      return { kind: "start", ...originOf(event), carriesHistory: !["startup", "clear"].includes(source) };
    }
    case "UserPromptSubmit": {
      const prompt = event.prompt === "" ? "" : text(event, "prompt");
      return { kind: RELAYED.test(prompt) ? "notification" : "prompt", ...originOf(event), text: prompt };
    }
    case "PreToolUse":
      return { kind: "call", ...toolUseOf(event) };
    case "PostToolUse":
      return { kind: "result", ...toolUseOf(event), output: event.tool_response, error: false };
    case "PostToolUseFailure":
      return { kind: "result", ...toolUseOf(event), output: event.error, error: true };
  }
  // Blocking `Stop` would keep the agent running, but an unknown event that names a tool may be about to run it.
  if (event.tool_name === undefined || name.startsWith("Permission")) return null;
  throw new Error(`the event ${JSON.stringify(name)} is not known`);
}

function writeAnswer(answer: Answer): string {
  // To answer `allow` would skip the user's own permission settings.
  if (answer.verdict === "allow") return "";
  const hookSpecificOutput = {
    hookEventName: "PreToolUse",
    permissionDecision: answer.verdict,
    permissionDecisionReason: answer.reason,
  };
  return `${JSON.stringify({ hookSpecificOutput })}\n`;
}

/** It is JSON, where a message's own quotes are escaped. */
function readProgress(transcript: Buffer): Progress {
  if (transcript.includes('"tool_use_id"') || transcript.includes('"tool_result"')) return "used-tools";
  return /"(?:type|role)": ?"assistant"/.test(transcript.toString()) ? "answered" : "new";
}

function settingsFiles(folders: readonly string[], { CLAUDE_PROJECT_DIR, CLAUDE_CONFIG_DIR }: Environment): string[] {
  const holders = [CLAUDE_PROJECT_DIR, ...folders].map((folder) => folder && join(folder, ".claude"));
  return [...holders, CLAUDE_CONFIG_DIR].flatMap((folder) =>
    folder ? [join(folder, "settings.json"), join(folder, "settings.local.json")] : [],
  );
}

export const claudeCode: Agent = {
  readEvent,
  writeAnswer,
  readProgress,
  settingsFiles,
  anySettingsFile: /\/\.claude\/settings(?:\.local)?\.json$|\/claude-?code\/managed-settings\.(?:json$|d\/)/i,
};
