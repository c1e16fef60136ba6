import { ProgramRefused } from "../programs/registry/registry.js";
import { ApprovalRefused, SessionGone } from "../runtime/index.js";

/** The status of each error that the server gives. */
export const STATUSES = {
  bad_request: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  session_gone: 404,
  method_not_allowed: 405,
  timeout: 408,
  already_answered: 409,
  conflict: 409,
  too_large: 413,
  invalid_manifest: 422,
  too_many_sessions: 429,
  headers_too_large: 431,
  unavailable: 503,
} as const;

export type ProblemCode = keyof typeof STATUSES;

/** Ends a request with an error. */
export class Problem extends Error {
  readonly code: ProblemCode;
  readonly headers: Readonly<Record<string, string>>;

  constructor(code: ProblemCode, message: string, headers: Problem["headers"] = {}) {
    super(message);
    this.code = code;
    this.headers = { "content-type": "application/json", ...headers };
  }

  get status(): number {
    return STATUSES[this.code];
  }

  get body(): string {
    return JSON.stringify({ error: { code: this.code, message: this.message } });
  }

  response(): Response {
    return new Response(this.body, { status: this.status, headers: { ...this.headers } });
  }
}

const REFUSALS = { unknown: "not_found", answered: "already_answered", person: "forbidden" } as const;

/** Undefined for a fault of the server's own. */
export function knownProblem(error: unknown): Problem | undefined {
  if (error instanceof Problem) return error;
  if (error instanceof SessionGone) return new Problem("session_gone", error.message);
  if (error instanceof ApprovalRefused) return new Problem(REFUSALS[error.kind], error.message);
  if (error instanceof ProgramRefused) return new Problem("conflict", error.message);
  // So the runtime refuses what is past one of its limits.
  if (error instanceof RangeError) return new Problem("bad_request", error.message);
  return undefined;
}
