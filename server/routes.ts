import { getOrInsert } from "../ir/maps.js";
import { ACCOUNT_ROUTES } from "./account-routes.js";
import { AGENT_ROUTES } from "./agent-routes.js";
import { APPROVAL_ROUTES } from "./approval-routes.js";
import { DRAFT_ROUTES } from "./authoring/draft-routes.js";
import { EDITOR_ROUTES } from "./authoring/editor-routes.js";
import { HEALTH_ROUTES } from "./authoring/health-routes.js";
import { PROGRAM_ROUTES } from "./authoring/program-routes.js";
import { HISTORY_ROUTES } from "./history-routes.js";
import { describeRoutes } from "./openapi.js";
import { OPERATOR_ROUTES } from "./operator-routes.js";
import { POLICY_ROUTES } from "./policy-routes.js";
import { listRoutes, route, type Site } from "./route.js";
import * as schemas from "./schemas.js";
import { SESSION_ROUTES } from "./session-routes.js";

const descriptions = new WeakMap<Site, object>();

const CORE = {
  ...AGENT_ROUTES,
  ...APPROVAL_ROUTES,
  ...OPERATOR_ROUTES,
  ...HISTORY_ROUTES,
  ...SESSION_ROUTES,
  ...POLICY_ROUTES,
  ...ACCOUNT_ROUTES,
  "GET /metrics": route({
    operation: "metrics",
    summary: "Metrics for Prometheus.",
    access: ["agent", "viewer"],
    answer: "text/plain",
    run: async ({ metrics: { registry } }) =>
      new Response(await registry.metrics(), { headers: { "content-type": registry.contentType } }),
  }),
  "GET /health": route({
    operation: "health",
    summary: "Whether the server can reach its store.",
    access: "anyone",
    manifests: "each",
    answer: schemas.Health,
    run: ({ runtime }) => runtime.sessions.allStopped().then(() => ({ status: "ok" })),
  }),
  "GET /openapi.json": route({
    operation: "describe",
    summary: "This description.",
    access: "anyone",
    manifests: "any",
    answer: schemas.Description,
    run: (_service, { site }) => getOrInsert(descriptions, site, () => describeRoutes(site.routes)),
  }),
};

/** Behind the console's Policy, Simulator, Overview and Programs. */
const AUTHORING = { ...EDITOR_ROUTES, ...DRAFT_ROUTES, ...HEALTH_ROUTES, ...PROGRAM_ROUTES };

export type RouteTable = typeof CORE & typeof AUTHORING;
export const ROUTES = listRoutes(CORE);
export const AUTHORING_ROUTES = listRoutes(AUTHORING);
