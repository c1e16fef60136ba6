import { Client, type ClientCapabilities, type Implementation, type Transport } from "@modelcontextprotocol/client";
import { type Dict, isDict, member } from "../../ir/data.js";
import { type McpMessage, NO_TIMEOUT } from "./caller.js";
import { type HttpTransport, httpStatusOf, RemoteServer, type ServerAddress } from "./remote-server.js";
import { type ServerCommand, ServerProcess } from "./server-process.js";

export type ServerTarget = ServerCommand | ServerAddress;

/** What the client said of itself in its first request. */
export interface Greeting {
  readonly isNew: boolean;
  readonly info: unknown;
  readonly capabilities: unknown;
}

interface Listener {
  question(question: McpMessage, signal: AbortSignal): Promise<Dict>;
  notification(notification: McpMessage): Promise<void>;
  /** Something to tell the operator. */
  trouble(error: Error): void;
  ended(): void;
}

/** Some old servers never answer a method that they do not know. */
const PROBE_MILLISECONDS = 5000;

/** Only what the proxy can carry and screen: no tasks or extensions, and sampling without tools or context. */
function carried(capabilities: unknown): ClientCapabilities {
  const [roots, elicitation, sampling] = ["roots", "elicitation", "sampling"].map((name) => member(capabilities, name));
  return {
    ...(isDict(roots) && { roots }),
    ...(isDict(elicitation) && { elicitation }),
    ...(isDict(sampling) && { sampling: {} }),
  } as ClientCapabilities;
}

/** The way to the server, from before the handshake until the end. */
export class ServerConnection {
  readonly #target: ServerTarget;
  readonly #listener: Listener;
  #transport: Transport;
  #closing = false;

  constructor(target: ServerTarget, listener: Listener) {
    this.#target = target;
    this.#listener = listener;
    this.#transport = this.#newTransport();
  }

  /** Starts a command at once, so that one which cannot run fails before any client speaks. */
  async start(): Promise<void> {
    if (!(this.#transport instanceof ServerProcess)) return;
    await this.#transport.start();
    this.#transport.onclose = () => this.#listener.ended();
  }

  /**
   * Tries the client's own revision first, as it needs no translating, then the other, and for an address that takes
   * no POST the HTTP+SSE transport. A failed handshake may end the server.
   */
  async open(greeting: Greeting): Promise<Client> {
    this.#transport.onclose = undefined;
    const errors: unknown[] = [];
    const attempt = (tryNew: boolean): Promise<Client | undefined> =>
      this.#handshake(greeting, tryNew).catch((error: unknown) => void errors.push(error));
    const retry = async (tryNew: boolean, http: HttpTransport): Promise<Client | undefined> => {
      await this.#transport.close();
      if (this.#closing) return undefined;
      this.#transport = this.#newTransport(http);
      return attempt(tryNew);
    };
    const withStatus = (statuses: readonly unknown[]): unknown =>
      errors.find((error) => statuses.includes(httpStatusOf(error)));
    let client = (await attempt(greeting.isNew)) ?? (await retry(!greeting.isNew, "streamable"));
    if (!client && withStatus([400, 404, 405])) client = await retry(false, "sse");
    if (!client) throw withStatus([401, 403]) ?? errors[0];
    return client;
  }

  async close(): Promise<void> {
    this.#closing = true;
    await this.#transport.close();
  }

  #newTransport(http: HttpTransport = "streamable"): Transport {
    const target = this.#target;
    return "command" in target ? new ServerProcess(target) : new RemoteServer(target, http);
  }

  async #handshake({ info, capabilities }: Greeting, tryNew: boolean): Promise<Client> {
    const listener = this.#listener;
    const probe = "command" in this.#target ? { timeoutMs: PROBE_MILLISECONDS } : {};
    const client = new Client(isDict(info) ? (info as Implementation) : { name: "ahc-proxy", version: "1" }, {
      capabilities: carried(capabilities),
      versionNegotiation: { mode: tryNew ? "auto" : "legacy", probe },
    });
    client.fallbackRequestHandler = (request, { mcpReq }) => listener.question(request, mcpReq.signal);
    client.fallbackNotificationHandler = (notification) => listener.notification(notification);
    client.removeNotificationHandler("notifications/progress");
    await client.connect(this.#transport, "command" in this.#target ? { timeout: NO_TIMEOUT } : {});
    client.onerror = (error) => this.#closing || listener.trouble(error);
    client.onclose = () => listener.ended();
    return client;
  }
}
