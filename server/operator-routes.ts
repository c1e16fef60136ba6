import { route } from "./route.js";
import * as schemas from "./schemas.js";

const OPERATING = { method: "POST", access: "operator" } as const;
const FOR_SESSION = { ...OPERATING, errors: ["session_gone"] } as const;
const FOR_ALL = { ...OPERATING, manifests: "each" } as const;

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
  route({
    ...FOR_SESSION,
    operation: "pin",
    path: "/v1/sessions/{id}/pin",
    summary: "Hold a session and its sub-agents to this profile as well as their own.",
    body: schemas.Pin,
    run: ({ runtime }, { id, body }) => runtime.sessions.pin(id, body.profile),
  }),
  route({
    ...FOR_SESSION,
    operation: "unpin",
    path: "/v1/sessions/{id}/unpin",
    summary: "Lift a session's pin.",
    run: ({ runtime }, { id }) => runtime.sessions.unpin(id),
  }),
  route({
    ...FOR_SESSION,
    operation: "block",
    path: "/v1/sessions/{id}/block",
    summary: "Take an action away from a session and its sub-agents.",
    body: schemas.Block,
    run: ({ runtime }, { id, body }) => runtime.sessions.block(id, body.action, { seconds: body.seconds ?? undefined }),
  }),
  route({
    ...FOR_SESSION,
    operation: "unblock",
    path: "/v1/sessions/{id}/unblock",
    summary: "Lift a session's block.",
    body: schemas.Unblock,
    run: ({ runtime }, { id, body }) => runtime.sessions.unblock(id, body.action),
  }),
  route({
    ...OPERATING,
    operation: "blockAll",
    path: "/v1/block",
    summary: "Take an action away from every session, and from requests outside any.",
    body: schemas.Block,
    run: ({ runtime }, { body }) => runtime.sessions.blockAll(body.action, { seconds: body.seconds ?? undefined }),
  }),
  route({
    ...OPERATING,
    operation: "unblockAll",
    path: "/v1/unblock",
    summary: "Undo /v1/block.",
    body: schemas.Unblock,
    run: ({ runtime }, { body }) => runtime.sessions.unblockAll(body.action),
  }),
];
