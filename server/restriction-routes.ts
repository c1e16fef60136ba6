import { route } from "./route.js";
import * as schemas from "./schemas.js";

const FOR_SESSION = { method: "POST", access: "operator", errors: ["session_gone"] } as const;
const FOR_ALL = { method: "POST", access: "operator" } as const;

export const RESTRICTION_ROUTES = [
  route({
    operation: "listTools",
    method: "GET",
    path: "/v1/sessions/{id}/tools",
    summary: "List the tools that a session's level and profile leave it.",
    access: ["agent", "viewer"],
    answer: schemas.Tools,
    errors: ["session_gone"],
    run: async ({ runtime }, { id }) => ({ tools: await (await runtime.resume(id)).tools() }),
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
    ...FOR_ALL,
    operation: "blockAll",
    path: "/v1/block",
    summary: "Take an action away from every session, and from requests outside any.",
    body: schemas.Block,
    run: ({ runtime }, { body }) => runtime.sessions.blockAll(body.action, { seconds: body.seconds ?? undefined }),
  }),
  route({
    ...FOR_ALL,
    operation: "unblockAll",
    path: "/v1/unblock",
    summary: "Undo /v1/block.",
    body: schemas.Unblock,
    run: ({ runtime }, { body }) => runtime.sessions.unblockAll(body.action),
  }),
];
