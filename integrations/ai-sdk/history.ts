import { randomUUID } from "node:crypto";
import { type Dict, isDict, member } from "../../ir/data.js";
import { sha256 } from "../../runtime/digest.js";
import { partsOf } from "./messages.js";
import type { GuardToolsOptions } from "./options.js";

/** Tells the session what the model has read by other ways than the guarded tools. */
export class History {
  readonly #options: GuardToolsOptions;
  readonly #guarded: ReadonlySet<string>;
  readonly #providerTools: readonly string[];
  /** Most messages come again as the same objects, and the rest with the same text. */
  readonly #readMessages = new WeakSet<object>();
  readonly #readParts = new Set<string>();
  #begun = false;
  #reading: Promise<unknown> = Promise.resolve();

  constructor(options: GuardToolsOptions, guarded: ReadonlySet<string>, providerTools: readonly string[]) {
    this.#options = options;
    this.#guarded = guarded;
    this.#providerTools = providerTools;
  }

  /** In turn, so that no call is decided while another is still reading what went before both. */
  catchUp(messages: readonly unknown[]): Promise<void> {
    const done = this.#reading.then(() => this.#read(messages));
    this.#reading = done.catch(() => {});
    return done;
  }

  async #read(messages: readonly unknown[]): Promise<void> {
    const { session, userMessagesVouch } = this.#options;
    // A new session under an old conversation must not pass for clean.
    const isNewSession = !this.#begun && (await session.status()).steps === 0;
    // A provider's tool runs inside a step, so the model may act on its result before any message shows it.
    if (!this.#begun) for (const tool of this.#providerTools) await this.#take(tool, undefined);
    for (const message of messages) {
      if (!isDict(message) || this.#readMessages.has(message)) continue;
      const words = userMessagesVouch && message.role === "user" ? partsOf(message, "text") : [];
      for (const part of words) await this.#once(part, () => session.hear(String(part.text)));
      for (const part of partsOf(message, "tool-result")) {
        const [tool, { output }] = [String(part.toolName), part];
        if (member(output, "type") === "execution-denied" || (this.#guarded.has(tool) && !isNewSession)) continue;
        await this.#once(part, () => this.#take(tool, member(output, "value") ?? output));
      }
      this.#readMessages.add(message);
    }
    this.#begun = true;
  }

  async #once(part: Dict, read: () => Promise<void>): Promise<void> {
    const digest = sha256(JSON.stringify(part));
    if (this.#readParts.has(digest)) return;
    await read();
    this.#readParts.add(digest);
  }

  /** Under an id that was never let through, it vouches for nothing, and taints unless the manifest says otherwise. */
  #take(tool: string, output: unknown): Promise<void> {
    return this.#options.session.record({ id: randomUUID(), tool }, { output });
  }
}
