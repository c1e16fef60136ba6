import type { Dict } from "../../ir/data.js";
import { CallGate } from "../guard/gate.js";
import { keep } from "../guard/held.js";
import { type MessagePart, userParts } from "../guard/history.js";
import { type GuardOptions, type GuardSession, requireOptions } from "../guard/options.js";

export interface GraphGuardOptions extends Omit<GuardOptions, "session"> {
  /** The conversation's session or, where one graph serves many, a function from a `thread_id` to its session. */
  readonly session: GuardSession | ((threadId: string) => GuardSession | PromiseLike<GuardSession>);
}

type GateFinder = (configurable: Dict | undefined) => CallGate | Promise<CallGate>;

function partsOf({ type, name, content }: Dict): MessagePart[] {
  if (type === "human") return userParts(content);
  return type === "tool" ? [{ tool: String(name), output: content }] : [];
}

export function gateFinder(owner: string, options: GraphGuardOptions): GateFinder {
  const gateOf = (session: GuardSession): CallGate => {
    requireOptions(owner, { ...options, session });
    return new CallGate({ ...options, session }, { partsOf });
  };
  const given = options?.session;
  if (typeof given !== "function") {
    const gate = gateOf(given);
    return () => gate;
  }
  const gates = new Map<string, CallGate>();
  return async (configurable) => {
    if (configurable?.thread_id == null)
      throw new TypeError(`${owner} needs a thread_id, by which to find the session.`);
    const session = await given(String(configurable.thread_id));
    return gates.get(session?.id) ?? keep(gates, session?.id, gateOf(session));
  };
}
