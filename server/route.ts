import type { IncomingHttpHeaders } from "node:http";
import type * as z from "zod";
import type { Access, HttpCaller } from "./access.js";
import type { ProblemCode } from "./problem.js";
import type { Service } from "./service.js";
import type { SignIn } from "./sign-in.js";

export const METHODS = ["GET", "POST", "PUT", "DELETE"] as const;
type HttpMethod = (typeof METHODS)[number];

export interface ConsoleOptions {
  /** Whether the manifest and its programs may be changed. */
  readonly editing: boolean;
  /** False where agents read the manifest's file themselves, as the hook does. */
  readonly decides: boolean;
}

/** What the routes of a server have in common, whichever manifest they are for. */
export interface Site {
  readonly routes: readonly HttpRoute[];
  readonly signIn: SignIn;
  readonly console?: ConsoleOptions;
}

export interface RouteInput<Body, Query> {
  /** What stood for `{id}` in the path. */
  readonly id: string;
  /** As it came, since a parsed copy would lack keys such as `__proto__`. */
  readonly body: Body;
  readonly query: Query;
  readonly headers: IncomingHttpHeaders;
  readonly caller: HttpCaller;
  readonly site: Site;
  /** For a route that waits: a signal that is aborted when the client leaves or the server closes. */
  readonly leaving: () => AbortSignal;
}

type Output<Schema> = Schema extends z.ZodType ? z.output<Schema> : unknown;
type BodySchema = z.ZodType | undefined;
type QuerySchema = z.ZodObject | undefined;
type AnswerSchema = z.ZodType | string | undefined;

/** One operation, from which its handling, the checks of its input, its description and its types all come. */
export interface RouteDefinition<
  Body extends BodySchema = BodySchema,
  Query extends QuerySchema = QuerySchema,
  Answer extends AnswerSchema = AnswerSchema,
  Operation extends string = string,
> {
  readonly operation: Operation;
  readonly summary: string;
  readonly description?: string;
  readonly access: Access;
  /** Without a schema, any key of a body or a query is refused. */
  readonly body?: Body;
  readonly query?: Query;
  /** A body that does not fit is left for the policy, which denies and logs it like any other call. */
  readonly decidesBody?: true;
  /** A schema, or the media type of a `Response` that `run` makes itself. Without one the answer has no content. */
  readonly answer?: Answer;
  readonly creates?: true;
  /** It adds to what sessions hold, so it is refused while their memory is full. */
  readonly grows?: true;
  /** It changes the manifest or its programs, so it is refused while editing is off. */
  readonly edits?: true;
  /**
   * For a token that reaches several manifests, and a request that names none: the route is run for `each`, or for
   * `any` one. Otherwise it is run for the manifest that knows its `{id}`, and refused if it has none.
   */
  readonly manifests?: "each" | "any";
  /** Those beyond what any route may give. */
  readonly errors?: readonly ProblemCode[];
  run(service: Service, input: RouteInput<Output<Body>, Output<Query>>): unknown;
}

/** Gives `run` the types of the route's schemas, and keeps them for `api.ts`. */
export function route<
  Operation extends string,
  Body extends BodySchema = undefined,
  Query extends QuerySchema = undefined,
  Answer extends AnswerSchema = undefined,
>(definition: RouteDefinition<Body, Query, Answer, Operation>): typeof definition {
  return definition;
}

export type HttpRoute = RouteDefinition & { readonly method: HttpMethod; readonly path: string };

/** A table has each route under the name by which the console calls it, such as `GET /v1/approvals/{id}`. */
export function listRoutes(table: Readonly<Record<string, RouteDefinition>>): HttpRoute[] {
  return Object.entries(table).map(([endpoint, definition]) => {
    const [method, path] = endpoint.split(" ") as [HttpMethod, string];
    return { ...definition, method, path };
  });
}

export function successStatus({ answer, creates }: HttpRoute): 200 | 201 | 204 {
  return creates ? 201 : answer ? 200 : 204;
}
