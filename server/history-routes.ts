import { secondsNow } from "../runtime/facilities.js";
import { SessionGone, StoredSession } from "../runtime/registry.js";
import { statusOf } from "../runtime/session/status.js";
import { inventory } from "../toolchain/inventory/index.js";
import { eventStream } from "./event-stream.js";
import { excerptOf } from "./graph-excerpt.js";
import * as schemas from "./history-schemas.js";
import { Problem } from "./problem.js";
import * as queries from "./queries.js";
import { route } from "./route.js";
import type { Service } from "./service.js";

const OF_SESSION = { access: ["agent", "viewer"], errors: ["session_gone"] } as const;

/** A history outlives its session, and a session may have none. */
async function requireKnown({ runtime }: Service, session: string): Promise<void> {
  if ((await runtime.history.list({ session, limit: 1 })).events.length === 0) await runtime.resume(session);
}

async function stateOf({ facilities }: Service, id: string): Promise<string> {
  const now = secondsNow(facilities);
  try {
    return await facilities.store.read(
      (transaction) => statusOf(transaction, StoredSession.find(transaction, id), now).state,
    );
  } catch (error) {
    if (error instanceof SessionGone) return "ended";
    throw error;
  }
}

export const HISTORY_ROUTES = {
  "GET /v1/history": route({
    operation: "listHistory",
    summary: "List what happened, newest first.",
    access: "viewer",
    query: queries.HistoryQuery,
    answer: schemas.Events,
    run: ({ runtime }, { query }) => runtime.history.list(query),
  }),
  "GET /v1/history/counts": route({
    operation: "countHistory",
    summary: "Count decisions and spending over time.",
    access: "viewer",
    query: queries.CountQuery,
    answer: schemas.Counts,
    run: ({ runtime }, { query }) => runtime.history.counts(query),
  }),
  "GET /v1/history/sessions": route({
    operation: "searchSessions",
    summary: "Search the sessions that have a history, ended ones too. The one last in use is first.",
    access: "viewer",
    query: queries.SessionQuery,
    answer: schemas.Summaries,
    async run(service, { query }) {
      const { sessions, next } = await service.runtime.history.sessions(query);
      const withStates = sessions.map(async (one) => ({ ...one, state: await stateOf(service, one.id) }));
      return { sessions: await Promise.all(withStates), next };
    },
  }),
  "GET /v1/sessions/{id}/summary": route({
    ...OF_SESSION,
    operation: "getSummary",
    summary: "Sum up the history of a session with its sub-agents.",
    answer: schemas.Summary,
    async run({ runtime }, { id }) {
      const summary = await runtime.history.session(id);
      if (!summary) throw new Problem("not_found", `No history is recorded for a root session ${JSON.stringify(id)}.`);
      return summary;
    },
  }),
  "GET /v1/sessions/{id}/history": route({
    ...OF_SESSION,
    operation: "getTimeline",
    summary: "List what happened in a session and its sub-agents, newest first.",
    query: queries.TimelineQuery,
    answer: schemas.Events,
    async run(service, { id, query }) {
      await requireKnown(service, id);
      return service.runtime.history.list({ ...query, session: id });
    },
  }),
  "GET /v1/sessions/{id}/graph": route({
    ...OF_SESSION,
    operation: "getGraph",
    summary: "Show the graph from a session's words and outputs to the arguments that came from them.",
    query: queries.GraphQuery,
    answer: schemas.Graph,
    async run(service, { id, query: { flows } }) {
      await requireKnown(service, id);
      const graph = await service.runtime.history.graph(id);
      return flows === undefined ? graph : excerptOf(graph, flows);
    },
  }),
  "GET /v1/inventory": route({
    operation: "getInventory",
    summary: "Find what in the policy lies unused or does not work.",
    access: "viewer",
    query: queries.InventoryQuery,
    answer: schemas.Inventory,
    run: async (service, { query }) => inventory(await service.manifest(), service.facilities, query),
  }),
  "GET /v1/events": route({
    operation: "events",
    summary: "Follow the store as server-sent events: first `ready`, then `approval`, `history` and `policy`.",
    description: "An approver gets only their approvals. It needs the token's header, so a browser must use fetch.",
    access: ["approver", "viewer"],
    query: queries.StreamQuery,
    answer: "text/event-stream",
    run: eventStream,
  }),
};
