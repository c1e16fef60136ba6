import { route } from "./route.js";
import * as schemas from "./schemas.js";

const FOR_SESSION = { access: "operator", errors: ["session_gone"] } as const;
const FOR_ALL = { access: "operator", manifests: "each" } as const;

export const OPERATOR_ROUTES = {
  "GET /v1/sessions": route({
    operation: "listSessions",
    summary: "List the sessions that have not ended.",
    access: "viewer",
    answer: schemas.Sessions,
    run: async ({ runtime: { sessions } }) => ({
      allStopped: await sessions.allStopped(),
      blocked: await sessions.blocks(),
      sessions: await sessions.list(),
    }),
  }),
  "POST /v1/sessions/{id}/stop": route({
    ...FOR_SESSION,
    operation: "stopSession",
    summary: "Deny every call of a session and its sub-agents.",
    run: ({ runtime }, { id }) => runtime.sessions.stop(id),
  }),
  "POST /v1/sessions/{id}/resume": route({
    ...FOR_SESSION,
    operation: "resumeSession",
    summary: "Let a stopped session go on.",
    run: ({ runtime }, { id }) => runtime.sessions.resume(id),
  }),
  "POST /v1/stop": route({
    ...FOR_ALL,
    operation: "stopAll",
    summary: "Deny every call, in a session or outside.",
    run: ({ runtime }) => runtime.sessions.stopAll(),
  }),
  "POST /v1/resume": route({
    ...FOR_ALL,
    operation: "resumeAll",
    summary: "Undo /v1/stop.",
    run: ({ runtime }) => runtime.sessions.resumeAll(),
  }),
  "POST /v1/sessions/{id}/pin": route({
    ...FOR_SESSION,
    operation: "pin",
    summary: "Hold a session and its sub-agents to this profile as well as their own.",
    body: schemas.Pin,
    run: ({ runtime }, { id, body }) => runtime.sessions.pin(id, body.profile),
  }),
  "POST /v1/sessions/{id}/unpin": route({
    ...FOR_SESSION,
    operation: "unpin",
    summary: "Lift a session's pin.",
    run: ({ runtime }, { id }) => runtime.sessions.unpin(id),
  }),
  "POST /v1/sessions/{id}/block": route({
    ...FOR_SESSION,
    operation: "block",
    summary: "Take an action away from a session and its sub-agents.",
    body: schemas.Block,
    run: ({ runtime }, { id, body }) => runtime.sessions.block(id, body.action, { seconds: body.seconds ?? undefined }),
  }),
  "POST /v1/sessions/{id}/unblock": route({
    ...FOR_SESSION,
    operation: "unblock",
    summary: "Lift a session's block.",
    body: schemas.Unblock,
    run: ({ runtime }, { id, body }) => runtime.sessions.unblock(id, body.action),
  }),
  "POST /v1/block": route({
    operation: "blockAll",
    summary: "Take an action away from every session, and from requests outside any.",
    access: "operator",
    body: schemas.Block,
    run: ({ runtime }, { body }) => runtime.sessions.blockAll(body.action, { seconds: body.seconds ?? undefined }),
  }),
  "POST /v1/unblock": route({
    operation: "unblockAll",
    summary: "Undo /v1/block.",
    access: "operator",
    body: schemas.Unblock,
    run: ({ runtime }, { body }) => runtime.sessions.unblockAll(body.action),
  }),
};
