import * as z from "zod";
import type { RouteOptions, TaskOutcome, ToolCall } from "../runtime/index.js";
import { SOURCES } from "../runtime/routing/outcome.js";
import { route } from "./route.js";
import * as schemas from "./schemas.js";

const IN_SESSION = { method: "POST", access: "agent", errors: ["session_gone"] } as const;

const call = schemas.Call.omit({ hostAsks: true });
const RouteRequest = call
  .extend({
    candidates: z
      .array(z.union([z.string(), call]))
      .nullish()
      .describe("Models to make the call with, or whole calls. By default, those that have a price or a weight."),
  })
  .meta({ id: "RouteRequest" });

const Routes = z
  .object({
    routes: z.array(
      z.object({
        call,
        model: z.string(),
        success: z.number(),
        cost: z.number(),
        evidence: z.number(),
        explored: z.literal(true).optional(),
      }),
    ),
  })
  .meta({ id: "Routes" });

const Outcome = z
  .strictObject({
    id: z.string().describe("The id that the check gave."),
    success: z.boolean(),
    source: z.enum(Object.keys(SOURCES) as (keyof typeof SOURCES)[]).nullish(),
    infrastructure: z.boolean().nullish().describe("The failure says nothing of the model."),
  })
  .meta({ id: "Outcome" });

export const ROUTING_ROUTES = [
  route({
    ...IN_SESSION,
    operation: "route",
    path: "/v1/sessions/{id}/route",
    summary: "Rank the models that the policy would allow for a call now, by success for the cost.",
    body: RouteRequest,
    answer: Routes,
    async run({ runtime }, { id, body: { candidates, ...asked } }) {
      return { routes: await (await runtime.resume(id)).route(asked as ToolCall, { candidates } as RouteOptions) };
    },
  }),
  route({
    ...IN_SESSION,
    operation: "outcome",
    path: "/v1/sessions/{id}/outcome",
    summary: "Log whether the model of a call did its task.",
    body: Outcome,
    grows: true,
    run: async ({ runtime }, { id, body: { id: made, ...outcome } }) =>
      (await runtime.resume(id)).outcome(made, outcome as TaskOutcome),
  }),
];
