import type * as z from "zod";
import type { Access, Person } from "./access.js";
import type { Code } from "./problem.js";
import type { Service } from "./service.js";

export interface RouteInput<Body, Query> {
  /** What stood for `{id}` in the path. */
  readonly id: string;
  /** As it came, since a parsed copy would lack keys such as `__proto__`. */
  readonly body: Body;
  readonly query: Query;
  readonly person: Person | undefined;
}

/** One operation, from which its handling, the checks of its input and its description all come. */
export interface Route<Body = unknown, Query = unknown> {
  readonly operation: string;
  readonly method: "GET" | "POST" | "DELETE";
  readonly path: string;
  readonly summary: string;
  readonly access: Access;
  /** Without a schema, any key of a body or a query is refused. */
  readonly body?: z.ZodType<Body>;
  readonly query?: z.ZodType<Query> & z.ZodObject;
  /** A body that does not fit is left for the policy, which denies and logs it like any other call. */
  readonly decidesBody?: true;
  /** A schema, or the media type of a `Response` that `run` makes itself. Without one the answer has no content. */
  readonly answer?: z.ZodType | string;
  readonly creates?: true;
  /** It adds to what sessions hold, so it is refused while their memory is full. */
  readonly grows?: true;
  /** Those beyond what any route may give. */
  readonly errors?: readonly Code[];
  run(service: Service, input: RouteInput<Body, Query>): unknown;
}

/** Gives `run` the types of the route's schemas. */
export function route<Body, Query>(definition: Route<Body, Query>): Route {
  return definition;
}

export function successStatus({ answer, creates }: Route): 200 | 201 | 204 {
  return creates ? 201 : answer ? 200 : 204;
}
