import { existsSync, readFileSync } from "node:fs";
import { attempt } from "../../ir/attempt.js";
import type { StateLocation } from "../../runtime/location.js";
import type { Runtime } from "../../runtime/runtime.js";
import { IDLE_SECONDS } from "../../runtime/session/idle.js";
import type { Session } from "../../runtime/session/session.js";
import type { Agent, HookEvent, Progress } from "../agents/agent.js";
import { markFile, writeMark } from "../local/marks.js";

function progressIn(transcript: string | undefined, agent: Agent): Progress {
  if (!transcript || !agent.readProgress || !existsSync(transcript)) return "new";
  // One that cannot be read may hold anything.
  return attempt(() => agent.readProgress?.(readFileSync(transcript))) ?? "used-tools";
}

/**
 * The sessions of one store. A conversation that is under way while its session has seen no call has read what nobody
 * here knows of: it was forked, the hook was installed in the middle of it, or the state was lost. It is tainted.
 */
export class Conversations {
  readonly #location: StateLocation;
  /** Those of which the store is known to have a call. */
  readonly #begun = new Set<string>();
  readonly #last = new WeakMap<Runtime, { readonly root: Session; readonly opened: number }>();

  constructor(location: StateLocation) {
    this.#location = location;
  }

  async open(runtime: Runtime, event: HookEvent, agent: Agent): Promise<Session> {
    const { session: id, subAgent } = event;
    const root = this.#begun.has(id) ? await this.#reopen(runtime, id) : await this.#meet(runtime, event, agent);
    return subAgent ? root.spawn({ id: `${id}/${subAgent}` }) : root;
  }

  /** Leaves a mark outside the state folder, which outlasts it. */
  noteCall(id: string): void {
    if (this.#begun.has(id)) return;
    this.#begun.add(id);
    writeMark(this.#markOf(id));
  }

  /** Opening a session tells the store that it is in use, which need not be said at every event. */
  async #reopen(runtime: Runtime, id: string): Promise<Session> {
    const last = this.#last.get(runtime);
    if (last?.root.id === id && Date.now() - last.opened < 60_000) return last.root;
    const root = await runtime.open({ id, idleSeconds: IDLE_SECONDS });
    this.#last.set(runtime, { root, opened: Date.now() });
    return root;
  }

  #markOf(id: string): string {
    return markFile(this.#location.redis ?? this.#location.folder, id);
  }

  async #meet(runtime: Runtime, event: HookEvent, agent: Agent): Promise<Session> {
    const { session: id, transcript } = event;
    // Before the store is read, as another hook may be deciding the first call.
    const isMarked = existsSync(this.#markOf(id));
    const isKnown = await runtime.resume(id).then(Boolean, () => false);
    const session = await runtime.open({ id, idleSeconds: IDLE_SECONDS });
    if ((await session.status()).steps > 0) {
      this.noteCall(id);
      return session;
    }
    const progress = progressIn(transcript, agent);
    const carriesHistory = event.kind === "start" && event.carriesHistory;
    if (isMarked || carriesHistory || progress === "used-tools" || (progress === "answered" && !isKnown)) {
      await session.taint("history");
    }
    return session;
  }
}
