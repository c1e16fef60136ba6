import { isDict } from "../ir/data.js";
import type { CallResult, Session, SessionOptions, SubAgentOptions, ToolCall } from "../runtime/index.js";
import { type Route, validated } from "./route.js";

const SESSION_SECONDS = 24 * 3600;

function inSession(route: Omit<Route, "access" | "run">, run: (session: Session, body: unknown) => unknown): Route {
  return {
    ...route,
    access: "agent",
    errors: ["session_gone"],
    run: async ({ runtime }, { id, body }) => run(await runtime.resume(id), body),
  };
}

/** A call that is malformed is left for the session to refuse, so that it is denied and logged like any other. */
function check(session: Session, body: unknown): unknown {
  if (!isDict(body) || typeof (body.hostAsks ?? false) !== "boolean") return session.check(body as ToolCall);
  const { hostAsks, ...call } = body;
  return session.check(call as unknown as ToolCall, { hostAsks: hostAsks === true });
}

export const AGENT_ROUTES: readonly Route[] = [
  {
    operation: "decide",
    method: "POST",
    path: "/v1/decide",
    summary: "Decide one request, outside any session.",
    access: "agent",
    body: "Request",
    answer: "Decision",
    run: (service, { body }) => service.decide(body),
  },
  {
    operation: "openSession",
    method: "POST",
    path: "/v1/sessions",
    summary: "Open a session. The server picks its id.",
    access: "agent",
    body: "SessionOptions",
    answer: "Session",
    creates: true,
    errors: ["too_many_sessions"],
    async run({ runtime, quota }, { body }) {
      const options = validated<SessionOptions>("SessionOptions", body);
      const expiresInSeconds = options.expiresInSeconds ?? SESSION_SECONDS;
      return (await quota.open((id) => runtime.open({ ...options, id, expiresInSeconds }))).status();
    },
  },
  inSession(
    {
      operation: "check",
      method: "POST",
      path: "/v1/sessions/{id}/check",
      summary: "Decide a call and, if it is allowed, charge it.",
      body: "Call",
      answer: "Check",
    },
    check,
  ),
  inSession(
    {
      operation: "record",
      method: "POST",
      path: "/v1/sessions/{id}/record",
      summary: "Take in a call's result, before the model sees it.",
      body: "Result",
    },
    (session, body) => {
      const { id, ...result } = validated<CallResult & { id: string }>("Result", body);
      return session.record(id, result);
    },
  ),
  inSession(
    {
      operation: "hear",
      method: "POST",
      path: "/v1/sessions/{id}/hear",
      summary: "Add words that the user wrote.",
      body: "Words",
    },
    (session, body) => session.hear(validated<{ prompt: string }>("Words", body).prompt),
  ),
  inSession(
    {
      operation: "taint",
      method: "POST",
      path: "/v1/sessions/{id}/taint",
      summary: "Report something untrusted that reached the agent by no tool call.",
      body: "Untrusted",
    },
    (session, body) => {
      const { channel, content } = validated<{ channel: string; content: unknown }>("Untrusted", body);
      return session.taint(channel, content);
    },
  ),
  {
    operation: "spawn",
    method: "POST",
    path: "/v1/sessions/{id}/spawn",
    summary: "Open a sub-agent's session.",
    access: "agent",
    body: "SubAgentOptions",
    answer: "Session",
    creates: true,
    errors: ["session_gone", "too_many_sessions"],
    async run({ runtime, quota }, input) {
      const options = validated<SubAgentOptions>("SubAgentOptions", input.body);
      const parent = await runtime.resume(input.id);
      return (await quota.open((id) => parent.spawn({ ...options, id }))).status();
    },
  },
  inSession(
    {
      operation: "getSession",
      method: "GET",
      path: "/v1/sessions/{id}",
      summary: "Show a session's state, taint and spending.",
      answer: "Session",
    },
    (session) => session.status(),
  ),
  {
    operation: "endSession",
    method: "DELETE",
    path: "/v1/sessions/{id}",
    summary: "Free a session's state for good.",
    access: "agent",
    errors: ["session_gone"],
    run: ({ quota }, { id }) => quota.end(id),
  },
];
