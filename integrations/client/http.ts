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

export type Method = "GET" | "POST" | "DELETE";

export class Http {
  readonly #url: URL;
  readonly #headers: Record<string, string>;
  readonly #options: ConnectOptions;

  constructor(options: ConnectOptions) {
    refuseUnknownOptions("connect", options, { url: true, token: true, manifest: true, timeoutSeconds: true });
    const url = String(options.url || process.env.AHC_URL || "http://127.0.0.1:8484");
    if (!/^https?:\/\//i.test(url))
      throw new TypeError(`The server's address is like http://127.0.0.1:8484, and not "${url}".`);
    this.#url = new URL(url.replace(/\/*$/, "/v1/"));
    this.#headers = { authorization: `Bearer ${(options.token || defaultToken(this.#url)).trim()}` };
    this.#options = options;
  }

  /** It is never sent twice, since the first may have been charged. */
  async send<Answer>(method: Method, path: string, body?: string, waitSeconds = 0, headers = {}): Promise<Answer> {
    const { manifest, timeoutSeconds = 30 } = this.#options;
    const url = new URL(path, this.#url);
    if (manifest) url.searchParams.set("manifest", manifest);
    if (waitSeconds) url.searchParams.set("wait", waitSeconds.toFixed(3));
    let problem: unknown;
    try {
      const milliseconds = Math.ceil(1000 * (timeoutSeconds + waitSeconds));
      const limits = { headersTimeout: milliseconds, bodyTimeout: milliseconds };
      const response = await request(url, { method, body, headers: { ...headers, ...this.#headers }, ...limits });
      const answer = JSON.parse((await response.body.text()) || "null");
      if (response.statusCode < 300) return answer;
      problem = member(answer, "error");
      if (typeof member(problem, "code") !== "string") throw new Error(`The status was ${response.statusCode}.`);
    } catch (cause) {
      throw new ServerError("unreachable", `No ahc server answered at ${url.host}: ${(cause as Error).message}`, {
        cause,
      });
    }
    const [code, message] = [String(member(problem, "code")), String(member(problem, "message"))];
    throw code === "session_gone" ? new SessionGone(message) : new ServerError(code, message);
  }
}
