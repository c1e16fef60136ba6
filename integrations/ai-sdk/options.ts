import type { Dict } from "../../ir/data.js";
import { refuseUnknownOptions } from "../../ir/options.js";
import type { Runtime, Session } from "../../runtime/index.js";
import type { Folders } from "../local/local-call.js";

export interface GuardToolsOptions {
  readonly runtime: Runtime;
  /** One for the whole conversation. */
  readonly session: Session;
  /** The text of `user` messages vouches for the values in it. Leave it off if they hold anything retrieved. */
  readonly userMessagesVouch?: boolean;
  /** Where the tools run, for `path` arguments: by default this process's folders. False if on another machine. */
  readonly local?: Folders | false;
  /** Tools with no `execute`, which the provider or the client runs. They are not checked, but their results taint. */
  readonly unchecked?: readonly string[];
  /** Facts for one call that no tool returns, laid over the session's context. If it throws, the call is denied. */
  readonly context?: (call: {
    readonly id: string;
    readonly tool: string;
    readonly args: Dict;
  }) => Dict | undefined | PromiseLike<Dict | undefined>;
}

export function requireOptions(options: GuardToolsOptions): void {
  refuseUnknownOptions("guardTools", options, {
    runtime: true,
    session: true,
    userMessagesVouch: true,
    local: true,
    unchecked: true,
    context: true,
  });
  const { runtime, session, userMessagesVouch = false, local = {}, unchecked = [], context } = options;
  if (!runtime?.approvals || !session?.id) throw new TypeError("guardTools needs a runtime, and a session of it.");
  // The text "false" would count as true, and a text in place of a list would match parts of names.
  if (typeof userMessagesVouch !== "boolean") throw new TypeError("userMessagesVouch is true or false.");
  if (!Array.isArray(unchecked)) throw new TypeError("unchecked is a list of the names of tools.");
  if (context !== undefined && typeof context !== "function") throw new TypeError("context is a function of the call.");
  if (local !== false) refuseUnknownOptions("local", local, { cwd: true, home: true });
}
