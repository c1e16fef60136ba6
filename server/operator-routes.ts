import { route } from "./route.js";
import * as schemas from "./schemas.js";

const FOR_SESSION = { method: "POST", access: "operator", errors: ["session_gone"] } as const;
const FOR_ALL = { method: "POST", access: "operator", manifests: "each" } as const;

export const OPERATOR_ROUTES = [
  route({
    operation: "listSessions",
    method: "GET",
    path: "/v1/sessions",
    summary: "List the sessions that have not ended.",
    access: "viewer",
    answer: schemas.Sessions,
    run: async ({ runtime: { sessions } }) => ({
      allStopped: await sessions.allStopped(),
      blocked: await sessions.blocks(),
      sessions: await sessions.list(),
    }),
  }),
  route({
    ...FOR_SESSION,
    operation: "stopSession",
    path: "/v1/sessions/{id}/stop",
    summary: "Deny every call of a session and its sub-agents.",
    run: ({ runtime }, { id }) => runtime.sessions.stop(id),
  }),
  route({
    ...FOR_SESSION,
    operation: "resumeSession",
    path: "/v1/sessions/{id}/resume",
    summary: "Let a stopped session go on.",
    run: ({ runtime }, { id }) => runtime.sessions.resume(id),
  }),
  route({
    ...FOR_ALL,
    operation: "stopAll",
    path: "/v1/stop",
    summary: "Deny every call, in a session or outside.",
    run: ({ runtime }) => runtime.sessions.stopAll(),
  }),
  route({
    ...FOR_ALL,
    operation: "resumeAll",
    path: "/v1/resume",
    summary: "Undo /v1/stop.",
    run: ({ runtime }) => runtime.sessions.resumeAll(),
  }),
];
