import { setTimeout as sleep } from "node:timers/promises";
import {
  type CallToolRequest,
  type Client,
  INTERNAL_ERROR,
  isInputRequiredResult,
  LOG_LEVEL_META_KEY,
  ProtocolError,
  type Tool,
} from "@modelcontextprotocol/client";
import type { Dict } from "../../ir/data.js";
import { AS_IT_CAME, type McpCaller, type McpMessage, NO_TIMEOUT } from "./caller.js";
import { Subscriptions } from "./subscriptions.js";

const MOST_ROUNDS = 100;
/** Before trying again when the server has nothing to ask, and only is not ready. */
const PAUSE_MILLISECONDS = 250;

/** Sends the client's requests on to a server of either revision. */
export class Upstream {
  readonly client: Client;
  readonly isNew: boolean;
  readonly subscriptions: Subscriptions;
  /** The declared tools that the server has listed so far. */
  readonly tools = new Map<string, Tool>();
  readonly #screen: (question: McpMessage) => Promise<McpMessage>;
  readonly #progress = new Map<unknown, (params: Dict) => void>();
  #tokens = 0;

  constructor(client: Client, screen: (question: McpMessage) => Promise<McpMessage>) {
    this.client = client;
    this.isNew = client.getProtocolEra() === "modern";
    this.subscriptions = new Subscriptions(client);
    this.#screen = screen;
  }

  /** Gives the final result, having put to the caller whatever the server needed first. */
  async send({ method, params }: McpMessage, caller: McpCaller): Promise<Dict> {
    const { progress, logLevel, signal } = caller;
    const progressToken = progress && ++this.#tokens;
    const added = {
      ...(progress && { progressToken }),
      ...(this.isNew && logLevel && { [LOG_LEVEL_META_KEY]: logLevel }),
    };
    const first =
      Object.keys(added).length > 0 ? { ...params, _meta: { ...(params?._meta as Dict), ...added } } : params;
    if (progress) this.#progress.set(progressToken, progress);
    try {
      let result = await this.#request(method, first, signal);
      for (let round = 1; isInputRequiredResult(result); round++) {
        if (round > MOST_ROUNDS) throw new ProtocolError(INTERNAL_ERROR, "The server asks for input without end.");
        const { inputRequests = {}, requestState } = result;
        const answers = Object.entries(inputRequests).map(async ([key, question]) => [
          key,
          await caller.ask(await this.#screen(question as McpMessage)),
        ]);
        if (answers.length === 0) await sleep(PAUSE_MILLISECONDS, undefined, { signal });
        const inputResponses = Object.fromEntries(await Promise.all(answers));
        result = await this.#request(method, { ...first, inputResponses, requestState }, signal);
      }
      return result;
    } finally {
      this.#progress.delete(progressToken);
    }
  }

  hearProgress(params: Dict): void {
    this.#progress.get(params.progressToken)?.(params);
  }

  #request(method: string, params: Dict | undefined, signal: AbortSignal): Promise<Dict> {
    const options = { signal, timeout: NO_TIMEOUT, allowInputRequired: true };
    if (!this.isNew || method !== "tools/call") return this.client.request({ method, params }, AS_IT_CAME, options);
    // Only `callTool` copies arguments to the headers that a tool's schema names. Its output is for the client to check.
    const call = params as CallToolRequest["params"];
    const tool = this.tools.get(call.name);
    return this.client.callTool(call, { ...options, toolDefinition: tool && { ...tool, outputSchema: undefined } });
  }
}
