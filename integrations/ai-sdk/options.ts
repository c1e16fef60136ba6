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
}
