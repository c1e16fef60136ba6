import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../runtime/digest.js";
import { ifPresent, makePrivateFolder } from "../../runtime/files/disk.js";
import { secretFile } from "../../runtime/key.js";
import type { Runtime } from "../../runtime/runtime.js";
import type { Session } from "../../runtime/session/session.js";
import type { Agent, HookEvent, Progress } from "../agents/agent.js";

/**
 * The sessions of one store. A conversation that is under way while its session has seen no call has read what nobody
 * here knows of: it was forked, the hook was installed in the middle of it, or the state was lost. It is tainted.
 */
export class Conversations {
  readonly #state: string;
  /** Those of which the store is known to have a call. */
  readonly #begun = new Set<string>();

  constructor(state: string) {
    this.#state = state;
  }

  async open(runtime: Runtime, event: HookEvent, agent: Agent): Promise<Session> {
    const { session: id, subAgent } = event;
    const root = this.#begun.has(id) ? await runtime.open({ id }) : await this.#meet(runtime, event, agent);
    return subAgent ? root.spawn({ id: `${id}/${subAgent}` }) : root;
  }

  /** Leaves a mark outside the state folder, which outlasts it. */
  noteCall(id: string): void {
    if (this.#begun.has(id)) return;
    this.#begun.add(id);
    try {
      makePrivateFolder(join(this.#markOf(id), ".."));
      writeFileSync(this.#markOf(id), "");
    } catch {
      // Without a home that can be written to, the transcript alone tells.
    }
  }

  #markOf(id: string): string {
    return join(secretFile("hook"), "conversations", sha256(JSON.stringify([this.#state, id])));
  }

  async #meet(runtime: Runtime, event: HookEvent, agent: Agent): Promise<Session> {
    const { session: id, transcript } = event;
    // Before the store is read, as another hook may be deciding the first call.
    const isMarked = existsSync(this.#markOf(id));
    const isKnown = await runtime.resume(id).then(Boolean, () => false);
    const session = await runtime.open({ id });
    if ((await session.status()).steps > 0) {
      this.noteCall(id);
      return session;
    }
    const text = transcript === undefined ? undefined : ifPresent(() => readFileSync(transcript));
    const progress: Progress = text ? agent.readProgress(text) : "new";
    const carriesHistory = event.kind === "start" && event.carriesHistory;
    if (isMarked || carriesHistory || progress === "used-tools" || (progress === "answered" && !isKnown)) {
      await session.taint("history");
    }
    return session;
  }
}
