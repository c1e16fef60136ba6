import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../runtime/digest.js";
import { ifPresent, makePrivateFolder } from "../../runtime/files/disk.js";
import { secretFile } from "../../runtime/key.js";
import type { StateLocation } from "../../runtime/location.js";
import type { Runtime } from "../../runtime/runtime.js";
import { IDLE_SECONDS } from "../../runtime/session/idle.js";
import type { Session } from "../../runtime/session/session.js";
import type { Agent, HookEvent, Progress } from "../agents/agent.js";

const MARK_MILLISECONDS = 3 * IDLE_SECONDS * 1000;

const markFolder = (): string => join(secretFile("hook"), "conversations");

export function removeOldMarks(): void {
  for (const name of ifPresent(() => readdirSync(markFolder())) ?? []) {
    const path = join(markFolder(), name);
    const made = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - made > MARK_MILLISECONDS) rmSync(path, { force: true });
  }
}

function progressIn(transcript: string | undefined, agent: Agent): Progress {
  try {
    return transcript && existsSync(transcript) ? agent.readProgress(readFileSync(transcript)) : "new";
  } catch {
    // One that cannot be read may hold anything.
    return "used-tools";
  }
}

/**
 * The sessions of one store. A conversation that is under way while its session has seen no call has read what nobody
 * here knows of: it was forked, the hook was installed in the middle of it, or the state was lost. It is tainted.
 */
export class Conversations {
  readonly #location: StateLocation;
  /** Those of which the store is known to have a call. */
  readonly #begun = new Set<string>();

  #last: { readonly runtime: Runtime; readonly root: Session; readonly opened: number } | undefined;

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
    try {
      makePrivateFolder(markFolder());
      writeFileSync(this.#markOf(id), "");
    } catch {
      // Without a home that can be written to, the transcript alone tells.
    }
  }

  /** Opening a session tells the store that it is in use, which need not be said at every event. */
  async #reopen(runtime: Runtime, id: string): Promise<Session> {
    const last = this.#last;
    if (last?.runtime === runtime && last.root.id === id && Date.now() - last.opened < 60_000) return last.root;
    this.#last = { runtime, root: await runtime.open({ id, idleSeconds: IDLE_SECONDS }), opened: Date.now() };
    return this.#last.root;
  }

  #markOf(id: string): string {
    return join(markFolder(), sha256(JSON.stringify([this.#location.redis ?? this.#location.folder, id])));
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
