import { OpenAPIHono, type RouteConfig } from "@hono/zod-openapi";
import * as z from "zod";
import { groupBy } from "../ir/maps.js";
import { rolesOf } from "./access.js";
import * as authoringSchemas from "./authoring/schemas.js";
import * as historySchemas from "./history-schemas.js";
import { PROBLEMS, type ProblemCode } from "./problem.js";
import { type HttpRoute, successStatus } from "./route.js";
import * as schemas from "./schemas.js";

const EXPORTED = Object.entries<z.ZodType>({ ...schemas, ...historySchemas, ...authoringSchemas });
const NAMED = new Map(EXPORTED.map(([id, schema]) => [schema, schema.meta({ id })]));

const manifest = z.string().optional().describe("Its name in lower case, where the token reaches several.");

const ABOUT = `Decides an agent's tool calls. Run a tool only on status 200 with the verdict allow.

A body is UTF-8 JSON, whatever its content type. A null field is absent, and an unknown one is refused, also in a query.
A number that a double would round is read as a string. In \`args\` it passes as a number unless a rule reads it.

With several manifests, \`manifest\` may be left out to name a session or an approval, or to stop, resume or reload all.`;

const BEARERS = {
  agent: "The token of the agent's host.",
  approver: "An enrolled person's own credential.",
  viewer: "The token that can only read.",
  operator: "The operator's token.",
};

function content(answer: z.ZodType | string): Record<string, { schema: z.ZodType | { type: "string" } }> {
  return typeof answer === "string"
    ? { [answer]: { schema: { type: "string" } } }
    : { "application/json": { schema: NAMED.get(answer) ?? answer } };
}

function describeRoute(route: HttpRoute): RouteConfig {
  const { operation, method, path, summary, description, access, body, query, answer, errors = [] } = route;
  const bearers = access === "anyone" ? [] : rolesOf(access);
  const codes: ProblemCode[] = ["bad_request", "forbidden", "not_found", "unavailable", ...errors];
  if (access !== "anyone") codes.push("unauthorized");
  if (method !== "GET") codes.push("timeout", "too_large");
  const byStatus = groupBy(codes, (code) => PROBLEMS[code][0]);
  const failure = (codes: ProblemCode[]) => ({ description: codes.join(" or "), content: content(schemas.Error) });
  return {
    operationId: operation,
    method: method.toLowerCase() as RouteConfig["method"],
    path,
    summary,
    description,
    security: bearers.map((bearer) => ({ [bearer]: [] })),
    request: {
      params: path.includes("{id}") ? z.object({ id: z.string() }) : undefined,
      query: z.object({ manifest, ...query?.shape }),
      body: body && { required: !body.safeParse({}).success, content: content(body) },
    },
    responses: {
      [successStatus(route)]: { description: "Done.", content: answer && content(answer) },
      ...Object.fromEntries(Array.from(byStatus, ([status, codes]) => [status, failure(codes)])),
    },
  };
}

export function describeRoutes(routes: readonly HttpRoute[]): object {
  const api = new OpenAPIHono();
  for (const route of routes) api.openAPIRegistry.registerPath(describeRoute(route));
  for (const [name, description] of Object.entries(BEARERS)) {
    api.openAPIRegistry.registerComponent("securitySchemes", name, { type: "http", scheme: "bearer", description });
  }
  return api.getOpenAPI31Document({ openapi: "3.1.0", info: { title: "ahc", version: "1", description: ABOUT } });
}
