import type { Dict } from "../../ir/data.js";

/** Whose agent it is. Between them these say where it keeps the user's own settings. */
export interface Account {
  readonly home: string;
  readonly env: Readonly<NodeJS.ProcessEnv>;
}

export interface EventOrigin {
  readonly session: string;
  /** The sub-agent that the event comes from, if any. */
  readonly subAgent?: string;
  /** The file in which the agent keeps the conversation. */
  readonly transcript?: string;
  /** The hook's own folder by default. */
  readonly cwd?: string;
  /** Where the session was started, if the agent tells that apart from `cwd`. */
  readonly start?: string;
}

/** A call under the names that Claude Code has for its tools and their arguments. */
export interface AgentCall {
  readonly tool: string;
  readonly args: Dict;
  /** Where it runs, from the event's `cwd`. */
  readonly workdir?: string;
}

export interface ToolUse extends EventOrigin {
  readonly id?: string;
  /** All must pass. A patch comes to one for each file. */
  readonly calls: readonly AgentCall[];
}

/** What every agent's events come down to. A `notification` is submitted like a prompt, but the user did not write it. */
export type HookEvent =
  | ({ readonly kind: "start"; readonly carriesHistory: boolean } & EventOrigin)
  | ({
      readonly kind: "prompt" | "notification";
      readonly text: string;
      readonly attachments?: unknown[];
    } & EventOrigin)
  | ({ readonly kind: "call" } & ToolUse)
  | ({ readonly kind: "result"; readonly output: unknown; readonly error: boolean } & ToolUse);

export interface HookStop {
  readonly verdict: "ask" | "deny";
  readonly reason: string;
}

/** The `note` is what an approver wrote for the model. */
export type HookAnswer = { readonly verdict: "allow"; readonly note?: string } | HookStop;

/** How far a conversation has come: the model has said nothing, has spoken, or has read a tool's result. */
export type Progress = "new" | "answered" | "used-tools";

/** A JSON file with a list of hooks for each event, under `hooks`. */
export interface HookList {
  readonly events: readonly string[];
  entry(command: string, timeoutSeconds: number): Dict;
  /** Entries stand in groups, each with a `matcher` and its own `hooks`. */
  readonly isGrouped: boolean;
  /** What else the file must say. */
  readonly head?: Dict;
  readonly allowsComments?: boolean;
}

/** A file that is all ours. */
interface Plugin {
  source(command: string): string;
  commandIn(source: string): string;
}

/** One hook in a `HookList`, and where it stands. */
export interface HookEntry {
  readonly event: string;
  readonly group: number;
  readonly index: number;
  readonly matcher?: unknown;
  readonly entry: Dict;
}

/** A hook that `ahc doctor` has found. */
export interface FoundHook extends Account {
  readonly file: string;
  /** Absent for one of the user's. */
  readonly project?: string;
  readonly entries: readonly HookEntry[];
  /** A JSON or TOML file. Undefined if there is none. */
  read(file: string): Dict | undefined;
}

interface Setup {
  /** From the project's root. With `reachesDown`, it is also read by a session that starts lower in a repository. */
  readonly projectFiles: readonly { readonly path: string; readonly reachesDown: boolean }[];
  userFile(account: Account): string;
  readonly format: HookList | Plugin;
  /** What the user must still do or know. */
  readonly advice?: { readonly always?: string; readonly inProject?: string };
  /** The event of a call that would write this file. */
  probe(session: string, cwd: string, file: string): Dict;
  /** Why the agent would skip this hook, and what to do. */
  findFault?(hook: FoundHook): string | undefined;
}

/** All that ahc knows of one coding agent. */
export interface Agent {
  readonly title: string;
  /** Whether it puts an `ask` to the user. The others run the call, or hang. */
  readonly canAsk: boolean;
  /** Whether the event is plainly its own, since some agents load the settings of others. */
  recognizes?(event: Dict): boolean;
  /** Null for an event that is none of the hook's business. Throws on one that cannot be understood. */
  readEvent(event: Dict, env: Account["env"]): HookEvent | null;
  /** What to print to stop a call. */
  writeStop(stop: HookStop, event: Dict): Dict;
  /** What to print to let an event pass. Nothing by default, as `allow` would skip the user's own permission settings. */
  writePass?(kind: HookEvent["kind"] | undefined, note?: string): Dict | undefined;
  /** What to print at a session's start, for the user to read. */
  writeNotice(text: string): Dict;
  readProgress?(transcript: Buffer): Progress;
  /** The files that can switch the hook off, for a session in one of these folders. */
  settingsFiles(folders: readonly string[], account: Account): string[];
  /** Such a file in any other folder. */
  readonly anySettingsFile: RegExp;
  readonly setup: Setup;
}

/** Longer than the hook takes to give up, since most agents run a call whose hook has timed out. */
export const TIMEOUT_SECONDS = 60;
