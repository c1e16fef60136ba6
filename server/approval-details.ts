import { secondsNow } from "../runtime/facilities.js";
import type { CallEvent } from "../runtime/history/events.js";
import type { ApprovalView } from "../runtime/index.js";
import { type ArgumentOrigin, originsOf } from "../runtime/provenance/origins.js";
import { SessionGone, StoredSession } from "../runtime/registry.js";
import type { Service } from "./service.js";

const MOST_TURNS = 10;

async function callThatAsked(
  { runtime }: Service,
  { id, session, opened }: ApprovalView,
): Promise<CallEvent | undefined> {
  const since = Math.floor(opened * 1000);
  for await (const event of runtime.history.events({ session, verdict: "ask", since, until: since + 60_000 })) {
    if (event.kind === "call" && event.approval === id) return event;
  }
  return undefined;
}

/** With no history a session does not keep every output's words, so a value that is not traced may have any origin. */
async function tracedOrigins(
  { facilities }: Service,
  { session, tool, args }: ApprovalView,
): Promise<ArgumentOrigin[]> {
  const now = secondsNow(facilities);
  try {
    const origins = await facilities.store.read((transaction) =>
      originsOf(StoredSession.find(transaction, session).enter(transaction, now), { tool, args }),
    );
    return origins.filter(({ from }) => from !== "agent");
  } catch (error) {
    if (error instanceof SessionGone) return [];
    throw error;
  }
}

/** With what a person needs to judge it. A past approval gets its arguments from history, redacted as that is. */
export async function withDetails(service: Service, approval: ApprovalView): Promise<object> {
  const call = await callThatAsked(service, approval);
  const origins = call?.origins ?? (approval.open ? await tracedOrigins(service, approval) : undefined);
  if (!call) return { ...approval, origins };
  const { root, step, taint, args, id: cursor } = call;
  const { events } = await service.runtime.history.list({ session: root, kind: "user", cursor, limit: MOST_TURNS });
  const words = events.flatMap((event) => (event.kind === "user" ? event.text : [])).reverse();
  return { args, ...approval, root, step, taint, origins, words };
}
