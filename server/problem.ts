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
  too_large: 413,
  invalid_manifest: 422,
  too_many_sessions: 429,
  headers_too_large: 431,
  unavailable: 503,
} as const;

export type Code = keyof typeof STATUSES;

/** Ends a request with an error. */
export class Problem extends Error {
  readonly code: Code;
  readonly headers: readonly string[];

  /** `headers` has names and values in turn. */
  constructor(code: Code, message: string, headers: readonly string[] = []) {
    super(message);
    this.code = code;
    this.headers = headers;
  }

  get status(): number {
    return STATUSES[this.code];
  }

  get body(): string {
    return JSON.stringify({ error: { code: this.code, message: this.message } });
  }
}
