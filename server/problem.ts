import { MAX_REQUEST_BYTES, MAX_REQUEST_DEPTH } from "../ir/limits.js";
import { ProgramRefused } from "../programs/registry/registry.js";
import { ApprovalRefused, SessionGone } from "../runtime/index.js";

/** Each error that the server gives: its status, and when. */
export const PROBLEMS = {
  bad_request: [400, `The body is not JSON, nests over ${MAX_REQUEST_DEPTH} deep, or has a wrong field.`],
  unauthorized: [401, "There is no valid token."],
  forbidden: [403, "The token, the Origin or the Host is the wrong one."],
  not_found: [404, "There is no such path, or nothing of that name."],
  session_gone: [404, "The session is unknown, ended or expired."],
  method_not_allowed: [405, "The header Allow has the path's methods."],
  timeout: [408, "The headers took 10 seconds, or the request 20."],
  already_answered: [409, "The approval was answered."],
  conflict: [409, "The policy, its file or the program is not as the request expects."],
  too_large: [413, `The body is past ${MAX_REQUEST_BYTES / 2 ** 20} MiB, or 1 MiB with no token.`],
  invalid_manifest: [422, "The message has the diagnostics."],
  too_many_sessions: [429, "Past --max-sessions, counting sub-agents and those of other servers on the store."],
  headers_too_large: [431, "They are past 16 KiB."],
  unavailable: [503, "Past --max-memory, or the store or log failed. A decision gives deny with ENGINE_ERROR instead."],
} as const;

export type ProblemCode = keyof typeof PROBLEMS;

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
    return PROBLEMS[this.code][0];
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
