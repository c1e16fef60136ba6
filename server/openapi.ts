import { OpenAPIHono, type RouteConfig } from "@hono/zod-openapi";
import type * as z from "zod";
import { rolesOf } from "./access.js";
import { type ProblemCode, STATUSES } from "./problem.js";
import { type HttpRoute, successStatus } from "./route.js";
import { Failure, ManifestQuery, PathParameters } from "./schemas.js";

const BEARERS = {
  agent: "The token of the agent's host.",
  approver: "An enrolled person's own credential.",
  viewer: "The token that can only read.",
  operator: "The operator's token.",
};

function content(answer: z.ZodType | string): Record<string, { schema: z.ZodType | { type: "string" } }> {
  return typeof answer === "string"
    ? { [answer]: { schema: { type: "string" } } }
    : { "application/json": { schema: answer } };
}

function describeRoute(route: HttpRoute): RouteConfig {
  const { operation, method, path, summary, access, body, query, answer, errors = [] } = route;
  const bearers = access === "anyone" ? [] : rolesOf(access);
  const codes: ProblemCode[] = ["bad_request", "forbidden", "not_found", "unavailable", ...errors];
  if (access !== "anyone") codes.push("unauthorized");
  if (method !== "GET") codes.push("timeout", "too_large");
  return {
    operationId: operation,
    method: method.toLowerCase() as RouteConfig["method"],
    path,
    summary,
    security: bearers.map((bearer) => ({ [bearer]: [] })),
    request: {
      params: path.includes("{id}") ? PathParameters : undefined,
      query: ManifestQuery.extend(query?.shape ?? {}),
      body: body && { required: !body.safeParse({}).success, content: content(body) },
    },
    responses: {
      [successStatus(route)]: { description: "Done.", content: answer && content(answer) },
      ...Object.fromEntries(codes.map((code) => [STATUSES[code], { description: code, content: content(Failure) }])),
    },
  };
}

export function describeRoutes(routes: readonly HttpRoute[]): object {
  const api = new OpenAPIHono();
  for (const route of routes) api.openAPIRegistry.registerPath(describeRoute(route));
  for (const [name, description] of Object.entries(BEARERS)) {
    api.openAPIRegistry.registerComponent("securitySchemes", name, { type: "http", scheme: "bearer", description });
  }
  const description = "Decides an agent's tool calls. Run a tool only on status 200 with the verdict allow.";
  return api.getOpenAPI31Document({ openapi: "3.1.0", info: { title: "ahc", version: "1", description } });
}
