import type { Policy } from "../../ir/policy.js";
import type { Session } from "../../runtime/index.js";
import type { Answerable } from "../approve.js";

/** What an adapter needs of a session. One of this process has it, and so has one of `ahc serve`. */
export type GuardSession = Pick<Session, "id" | "check" | "record" | "hear" | "taint" | "status" | "context"> & {
  spawn(): Promise<GuardSession>;
};

/** The same for a runtime. The client of a server has no policy. */
export interface GuardRuntime extends Answerable {
  readonly policy?: Policy;
}
