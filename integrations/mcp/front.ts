import {
  METHOD_NOT_FOUND,
  ProtocolError,
  Server,
  type ServerContext,
  SUBSCRIPTION_ID_META_KEY,
} from "@modelcontextprotocol/server";
import { type Dict, isDict } from "../../ir/data.js";
import { AS_IT_CAME, envelopeOf, type McpCaller, type McpMessage, NO_TIMEOUT, progressOf } from "./caller.js";
import { METHODS } from "./methods.js";
import type { GuardedServer } from "./programs.js";
import { Rounds } from "./rounds.js";

const LOG_LEVELS: readonly unknown[] = "debug info notice warning error critical alert emergency".split(" ");
const NOTIFICATIONS = [
  "notifications/tools/list_changed",
  "notifications/prompts/list_changed",
  "notifications/resources/list_changed",
  "notifications/resources/updated",
  "notifications/message",
  "notifications/elicitation/complete",
];

/** The server that the client sees: the real one's name, instructions and capabilities, on the client's revision. */
export class Front {
  readonly server: Server;
  readonly #guarded: GuardedServer;
  /** Only for a client of the new revision. */
  readonly #rounds: Rounds | undefined;
  #logLevel: string | undefined;

  /** `ready` is called once the client may be spoken to. */
  constructor(guarded: GuardedServer, isNew: boolean, ready: () => void) {
    const { client } = guarded.upstream;
    const { tools, resources, prompts, logging, completions } = client.getServerCapabilities() ?? {};
    this.server = new Server(client.getServerVersion() ?? { name: "ahc-proxy", version: "1" }, {
      capabilities: { tools, resources, prompts, logging, completions },
      instructions: client.getInstructions(),
    });
    this.#guarded = guarded;
    this.server.fallbackRequestHandler = (request, context) => this.#serve(request, context);
    if (isNew) {
      this.#rounds = new Rounds();
      ready();
    } else this.#serveOldRevision(ready);
  }

  /** Puts a question of an old server to the client. */
  ask(question: McpMessage, signal: AbortSignal): Promise<Dict> {
    return this.#rounds?.ask(question) ?? this.server.request(question, AS_IT_CAME, { signal, timeout: NO_TIMEOUT });
  }

  async notify({ method, params }: McpMessage): Promise<void> {
    if (!NOTIFICATIONS.includes(method) || (method === "notifications/message" && !this.#wantsLog(params?.level)))
      return;
    if (this.#rounds && method === "notifications/elicitation/complete") return;
    if (!isDict(params?._meta)) return this.server.notification({ method, params });
    // The subscription that it came under is ours, and means nothing to the client.
    const { [SUBSCRIPTION_ID_META_KEY]: _ours, ...meta } = params._meta;
    return this.server.notification({ method, params: { ...params, _meta: meta } });
  }

  /** An old server logs unasked, which a new client does not expect. In every other pairing the server has chosen. */
  #wantsLog(level: unknown): boolean {
    if (!this.#rounds || this.#guarded.upstream.isNew) return true;
    return this.#logLevel !== undefined && LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf(this.#logLevel);
  }

  #serveOldRevision(ready: () => void): void {
    const [{ server }, { upstream }] = [this, this.#guarded];
    server.oninitialized = ready;
    server.setNotificationHandler("notifications/roots/list_changed", async () => {
      // A new server asks for the roots whenever it needs them.
      if (!upstream.isNew) await upstream.client.sendRootsListChanged();
    });
    if (!server.getCapabilities().logging) return;
    this.#logLevel = "debug";
    server.setRequestHandler("logging/setLevel", async ({ params: { level } }) => {
      if (!upstream.isNew) await upstream.client.setLoggingLevel(level);
      this.#logLevel = level;
      return {};
    });
  }

  async #serve({ method, params }: McpMessage, context: ServerContext): Promise<Dict> {
    const handle = METHODS.get(method);
    if (!handle) throw new ProtocolError(METHOD_NOT_FOUND, "Method not found");
    const ends = { ...this.#guarded, server: this.server };
    const work = (caller: McpCaller): Promise<Dict> => handle({ method, params }, caller, ends);
    if (this.#rounds) {
      this.#logLevel = envelopeOf(context).logLevel;
      return this.#rounds.serve({ method, params }, context, work);
    }
    const { signal } = context.mcpReq;
    return work({
      signal,
      capabilities: this.server.getClientCapabilities(),
      logLevel: this.#logLevel,
      progress: progressOf(context),
      ask: (question) => this.ask(question, signal),
    });
  }
}
