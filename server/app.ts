import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { type Context, Hono } from "hono";
import { methodNotAllowed } from "hono/method-not-allowed";
import type * as z from "zod";
import { Doorkeeper, refuseBrowsers } from "./access.js";
import { readBody } from "./body.js";
import { knownProblem, Problem } from "./problem.js";
import { type Route, successStatus } from "./route.js";
import { ROUTES } from "./routes.js";
import { Nothing } from "./schemas.js";
import type { Service } from "./service.js";
import type { Tokens } from "./tokens.js";

export interface AppOptions {
  readonly tokens: Tokens;
  /** The names that a Host header may have besides loopback's, or undefined for any. */
  readonly hosts: readonly string[] | undefined;
  readonly isClosing: () => boolean;
  readonly isFull?: () => boolean;
  readonly log: (line: string) => void;
}

interface AppEnv {
  Bindings: HttpBindings;
  Variables: { route?: Route; hasToken?: boolean };
}

const FULL = new Problem("unavailable", "The sessions have filled their memory. End some, or raise --max-memory.");

function validated(part: "body" | "query", schema: z.ZodType, value: unknown): unknown {
  const { data, error } = schema.safeParse(value);
  const issue = error?.issues[0];
  if (!issue) return data;
  const where = issue.path.length > 0 ? `field ${JSON.stringify(issue.path.join("."))}` : part;
  throw new Problem("bad_request", `The ${where} is not valid. ${issue.message.slice(0, 200)}.`);
}

/** Hono would take a malformed escape for the text itself. */
function refuseMalformed(url: string): void {
  try {
    decodeURIComponent(url);
  } catch {
    throw new Problem("bad_request", "The path has a malformed escape.");
  }
}

function refuse({ env: { incoming, outgoing } }: Context<AppEnv>, problem: Problem): Response {
  if (incoming.complete || incoming.headers.expect !== undefined) return problem.response();
  // Ending may close the connection, and a client that is still sending would never read why.
  const { status, headers, body } = problem;
  outgoing.writeHead(status, { ...headers, "content-length": Buffer.byteLength(body) }).write(body);
  incoming.resume().once("end", () => outgoing.end());
  return RESPONSE_ALREADY_SENT;
}

export function createApp(service: Service, { tokens, hosts, isClosing, isFull, log }: AppOptions): Hono<AppEnv> {
  const doorkeeper = new Doorkeeper(tokens, service.runtime.approvals);
  const app = new Hono<AppEnv>();

  app.use(async (context, next) => {
    const start = performance.now();
    await next();
    const { outgoing } = context.env;
    if (isClosing()) outgoing.shouldKeepAlive = false;
    const status = outgoing.headersSent ? outgoing.statusCode : context.res.status;
    service.metrics.timeRequest(context.get("route")?.operation ?? "none", status, performance.now() - start);
  });
  app.use(({ env: { incoming } }, next) => {
    refuseBrowsers(incoming, hosts);
    refuseMalformed(incoming.url as string);
    return next();
  });

  for (const route of ROUTES) {
    app.on(route.method, route.path.replace("{id}", ":id"), async (context) => {
      context.set("route", route);
      const person = await doorkeeper.admit(context.env.incoming, route.access, context.req.param("id"));
      context.set("hasToken", route.access !== "anyone");
      const query = validated("query", route.query ?? Nothing, context.req.query());
      const body = route.method === "GET" ? {} : await readBody(context.env);
      if (!route.decidesBody) validated("body", route.body ?? Nothing.nullable(), body);
      if (route.grows && isFull?.()) throw FULL;
      const answer = await route.run(service, { id: context.req.param("id") ?? "", body, query, person });
      if (answer instanceof Response) return answer;
      return route.answer ? context.json(answer as object, successStatus(route) as 200) : context.body(null, 204);
    });
  }

  app.use(
    methodNotAllowed({
      app,
      onMethodNotAllowed: (_context, methods) => {
        const allow = methods.filter((method) => method !== "HEAD").join(", ");
        return new Problem("method_not_allowed", `This path takes ${allow}.`, { allow }).response();
      },
    }),
  );
  app.notFound(() => new Problem("not_found", "There is no such path. GET /openapi.json lists them.").response());
  app.onError((error, context) => {
    const known = knownProblem(error);
    if (known) return refuse(context, known);
    log(`${context.get("route")?.operation} failed: ${JSON.stringify(error.message)}`);
    // The cause may name files and hosts, which only a caller with a token is told.
    const message = context.get("hasToken") ? error.message : "The server cannot reach its store.";
    return refuse(context, new Problem("unavailable", message));
  });
  return app;
}
