import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { type Context, Hono } from "hono";
import { methodNotAllowed } from "hono/method-not-allowed";
import type * as z from "zod";
import { admit, type HttpCaller, type Keys, refuseOtherOrigins, rolesOf } from "./access.js";
import { readBody } from "./body.js";
import { dispatch, named } from "./dispatch.js";
import { consolePage } from "./pages.js";
import { knownProblem, Problem } from "./problem.js";
import { type HttpRoute, type Site, successStatus } from "./route.js";
import { Nothing } from "./schemas.js";
import type { Service } from "./service.js";

interface AppOptions extends Site, Keys {
  /** The names that a Host header may have besides loopback's, or undefined for any. */
  readonly hosts: readonly string[] | undefined;
  readonly closing: AbortSignal;
}

interface AppEnv {
  Bindings: HttpBindings;
  Variables: { route?: HttpRoute; hasToken?: boolean; service?: Service };
}

/** The most that is read from a caller with no token. */
const OPEN_BODY_BYTES = 2 ** 20;
const FULL = new Problem("unavailable", "The sessions have filled their memory. End some, or raise --max-memory.");
const READ_ONLY = new Problem("forbidden", "Editing is off. Start the server with --edit.");

function validated(part: "body" | "query", schema: z.ZodType, value: unknown): unknown {
  const { data, error } = schema.safeParse(value);
  // A misspelt key is also a missing one, and its name says more.
  const issue = error?.issues.find(({ code }) => code === "unrecognized_keys") ?? error?.issues[0];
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

/** Aborted when the answer is over or cut off, or the server closes. */
function leavingSignal({ outgoing }: HttpBindings, closing: AbortSignal): AbortSignal {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  closing.addEventListener("abort", abort, { signal: controller.signal });
  outgoing.once("close", abort);
  if (closing.aborted || outgoing.destroyed) abort();
  return controller.signal;
}

export function createApp(site: AppOptions): Hono<AppEnv> {
  const { services, hosts, closing } = site;
  const first = services[0] as Service;
  const app = new Hono<AppEnv>();

  app.use(async (context, next) => {
    const start = performance.now();
    await next();
    const { outgoing } = context.env;
    if (closing.aborted) outgoing.shouldKeepAlive = false;
    const status = outgoing.headersSent ? outgoing.statusCode : context.res.status;
    const { metrics } = context.get("service") ?? first;
    metrics.timeRequest(context.get("route")?.operation ?? "none", status, performance.now() - start);
  });
  app.use(({ env: { incoming } }, next) => {
    refuseOtherOrigins(incoming, hosts);
    refuseMalformed(incoming.url as string);
    return next();
  });

  for (const route of site.routes) {
    const roles = rolesOf(route.access);
    app.on(route.method, route.path.replace("{id}", ":id"), async (context) => {
      const { incoming } = context.env;
      context.set("route", route);
      const caller: HttpCaller = route.access === "anyone" ? { services } : await admit(site, incoming, roles);
      context.set("hasToken", caller.role !== undefined);
      const { manifest, ...fields } = context.req.query();
      const query = validated("query", route.query ?? Nothing, fields);
      const body = route.method === "GET" ? {} : await readBody(context.env, caller.role ? undefined : OPEN_BODY_BYTES);
      if (!route.decidesBody) validated("body", route.body ?? Nothing.nullable(), body);
      const leaving = (): AbortSignal => leavingSignal(context.env, closing);
      const id = context.req.param("id") ?? "";
      const input = { id, body, query, headers: incoming.headers, caller, site, leaving };
      const answer = await dispatch(route, named(caller.services, manifest), (service) => {
        context.set("service", service);
        if (route.grows && service.isFull()) throw FULL;
        if (route.edits && !site.console?.editing) throw READ_ONLY;
        return route.run(service, input);
      });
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
  app.notFound(async ({ req }) => {
    const page = site.console && ["GET", "HEAD"].includes(req.method) ? await consolePage(req.path) : undefined;
    return page ?? new Problem("not_found", "There is no such path. GET /openapi.json lists them.").response();
  });
  app.onError((error, context) => {
    const known = knownProblem(error);
    if (known) return refuse(context, known);
    first.log(`${context.get("route")?.operation} failed: ${JSON.stringify(error.message)}`);
    // The cause may name files and hosts, which only a caller with a token is told.
    const message = context.get("hasToken") ? error.message : "The server cannot reach its store.";
    return refuse(context, new Problem("unavailable", message));
  });
  return app;
}
