import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { type Context, Hono } from "hono";
import * as z from "zod";
import { attempt } from "../ir/attempt.js";
import { admit, type HttpCaller, type Keys, refuseOtherOrigins, rolesOf } from "./access.js";
import { readBody } from "./body.js";
import { dispatch, named } from "./dispatch.js";
import { consolePage } from "./pages.js";
import { knownProblem, Problem } from "./problem.js";
import { type HttpRoute, METHODS, type Site, successStatus } from "./route.js";
import type { Service } from "./service.js";

interface AppOptions extends Site, Keys {
  /** The names that a Host header may have besides loopback's, or undefined for any. */
  readonly hosts: readonly string[] | undefined;
  readonly closing: AbortSignal;
}

type AppEnv = { Bindings: HttpBindings };

/** What has been learnt of a request by the time that it is answered or refused. */
interface Exchange {
  service: Service;
  hasToken: boolean;
}

type Answerer = (context: Context<AppEnv>, exchange: Exchange) => Promise<Response>;

/** The most that is read from a caller with no token. */
const OPEN_BODY_BYTES = 2 ** 20;
const NOTHING = z.strictObject({});
const NO_BODY = NOTHING.nullable();
const UNREACHABLE = new Problem("unavailable", "The server cannot reach its store.");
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
  if (url.includes("%") && attempt(() => decodeURIComponent(url)) === undefined) {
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

function answererFor(route: HttpRoute, site: AppOptions): Answerer {
  const { services, closing } = site;
  const roles = rolesOf(route.access);
  return async (context, exchange) => {
    const { env, req } = context;
    const caller: HttpCaller = route.access === "anyone" ? { services } : await admit(site, env.incoming, roles);
    exchange.hasToken = caller.role !== undefined;
    const { manifest, ...fields } = req.query();
    const query = validated("query", route.query ?? NOTHING, fields);
    const body = route.method === "GET" ? {} : await readBody(env, caller.role ? undefined : OPEN_BODY_BYTES);
    if (!route.decidesBody) validated("body", route.body ?? NO_BODY, body);
    const leaving = (): AbortSignal => leavingSignal(env, closing);
    const input = { id: req.param("id") ?? "", body, query, headers: env.incoming.headers, caller, site, leaving };
    const answer = await dispatch(route, named(caller.services, manifest), (service) => {
      exchange.service = service;
      if (route.grows && service.isFull()) throw FULL;
      if (route.edits && !site.console?.editing) throw READ_ONLY;
      return route.run(service, input);
    });
    if (answer instanceof Response) return answer;
    return route.answer ? context.json(answer as object, successStatus(route) as 200) : context.body(null, 204);
  };
}

export function createApp(site: AppOptions): Hono<AppEnv> {
  const first = site.services[0] as Service;
  const app = new Hono<AppEnv>();

  // Not middleware: Hono calls a path's only handler directly, which is quicker.
  const handler = (operation: string, answer: Answerer) => async (context: Context<AppEnv>) => {
    const { incoming, outgoing } = context.env;
    const [start, exchange] = [performance.now(), { service: first, hasToken: false }];
    let response: Response;
    try {
      refuseOtherOrigins(incoming, site.hosts);
      refuseMalformed(incoming.url as string);
      response = await answer(context, exchange);
    } catch (error) {
      const [known, { message }] = [knownProblem(error), error as Error];
      if (!known) first.log(`${operation} failed: ${JSON.stringify(message)}`);
      // The cause may name files and hosts, which only a caller with a token is told.
      response = refuse(context, known ?? (exchange.hasToken ? new Problem("unavailable", message) : UNREACHABLE));
    }
    if (site.closing.aborted) outgoing.shouldKeepAlive = false;
    const status = outgoing.headersSent ? outgoing.statusCode : response.status;
    exchange.service.metrics.timeRequest(operation, status, performance.now() - start);
    return response;
  };

  const answerOthers: Answerer = async ({ req: { method, path } }) => {
    const allow = METHODS.filter((other) => app.router.match(other, path)[0].length > 0).join(", ");
    if (allow) return new Problem("method_not_allowed", `This path takes ${allow}.`, { allow }).response();
    const page = site.console && ["GET", "HEAD"].includes(method) ? await consolePage(path) : undefined;
    return page ?? new Problem("not_found", "There is no such path. GET /openapi.json lists them.").response();
  };

  for (const route of site.routes) {
    app.on(route.method, route.path.replace("{id}", ":id"), handler(route.operation, answererFor(route, site)));
  }
  return app.notFound(handler("none", answerOthers));
}
