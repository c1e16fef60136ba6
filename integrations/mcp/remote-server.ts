import { randomUUID } from "node:crypto";
import {
  INTERNAL_ERROR,
  isJSONRPCRequest,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type RequestId,
  SdkHttpError,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type Transport,
  type TransportSendOptions,
} from "@modelcontextprotocol/client";
import { member } from "../../ir/data.js";
import { inTime } from "../../runtime/in-time.js";
import { messageFetch } from "./fetch.js";

export interface ServerAddress {
  readonly url: URL;
  readonly headers: Headers;
}

/** `sse` is the HTTP+SSE transport of revision 2024-11-05. */
export type HttpTransport = "streamable" | "sse";

const START_MILLISECONDS = 30_000;

export function httpStatusOf(error: unknown): number | undefined {
  if (error instanceof SseError) return error.code;
  return error instanceof SdkHttpError ? error.status : undefined;
}

function startedInTime<Value>(work: Promise<Value>): Promise<Value> {
  return inTime(work, START_MILLISECONDS, "The server did not start a session in time.");
}

/** A server over HTTP. When it has forgotten our session, another is started, and neither client notices. */
export class RemoteServer implements Transport {
  onmessage: Transport["onmessage"];
  onerror: Transport["onerror"];
  onclose: Transport["onclose"];
  readonly hasPerRequestStream: boolean;
  readonly #address: ServerAddress;
  #http: Transport;
  /** What a new session must be told again: `initialize` first, then the level of logs and each subscription. */
  readonly #standing = new Map<string, JSONRPCRequest>();
  /** Who takes the response to each request under way. */
  readonly #awaited = new Map<unknown, (response: JSONRPCMessage) => void>();
  /** Settles when the session is started. Absent once it is lost. */
  #session: Promise<void> | undefined = Promise.resolve();

  constructor(address: ServerAddress, transport: HttpTransport) {
    this.#address = address;
    this.hasPerRequestStream = transport === "streamable";
    this.#http = this.#newTransport();
  }

  start(): Promise<void> {
    return startedInTime(this.#http.start());
  }

  setProtocolVersion(version: string): void {
    this.#http.setProtocolVersion?.(version);
  }

  async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if (!isJSONRPCRequest(message)) {
      if ("method" in message && message.method === "notifications/cancelled")
        this.#awaited.delete(message.params?.requestId);
      return this.#http.send(message, options);
    }
    const take = (response: JSONRPCMessage): void => {
      if ("result" in response) this.#remember(message);
      this.onmessage?.(response);
    };
    for (let isRetry = false; ; isRetry = true) {
      this.#session ??= this.#renew();
      const session = this.#session;
      await session;
      try {
        return await this.#post(message, take, options);
      } catch (error) {
        // The server has not looked at a request that it answers so, and it is safe to send again.
        if (isRetry || !this.#isLost(error)) throw error;
        if (this.#session === session) this.#session = undefined;
      }
    }
  }

  async close(): Promise<void> {
    const http = this.#http;
    if (http instanceof StreamableHTTPClientTransport) {
      const timer = setTimeout(() => http.close(), 1000);
      // A server that is down has no session to end.
      await http.terminateSession().catch(() => {});
      clearTimeout(timer);
    }
    await http.close();
    this.onclose?.();
  }

  #newTransport(): Transport {
    const { url, headers } = this.#address;
    // A failure to send is reported through `onerror`.
    const fetch = messageFetch((response) => void http.send(response as JSONRPCMessage).catch(() => {}));
    const Http = this.hasPerRequestStream ? StreamableHTTPClientTransport : SSEClientTransport;
    const http: Transport = new Http(url, { requestInit: { headers }, fetch });
    http.onmessage = (message) => this.#receive(message);
    http.onerror = (error) => {
      // The SDK leaves the status out. This is the very error that it goes on to throw.
      if (error instanceof SdkHttpError) error.message = `HTTP ${error.status} ${error.statusText}. ${error.message}`;
      if (error instanceof SseError) {
        // An HTTP+SSE session ends with its stream.
        void http.close();
        this.#session = undefined;
        for (const id of this.#awaited.keys()) this.#abandon(id as RequestId);
      }
      if (!this.#isLost(error)) this.onerror?.(error);
    };
    return http;
  }

  #isLost(error: unknown): boolean {
    return httpStatusOf(error) === 404 && this.#http.sessionId !== undefined;
  }

  async #post(
    request: JSONRPCRequest,
    take: (response: JSONRPCMessage) => void,
    options?: TransportSendOptions,
  ): Promise<void> {
    const { id } = request;
    this.#awaited.set(id, take);
    options?.requestSignal?.addEventListener("abort", () => this.#awaited.delete(id));
    const onRequestStreamEnd = (): void => {
      if (!options?.onRequestStreamEnd) this.#abandon(id);
      this.#awaited.delete(id);
      options?.onRequestStreamEnd?.();
    };
    await this.#http.send(request, { ...options, onRequestStreamEnd }).catch((error: unknown) => {
      this.#awaited.delete(id);
      throw error;
    });
  }

  #receive(message: JSONRPCMessage): void {
    const id = "method" in message ? undefined : message.id;
    const take = this.#awaited.get(id) ?? this.onmessage;
    this.#awaited.delete(id);
    take?.(message);
  }

  /** No time limit would end the wait for an answer that can no longer come. */
  #abandon(id: RequestId): void {
    const error = { code: INTERNAL_ERROR, message: "The connection broke before the server had answered." };
    if (this.#awaited.has(id)) this.#receive({ jsonrpc: "2.0", id, error });
  }

  #remember(request: JSONRPCRequest): void {
    const { method, params } = request;
    if (method === "initialize" || method === "logging/setLevel") this.#standing.set(method, request);
    if (method === "resources/subscribe") this.#standing.set(`resource ${params?.uri}`, request);
    if (method === "resources/unsubscribe") this.#standing.delete(`resource ${params?.uri}`);
  }

  async #renew(): Promise<void> {
    const repeat = (request: JSONRPCRequest): Promise<JSONRPCMessage> =>
      startedInTime(
        new Promise((resolve, reject) => this.#post({ ...request, id: randomUUID() }, resolve).catch(reject)),
      );
    const [initialize, ...others] = this.#standing.values();
    try {
      if (!this.hasPerRequestStream) {
        this.#http = this.#newTransport();
        await this.start();
      }
      const response = await repeat(initialize as JSONRPCRequest);
      if (!("result" in response))
        throw new Error(`The server refuses a new session: ${member(member(response, "error"), "message")}`);
      this.setProtocolVersion(String(response.result.protocolVersion));
      await this.#http.send({ jsonrpc: "2.0", method: "notifications/initialized" });
      await Promise.all(others.map(repeat));
    } catch (error) {
      if (!this.hasPerRequestStream) await this.#http.close();
      this.#session = undefined;
      throw error;
    }
  }
}
