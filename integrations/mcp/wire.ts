import { PassThrough } from "node:stream";
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type JSONRPCMessage,
  type Transport,
} from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { member } from "../../ir/data.js";
import type { Greeting } from "./connect.js";
import { MOST_LINE_BYTES } from "./server-process.js";

export interface WireListener {
  /** The SDK serves `subscriptions/listen` itself, so only here can the proxy learn which resources it names. */
  listening(id: unknown, uris: readonly string[]): void;
  cancelled(id: unknown): void;
  ended(): void;
}

/** Standard input and output. Unlike the SDK's transport it outlives its input, so that requests are still answered. */
export class Wire implements Transport {
  onmessage: Transport["onmessage"];
  onerror: Transport["onerror"];
  onclose: Transport["onclose"];
  readonly #input = new PassThrough();
  readonly #stdio = new StdioServerTransport(this.#input, process.stdout, { maxBufferSize: MOST_LINE_BYTES });
  readonly #listener: WireListener;
  readonly #unanswered = new Set<unknown>();
  #opening: { readonly method: string; readonly params?: unknown } | undefined;
  #onAnswered: (() => void) | undefined;

  constructor(listener: WireListener) {
    this.#listener = listener;
  }

  /** The SDK asks for a server before it delivers the first request, and the real server must hear what that says. */
  greeting(isNew: boolean): Greeting {
    const params = this.#opening?.params;
    const meta = member(params, "_meta");
    return {
      isNew,
      info: isNew ? member(meta, CLIENT_INFO_META_KEY) : member(params, "clientInfo"),
      capabilities: isNew ? member(meta, CLIENT_CAPABILITIES_META_KEY) : member(params, "capabilities"),
    };
  }

  async start(): Promise<void> {
    this.#stdio.onmessage = (message) => {
      this.#note(message);
      this.onmessage?.(message);
    };
    this.#stdio.onerror = (error) => this.onerror?.(error);
    this.#stdio.onclose = () => {
      this.onclose?.();
      this.#listener.ended();
    };
    await this.#stdio.start();
    const ended = (): unknown => setImmediate(() => this.#listener.ended());
    process.stdin.once("end", ended).once("error", ended).pipe(this.#input, { end: false });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    await this.#stdio.send(message);
    if (!("method" in message)) this.#settle(message.id);
  }

  /** Waits until every request has its answer, or the time is up. */
  answered(milliseconds: number): Promise<void> {
    return new Promise((resolve) => {
      if (this.#unanswered.size === 0) resolve();
      this.#onAnswered = resolve;
      setTimeout(resolve, milliseconds).unref();
    });
  }

  async close(): Promise<void> {
    process.stdin.destroy();
    await this.#stdio.close();
  }

  #settle(id: unknown): void {
    this.#unanswered.delete(id);
    if (this.#unanswered.size === 0) this.#onAnswered?.();
  }

  #note(message: JSONRPCMessage): void {
    if (!("method" in message)) return;
    if (message.method === "notifications/cancelled") {
      this.#settle(message.params?.requestId);
      this.#listener.cancelled(message.params?.requestId);
    }
    if (!("id" in message)) return;
    if (!this.#opening || message.method === "initialize") this.#opening = message;
    const uris = member(message.params?.notifications, "resourceSubscriptions");
    if (message.method !== "subscriptions/listen") this.#unanswered.add(message.id);
    else if (Array.isArray(uris)) this.#listener.listening(message.id, uris.map(String));
  }
}
