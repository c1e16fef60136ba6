import { isDict } from "../ir/data.js";
import type {
  CallResult,
  Check,
  RouteOptions,
  Session,
  SessionOptions,
  SubAgentOptions,
  TaskOutcome,
  ToolCall,
} from "../runtime/index.js";
import { route } from "./route.js";
import * as schemas from "./schemas.js";

const SESSION_SECONDS = 24 * 3600;
const IN_SESSION = { access: "agent", errors: ["session_gone"] } as const;
const ADDS_TO_SESSION = { ...IN_SESSION, grows: true } as const;

function check(session: Session, body: unknown, traceparent: string | undefined): Promise<Check> {
  if (!isDict(body) || typeof (body.hostAsks ?? false) !== "boolean")
    return session.check(body as ToolCall, { traceparent });
  const { hostAsks, ...call } = body;
  return session.check(call as unknown as ToolCall, { hostAsks: hostAsks === true, traceparent });
}

export const AGENT_ROUTES = {
  "POST /v1/decide": route({
    operation: "decide",
    summary: "Decide one request, outside any session.",
    description: "The server supplies the clock, and denies a request with `sessionFacts`.",
    access: "agent",
    body: schemas.Request,
    decidesBody: true,
    answer: schemas.Decision,
    run: (service, { body, headers }) => service.decide(body, headers.traceparent as string | undefined),
  }),
  "POST /v1/sessions": route({
    operation: "openSession",
    summary: "Open a session. The server picks its id.",
    access: "agent",
    body: schemas.SessionOptions,
    answer: schemas.Session,
    creates: true,
    grows: true,
    errors: ["too_many_sessions"],
    async run({ runtime, quota }, { body }) {
      const expiresInSeconds = body.expiresInSeconds ?? SESSION_SECONDS;
      return (await quota.open((id) => runtime.open({ ...(body as SessionOptions), id, expiresInSeconds }))).status();
    },
  }),
  "POST /v1/sessions/{id}/check": route({
    ...ADDS_TO_SESSION,
    operation: "check",
    summary: "Decide a call and, if it is allowed, charge it.",
    body: schemas.Call,
    decidesBody: true,
    answer: schemas.Check,
    run: ({ handles }, { id, body, headers }) =>
      handles.check(id, (session) => check(session, body, headers.traceparent as string | undefined)),
  }),
  "POST /v1/sessions/{id}/record": route({
    ...ADDS_TO_SESSION,
    operation: "record",
    summary: "Take in a call's result, before the model sees it.",
    body: schemas.Result,
    run: async ({ handles }, { id, body: { id: call, ...result } }) =>
      (await handles.get(id)).record(call, result as CallResult),
  }),
  "POST /v1/sessions/{id}/hear": route({
    ...ADDS_TO_SESSION,
    operation: "hear",
    summary: "Add words that the user wrote.",
    body: schemas.Words,
    run: async ({ runtime }, { id, body }) => (await runtime.resume(id)).hear(body.prompt),
  }),
  "POST /v1/sessions/{id}/context": route({
    ...ADDS_TO_SESSION,
    operation: "addContext",
    summary: "Add facts from the host to the session's context.",
    body: schemas.Context,
    async run({ runtime }, { id, body: { context } }) {
      // Opening an id that is not known would make a session.
      await runtime.resume(id);
      await runtime.open({ id, context });
    },
  }),
  "GET /v1/sessions/{id}/context": route({
    ...IN_SESSION,
    operation: "getContext",
    summary: "Show the facts that the host has given.",
    answer: schemas.Context,
    run: async ({ runtime }, { id }) => ({ context: (await (await runtime.resume(id)).context()) ?? {} }),
  }),
  "POST /v1/sessions/{id}/taint": route({
    ...ADDS_TO_SESSION,
    operation: "taint",
    summary: "Report something untrusted that reached the agent by no tool call.",
    body: schemas.Untrusted,
    run: async ({ runtime }, { id, body }) => (await runtime.resume(id)).taint(body.channel, body.content),
  }),
  "POST /v1/sessions/{id}/spawn": route({
    ...ADDS_TO_SESSION,
    operation: "spawn",
    summary: "Open a sub-agent's session.",
    body: schemas.SubAgentOptions,
    answer: schemas.Session,
    creates: true,
    errors: ["session_gone", "too_many_sessions"],
    async run({ runtime, quota }, { id: parentId, body }) {
      const parent = await runtime.resume(parentId);
      return (await quota.open((id) => parent.spawn({ ...(body as SubAgentOptions), id }))).status();
    },
  }),
  "GET /v1/sessions/{id}": route({
    ...IN_SESSION,
    operation: "getSession",
    summary: "Show a session's state, taint and spending.",
    access: ["agent", "viewer"],
    answer: schemas.Session,
    run: async ({ runtime }, { id }) => (await runtime.resume(id)).status(),
  }),
  "GET /v1/sessions/{id}/tools": route({
    ...IN_SESSION,
    operation: "listTools",
    summary: "List the tools that a session's level and profile leave it.",
    access: ["agent", "viewer"],
    answer: schemas.Tools,
    run: async ({ runtime }, { id }) => ({ tools: await (await runtime.resume(id)).tools() }),
  }),
  "DELETE /v1/sessions/{id}": route({
    ...IN_SESSION,
    operation: "endSession",
    summary: "Free a session's state for good.",
    run: ({ quota }, { id }) => quota.end(id),
  }),
  "POST /v1/sessions/{id}/route": route({
    ...IN_SESSION,
    operation: "route",
    summary: "Rank the models that the policy would allow for a call now, by success for the cost.",
    body: schemas.RouteRequest,
    answer: schemas.Routes,
    async run({ runtime }, { id, body: { candidates, ...asked } }) {
      return { routes: await (await runtime.resume(id)).route(asked as ToolCall, { candidates } as RouteOptions) };
    },
  }),
  "POST /v1/sessions/{id}/outcome": route({
    ...ADDS_TO_SESSION,
    operation: "outcome",
    summary: "Log whether the model of a call did its task.",
    body: schemas.Outcome,
    run: async ({ runtime }, { id, body: { id: made, ...outcome } }) =>
      (await runtime.resume(id)).outcome(made, outcome as TaskOutcome),
  }),
};
