import { AGENT_ROUTES } from "./agent-routes.js";
import { describeRoutes } from "./openapi.js";
import { OPERATOR_ROUTES } from "./operator-routes.js";
import type { Route } from "./route.js";
import * as schemas from "./schemas.js";

let description: object | undefined;

export const ROUTES: readonly Route[] = [
  ...AGENT_ROUTES,
  ...OPERATOR_ROUTES,
  {
    operation: "getPolicy",
    method: "GET",
    path: "/v1/policy",
    summary: "Name the policy in force.",
    access: "agent",
    answer: schemas.Policy,
    run: (service) => service.describePolicy(),
  },
  {
    operation: "metrics",
    method: "GET",
    path: "/metrics",
    summary: "Metrics for Prometheus.",
    access: "agent",
    answer: "text/plain",
    run: async ({ metrics: { registry } }) =>
      new Response(await registry.metrics(), { headers: { "content-type": registry.contentType } }),
  },
  {
    operation: "health",
    method: "GET",
    path: "/health",
    summary: "Whether the server can reach its store.",
    access: "anyone",
    answer: schemas.Health,
    run: ({ runtime }) => runtime.sessions.allStopped().then(() => ({ status: "ok" })),
  },
  {
    operation: "describe",
    method: "GET",
    path: "/openapi.json",
    summary: "This description.",
    access: "anyone",
    answer: schemas.Description,
    run: () => (description ??= describeRoutes(ROUTES)),
  },
];
