import { existsSync, readFileSync } from "node:fs";
import { request } from "undici";
import { member } from "../../ir/data.js";
import { refuseUnknownOptions } from "../../ir/options.js";
import { SessionGone } from "../../runtime/index.js";
import { secretFile } from "../../runtime/key.js";

export interface ConnectOptions {
  /** By default `AHC_URL`, or else `http://127.0.0.1:8484`. */
  readonly url?: string | URL;
  /** The agent's. By default `AHC_AGENT_TOKEN`, or else, for a server on this machine, the file that it made. */
  readonly token?: string;
  /** Which one, where the server has several. */
  readonly manifest?: string;
  /** For each request. 30 by default. */
  readonly timeoutSeconds?: number;
}

/** The server refused a request or, with the code `unreachable`, gave no answer that can be read. */
export class ServerError extends Error {
  override readonly name = "ServerError";
  readonly code: string;

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

function defaultToken({ hostname }: URL): string {
  if (process.env.AHC_AGENT_TOKEN) return process.env.AHC_AGENT_TOKEN;
  const file = secretFile("agent.token");
  if (["127.0.0.1", "localhost", "[::1]"].includes(hostname) && existsSync(file)) return readFileSync(file, "utf8");
  throw new TypeError("There is no token for the server. Give one, or set AHC_AGENT_TOKEN.");
}

export type HttpMethod = "GET" | "POST" | "DELETE";

/** A request is never sent twice, since the first may have been charged. */
export type Send = <Answer>(
  method: HttpMethod,
  path: string,
  body?: string,
  waitSeconds?: number,
  headers?: object,
) => Promise<Answer>;

export function sender(options: ConnectOptions): Send {
  refuseUnknownOptions("connect", options, { url: true, token: true, manifest: true, timeoutSeconds: true });
  const { manifest, timeoutSeconds = 30 } = options;
  const given = String(options.url || process.env.AHC_URL || "http://127.0.0.1:8484");
  if (!/^https?:\/\//i.test(given))
    throw new TypeError(`The server's address is like http://127.0.0.1:8484, and not "${given}".`);
  const base = new URL(given.replace(/\/*$/, "/v1/"));
  const authorization = `Bearer ${(options.token || defaultToken(base)).trim()}`;

  return async (method, path, body, waitSeconds = 0, headers = {}) => {
    const url = new URL(path, base);
    if (manifest) url.searchParams.set("manifest", manifest);
    if (waitSeconds) url.searchParams.set("wait", waitSeconds.toFixed(3));
    let problem: unknown;
    try {
      const milliseconds = Math.ceil(1000 * (timeoutSeconds + waitSeconds));
      const limits = { headersTimeout: milliseconds, bodyTimeout: milliseconds };
      const response = await request(url, { method, body, headers: { ...headers, authorization }, ...limits });
      const answer = JSON.parse((await response.body.text()) || "null");
      if (response.statusCode < 300) return answer;
      problem = member(answer, "error");
      if (typeof member(problem, "code") !== "string") throw new Error(`The status was ${response.statusCode}.`);
    } catch (cause) {
      const message = `No ahc server answered at ${url.host}: ${(cause as Error).message}`;
      throw new ServerError("unreachable", message, { cause });
    }
    const [code, message] = [String(member(problem, "code")), String(member(problem, "message"))];
    throw code === "session_gone" ? new SessionGone(message) : new ServerError(code, message);
  };
}
