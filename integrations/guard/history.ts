import { randomUUID } from "node:crypto";
import pLimit from "p-limit";
import { type Dict, isDict, member } from "../../ir/data.js";
import { sha256 } from "../../runtime/digest.js";
import type { GuardOptions } from "./options.js";

/** What a message holds: the user's words, the name of a file that came with them, or a tool's result. */
export type MessagePart =
  { readonly words: string } | { readonly attachment: string } | { readonly tool: string; readonly output: unknown };

/** The content of a user's message, as every framework writes it. Anyone may have written what is not typed text. */
export function userParts(content: unknown): MessagePart[] {
  return [content ?? []].flat().map((part) => {
    if (typeof part === "string") return { words: part };
    const [type, text] = [member(part, "type"), member(part, "text")];
    // In LangChain a text with a `source_type` is a file's.
    const isTyped = (type === "text" || type === "input_text") && member(part, "source_type") === undefined;
    return isTyped ? { words: String(text) } : { attachment: String(member(part, "filename") ?? type) };
  });
}

export interface Conversation {
  /** Reads one of the framework's messages. */
  readonly partsOf: (message: Dict) => MessagePart[];
  /** Whether the adapter records this tool's results itself, as by default. */
  readonly isGuarded?: (tool: string) => boolean;
  /** These run inside a step, so the model may act on a result before any message shows it. */
  readonly providerTools?: readonly string[];
}

/** Tells the session what the model has read by other ways than the guarded tools. */
export class ConversationReader {
  readonly #options: GuardOptions;
  readonly #conversation: Required<Conversation>;
  /** Most messages come again as the same objects, and the rest with the same text. */
  readonly #readMessages = new WeakSet<object>();
  readonly #readParts = new Set<string>();
  #begun = false;
  /** Their list grows if a handoff leads to an agent that was not known. */
  #providerToolsTaken = 0;
  readonly #inTurn = pLimit(1);

  constructor(options: GuardOptions, conversation: Conversation) {
    this.#options = options;
    this.#conversation = { isGuarded: () => true, providerTools: [], ...conversation };
  }

  /** In turn, so that no call is decided while another is still reading what went before both. */
  catchUp(messages: readonly unknown[]): Promise<void> | undefined {
    const isUpToDate = this.#begun && this.#providerToolsTaken === this.#conversation.providerTools.length;
    if (isUpToDate && messages.every((message) => this.#readMessages.has(message as object))) return undefined;
    return this.#inTurn(() => this.#read(messages));
  }

  async #read(messages: readonly unknown[]): Promise<void> {
    const { session, userMessagesVouch } = this.#options;
    const { partsOf, isGuarded, providerTools } = this.#conversation;
    // A new session under an old conversation must not pass for clean.
    const isNewSession = !this.#begun && messages.length > 0 && (await session.status()).steps === 0;
    for (const tool of providerTools.slice(this.#providerToolsTaken)) {
      await this.take({ tool, output: undefined });
      this.#providerToolsTaken++;
    }
    for (const message of messages) {
      if (!isDict(message) || this.#readMessages.has(message)) continue;
      for (const part of partsOf(message)) {
        if ("words" in part && !userMessagesVouch) continue;
        if ("tool" in part && isGuarded(part.tool) && !isNewSession) continue;
        await this.take(part);
      }
      this.#readMessages.add(message);
    }
    this.#begun = true;
  }

  async take(part: MessagePart): Promise<void> {
    const { session } = this.#options;
    const digest = sha256(JSON.stringify(part));
    if (this.#readParts.has(digest)) return;
    if ("words" in part) await session.hear(part.words);
    else if ("attachment" in part) await session.taint("attachment", part.attachment);
    // Under an id that was never let through, a result vouches for nothing, and taints unless the manifest says otherwise.
    else await session.record({ id: randomUUID(), tool: part.tool }, { output: part.output });
    this.#readParts.add(digest);
  }
}
