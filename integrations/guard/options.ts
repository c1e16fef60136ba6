import type { Dict } from "../../ir/data.js";
import { refuseUnknownOptions } from "../../ir/options.js";
import type { Policy } from "../../ir/policy.js";
import type { Session } from "../../runtime/index.js";
import type { Answerable } from "../approve.js";
import type { CallFolders } from "../local/local-call.js";

/** What an adapter needs of a session. One of this process has it, and so has one of `ahc serve`. */
export type GuardSession = Pick<Session, "id" | "check" | "record" | "hear" | "taint" | "status" | "context"> & {
  spawn(): Promise<GuardSession>;
};

export interface GuardOptions {
  /** From `createRuntime`, or from `connect` for a server, whose client has no policy. */
  readonly runtime: Answerable & { readonly policy?: Policy };
  /** One for the whole conversation. */
  readonly session: GuardSession;
  /** The text of the user's messages vouches for the values in it. Leave it off if they hold anything retrieved. */
  readonly userMessagesVouch?: boolean;
  /** Where the tools run, for `path` arguments: by default this process's folders. False if on another machine. */
  readonly local?: CallFolders | false;
  /** Tools that the provider or the client runs. They are not checked, but they taint. */
  readonly unchecked?: readonly string[];
  /** Facts for one call that no tool returns, laid over the session's context. If it throws, the call is denied. */
  readonly context?: (call: {
    readonly id: string;
    readonly tool: string;
    readonly args: Dict;
  }) => Dict | undefined | PromiseLike<Dict | undefined>;
}

const NAMES = ["runtime", "session", "userMessagesVouch", "local", "unchecked", "context"] as const;

/** `owner` is the adapter's function, which has no use for the options in `without`. */
export function requireOptions(
  owner: string,
  options: GuardOptions,
  without: readonly (keyof GuardOptions)[] = [],
): void {
  const known = NAMES.filter((name) => !without.includes(name)).map((name) => [name, true]);
  refuseUnknownOptions<object>(owner, options, Object.fromEntries(known));
  const { runtime, session, userMessagesVouch = false, local = {}, unchecked = [], context } = options;
  if (!runtime?.approvals || !session?.id) throw new TypeError(`${owner} needs a runtime, and a session of it.`);
  // The text "false" would count as true, and a text in place of a list would match parts of names.
  if (typeof userMessagesVouch !== "boolean") throw new TypeError("userMessagesVouch is true or false.");
  if (!Array.isArray(unchecked)) throw new TypeError("unchecked is a list of the names of tools.");
  if (context !== undefined && typeof context !== "function") throw new TypeError("context is a function of the call.");
  if (local !== false) refuseUnknownOptions("local", local, { cwd: true, home: true, project: true });
}

/** Throws for a tool that runs out of the adapter's sight, unless it is listed. `why` follows the tool's name. */
export function requireListed({ unchecked = [] }: Pick<GuardOptions, "unchecked">, name: string, why: string): void {
  if (unchecked.includes(name)) return;
  throw new TypeError(
    `The tool ${JSON.stringify(name)} ${why}, so no policy can stop it. To accept that, list it in unchecked.`,
  );
}
