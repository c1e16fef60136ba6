import type { IncomingMessage, ServerResponse } from "node:http";
import { ApprovalRefused, SessionGone } from "../runtime/index.js";
import { Doorkeeper, refuseBrowsers } from "./access.js";
import { parseBody, readBody } from "./body.js";
import { Problem } from "./problem.js";
import { router, successStatus } from "./route.js";
import { ROUTES } from "./routes.js";
import type { Service } from "./service.js";
import type { Tokens } from "./tokens.js";

export interface HandlerOptions {
  readonly tokens: Tokens;
  /** The names that a Host header may have besides loopback's, or undefined for any. */
  readonly hosts: readonly string[] | undefined;
  readonly isClosing: () => boolean;
  readonly log: (line: string) => void;
}

export type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

const JSON_TYPE = "application/json";
const REFUSALS = { unknown: "not_found", answered: "already_answered", person: "forbidden" } as const;

function knownProblem(error: unknown): Problem | undefined {
  if (error instanceof Problem) return error;
  if (error instanceof SessionGone) return new Problem("session_gone", error.message);
  if (error instanceof ApprovalRefused) return new Problem(REFUSALS[error.kind], error.message);
  // So the runtime refuses what is past one of its limits.
  if (error instanceof RangeError) return new Problem("bad_request", error.message);
  return undefined;
}

export function createHandler(service: Service, { tokens, hosts, isClosing, log }: HandlerOptions): Handler {
  const doorkeeper = new Doorkeeper(tokens, service.runtime.approvals);
  const findRoute = router(ROUTES);

  function send(response: ServerResponse, status: number, type: string, text: string, more: readonly string[]): void {
    const headers = text ? ["content-type", type, "content-length", `${Buffer.byteLength(text)}`, ...more] : [];
    if (isClosing()) headers.push("connection", "close");
    response.writeHead(status, headers);
    const { req: request } = response;
    if (status < 400 || request.complete || request.headers.expect !== undefined) response.end(text);
    else {
      // Ending may close the connection, and a client that is still sending would never read why.
      response.write(text);
      request.resume().once("end", () => response.end());
    }
  }

  return async (request, response) => {
    const start = performance.now();
    let operation = "none";
    let mayExplain = false;
    try {
      refuseBrowsers(request, hosts);
      const { route, id } = findRoute(request.method as string, request.url as string);
      operation = route.operation;
      const identifying = doorkeeper.admit(request, route.access);
      const person = identifying && (await identifying);
      mayExplain = route.access !== "anyone";
      const body = route.body && parseBody(await readBody(request, response));
      const answer = await route.run(service, { id, body, person });
      if (route.answer === "text") send(response, 200, service.metrics.registry.contentType, answer as string, []);
      else send(response, successStatus(route), JSON_TYPE, route.answer ? JSON.stringify(answer) : "", []);
    } catch (error) {
      let problem = knownProblem(error);
      if (!problem) {
        const { message } = error as Error;
        log(`${operation} failed: ${JSON.stringify(message)}`);
        // The cause may name files and hosts, which only a caller with a token is told.
        problem = new Problem("unavailable", mayExplain ? message : "The server cannot reach its store.");
      }
      send(response, problem.status, JSON_TYPE, problem.body, problem.headers);
    }
    service.metrics.timeRequest(operation, response.statusCode, performance.now() - start);
  };
}
