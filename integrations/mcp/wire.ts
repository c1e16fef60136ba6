import { CLIENT_CAPABILITIES_META_KEY, CLIENT_INFO_META_KEY, type JSONRPCMessage } from "@modelcontextprotocol/server";
import { member } from "../../ir/data.js";
import type { Greeting } from "./connect.js";
import { LineTransport } from "./line-transport.js";

interface WireListener {
  /** The SDK serves `subscriptions/listen` itself, so only here can the proxy learn which resources it names. */
  listening(id: unknown, uris: readonly string[]): void;
  cancelled(id: unknown): void;
  ended(): void;
}

/** Standard input and output. Unlike the SDK's transport it outlives its input, so that requests are still answered. */
export class Wire extends LineTransport {
  readonly #listener: WireListener;
  readonly #unanswered = new Set<unknown>();
  #opening: { readonly method: string; readonly params?: unknown } | undefined;
  #isClosed = false;
  #onAnswered: (() => void) | undefined;

  constructor(listener: WireListener) {
    super();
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
    this.attach(process.stdin, process.stdout);
    process.stdin.once("end", () => setImmediate(() => this.#listener.ended()));
  }

  override async send(message: JSONRPCMessage): Promise<void> {
    await super.send(message);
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
    if (this.#isClosed) return;
    this.#isClosed = true;
    process.stdin.destroy();
    this.onclose?.();
    this.#listener.ended();
  }

  protected override receive(message: JSONRPCMessage): void {
    this.#note(message);
    super.receive(message);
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
