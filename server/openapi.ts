import * as z from "zod";
import type { Access } from "./access.js";
import { type Code, STATUSES } from "./problem.js";
import { type Route, successStatus } from "./route.js";
import { ANSWERS, BODIES } from "./schemas.js";

const BEARERS = {
  agent: "The token of the agent's host.",
  approver: "An enrolled person's own credential.",
  operator: "The operator's token.",
};

const SECURITY: Record<Access, readonly (keyof typeof BEARERS)[]> = {
  anyone: [],
  agent: ["agent", "operator"],
  approver: ["approver", "operator"],
  operator: ["operator"],
};

function json(name: string): object {
  return { "application/json": { schema: { $ref: `#/components/schemas/${name}` } } };
}

function errorsOf({ access, body, errors = [] }: Route): Code[] {
  const ofToken: Code[] = access === "anyone" ? [] : ["unauthorized"];
  const ofBody: Code[] = body ? ["timeout", "too_large"] : [];
  return ["bad_request", "forbidden", "unavailable", ...ofToken, ...ofBody, ...errors];
}

function describeRoute(route: Route): object {
  const { operation, summary, path, access, body, answer } = route;
  const content = answer === "text" ? { "text/plain": { schema: { type: "string" } } } : answer && json(answer);
  const errors = errorsOf(route).map((code) => [STATUSES[code], { description: code, content: json("Error") }]);
  return {
    operationId: operation,
    summary,
    security: SECURITY[access].map((bearer) => ({ [bearer]: [] })),
    parameters: path.includes("{id}") ? [{ name: "id", in: "path", required: true, schema: { type: "string" } }] : [],
    requestBody: body && { required: !BODIES[body].safeParse({}).success, content: json(body) },
    responses: { [successStatus(route)]: { description: "Done.", content }, ...Object.fromEntries(errors) },
  };
}

function mapValues<From>(record: Record<string, From>, convert: (value: From) => object): object {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, convert(value)]));
}

export function describeRoutes(routes: readonly Route[]): object {
  const paths: Record<string, object> = {};
  for (const route of routes) {
    paths[route.path] = { ...paths[route.path], [route.method.toLowerCase()]: describeRoute(route) };
  }
  return {
    openapi: "3.1.0",
    info: {
      title: "ahc",
      version: "1",
      description: "Decides an agent's tool calls. Run a tool only on status 200 with the verdict allow.",
    },
    paths,
    components: {
      schemas: mapValues<z.ZodType>({ ...BODIES, ...ANSWERS }, (schema) => ({
        ...z.toJSONSchema(schema),
        $schema: undefined,
      })),
      securitySchemes: mapValues(BEARERS, (description) => ({ type: "http", scheme: "bearer", description })),
    },
  };
}
