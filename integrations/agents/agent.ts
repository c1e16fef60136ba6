import type { Dict } from "../../ir/data.js";

export type Environment = Readonly<Record<string, string | undefined>>;

export interface Origin {
  readonly session: string;
  /** The sub-agent that the event comes from, if any. */
  readonly subAgent?: string;
  /** The file in which the agent keeps the conversation. */
  readonly transcript?: string;
}

export interface ToolUse extends Origin {
  readonly id?: string;
  readonly tool: string;
  readonly args: Dict;
  /** The hook's own folder by default. */
  readonly cwd?: string;
}

/** What every agent's events come down to. A `notification` is submitted like a prompt, but the user did not write it. */
export type HookEvent =
  | ({ readonly kind: "start"; readonly carriesHistory: boolean } & Origin)
  | ({ readonly kind: "prompt" | "notification"; readonly text: string } & Origin)
  | ({ readonly kind: "call" } & ToolUse)
  | ({ readonly kind: "result"; readonly output: unknown; readonly error: boolean } & ToolUse);

export type Answer = { readonly verdict: "allow" } | { readonly verdict: "ask" | "deny"; readonly reason: string };

/** How far a conversation has come: the model has said nothing, has spoken, or has read a tool's result. */
export type Progress = "new" | "answered" | "used-tools";

/** All that the hook knows of one coding agent. */
export interface Agent {
  /** Null for an event that is none of the hook's business. Throws on one that cannot be understood. */
  readEvent(event: Dict): HookEvent | null;
  /** What to print for a call. */
  writeAnswer(answer: Answer): string;
  readProgress(transcript: Buffer): Progress;
  /** The files that can switch the hook off, for a session in one of these folders. */
  settingsFiles(folders: readonly string[], env: Environment): string[];
  /** Such a file in any other folder. */
  readonly anySettingsFile: RegExp;
}
