import { readSync } from "node:fs";
import { type Dict, isDict } from "../../ir/data.js";
import { decodeUtf8 } from "../../ir/utf8.js";

/** A result may be larger than any request. */
const MAX_EVENT_MEBIBYTES = 64;

export interface Origin {
  readonly session: string;
  /** The sub-agent that the event comes from, if any. */
  readonly agent?: string;
}

export interface ToolUse extends Origin {
  readonly id?: string;
  readonly tool: string;
  readonly args: Dict;
  readonly cwd: string;
}

export type HookEvent =
  | ({ readonly kind: "start"; readonly carriesHistory: boolean } & Origin)
  | ({ readonly kind: "prompt"; readonly prompt: string } & Origin)
  | ({ readonly kind: "call" } & ToolUse)
  | ({ readonly kind: "result"; readonly output: unknown; readonly error: boolean } & ToolUse);

/** The events that the hook must be set up for. */
export const EVENT_NAMES = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure"];

/** Without `process.stdin`, whose streams take longer to load than the event takes to decide. */
export function readStandardInput(): string {
  const chunks: Buffer[] = [];
  for (let size = 0; size <= MAX_EVENT_MEBIBYTES * 2 ** 20; ) {
    const buffer = Buffer.allocUnsafe(65_536);
    try {
      const length = readSync(0, buffer);
      if (length === 0) return decodeUtf8(Buffer.concat(chunks), "standard input");
      chunks.push(Buffer.from(buffer.subarray(0, length)));
      size += length;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
  throw new Error(`the event is larger than ${MAX_EVENT_MEBIBYTES} MiB`);
}

function text(event: Dict, name: string): string {
  const value = event[name];
  if (typeof value !== "string" || (value === "" && name !== "prompt")) throw new Error(`the event has no ${name}`);
  return value;
}

function optionalText(event: Dict, name: string): string | undefined {
  return (event[name] ?? "") === "" ? undefined : text(event, name);
}

function originOf(event: Dict): Origin {
  return { session: text(event, "session_id"), agent: optionalText(event, "agent_id") };
}

function toolUseOf(event: Dict): ToolUse {
  // Claude Code starts a hook in the session's folder.
  const [tool, cwd, args] = [text(event, "tool_name"), optionalText(event, "cwd") ?? process.cwd(), event.tool_input];
  if (!isDict(args)) throw new Error("the event's tool_input is not an object");
  if (!/^(?:[a-z]:)?[\\/]/i.test(cwd)) throw new Error("the event's cwd is not an absolute path");
  return { ...originOf(event), id: optionalText(event, "tool_use_id"), tool, args, cwd };
}

function parseJson(input: string): unknown {
  try {
    return JSON.parse(input.trim());
  } catch {
    // The parser's own message quotes the input, which may hold a secret.
    throw new Error("the event on standard input is not JSON");
  }
}

/** Null for an event that is none of the hook's business. */
export function parseEvent(input: string): HookEvent | null {
  const event = parseJson(input);
  if (!isDict(event)) throw new Error("the event is not an object");
  const name = text(event, "hook_event_name");
  switch (name) {
    case "SessionStart": {
      const source = optionalText(event, "source") ?? "startup";
      return { kind: "start", ...originOf(event), carriesHistory: !["startup", "clear"].includes(source) };
    }
    case "UserPromptSubmit":
      return { kind: "prompt", ...originOf(event), prompt: text(event, "prompt") };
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
