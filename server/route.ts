import type { Access, Person } from "./access.js";
import { type Code, Problem } from "./problem.js";
import { type ANSWERS, BODIES } from "./schemas.js";
import type { Service } from "./service.js";

export interface Input {
  /** What stood for `{id}` in the path. */
  readonly id: string;
  readonly body: unknown;
  readonly person: Person | undefined;
}

/** One operation, from which both its handling and its description come. */
export interface Route {
  readonly operation: string;
  readonly method: "GET" | "POST" | "DELETE";
  readonly path: string;
  readonly summary: string;
  readonly access: Access;
  readonly body?: keyof typeof BODIES;
  /** Without one the answer has no content. */
  readonly answer?: keyof typeof ANSWERS | "text";
  readonly creates?: true;
  /** Those beyond what any route may give. */
  readonly errors?: readonly Code[];
  readonly run: (service: Service, input: Input) => unknown;
}

export function successStatus({ answer, creates }: Route): number {
  return creates ? 201 : answer ? 200 : 204;
}

/** The very body that came, since a parsed copy would lack keys such as `__proto__`. */
export function validated<Body>(name: keyof typeof BODIES, body: unknown): Body {
  const issue = BODIES[name].safeParse(body).error?.issues[0];
  if (!issue) return body as Body;
  const place = issue.path.length > 0 ? `field ${JSON.stringify(issue.path.join("."))}` : "body";
  throw new Problem("bad_request", `The ${place} is not valid. ${issue.message.slice(0, 200)}.`);
}

function decodeId(encoded: string): string {
  try {
    return decodeURIComponent(encoded);
  } catch {
    throw new Problem("bad_request", "The path has a malformed escape.");
  }
}

/** Gives the function that finds a request's route. An id is always the third segment of a path. */
export function router(routes: readonly Route[]): (method: string, url: string) => { route: Route; id: string } {
  const byPath = new Map<string, Route[]>();
  for (const route of routes) byPath.set(route.path, [...(byPath.get(route.path) ?? []), route]);
  return (method, url) => {
    const query = url.indexOf("?");
    const path = query < 0 ? url : url.slice(0, query);
    const [, start, id, rest] = /^(\/v1\/\w+\/)([^/]+)(.*)$/.exec(path) ?? [];
    const found = byPath.get(id === undefined ? path : `${start}{id}${rest}`);
    if (!found) throw new Problem("not_found", "There is no such path. GET /openapi.json lists them.");
    const route = found.find((one) => one.method === (method === "HEAD" ? "GET" : method));
    if (route) return { route, id: id === undefined ? "" : decodeId(id) };
    const allowed = found.map((one) => one.method).join(", ");
    throw new Problem("method_not_allowed", `This path takes ${allowed}.`, ["allow", allowed]);
  };
}
