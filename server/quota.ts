import { randomUUID } from "node:crypto";
import type { Session, SessionControl } from "../runtime/index.js";
import { DISPOSABLE_PREFIX } from "../runtime/session/disposable.js";
import { Problem } from "./problem.js";

const RECOUNT_MILLISECONDS = 1000;

/** Keeps the number of sessions that were opened over HTTP within a limit. */
export class SessionQuota {
  readonly #control: SessionControl;
  readonly #limit: number;
  readonly #onCount: (held: number) => void;
  /** Those found at the last sweep and all opened since. One that has ended leaves a mark until the next. */
  #held = 0;
  #fullUntil = 0;
  #sweeping: Promise<void> | undefined;

  constructor(control: SessionControl, limit: number, onCount: (held: number) => void) {
    this.#control = control;
    this.#limit = limit;
    this.#onCount = onCount;
  }

  async open(open: (id: string) => Promise<Session>): Promise<Session> {
    if (this.#held >= this.#limit && performance.now() >= this.#fullUntil) await this.sweep();
    if (this.#held >= this.#limit) {
      throw new Problem("too_many_sessions", `There are ${this.#limit} sessions. End some, or raise --max-sessions.`);
    }
    this.#held++;
    return open(DISPOSABLE_PREFIX + randomUUID());
  }

  async end(id: string): Promise<void> {
    await this.#control.end(id);
    this.#fullUntil = 0;
  }

  /** Frees what has expired or ended, also where an earlier server or another one opened it. */
  sweep(): Promise<void> {
    this.#sweeping ??= this.#recount().finally(() => {
      this.#sweeping = undefined;
    });
    return this.#sweeping;
  }

  async #recount(): Promise<void> {
    const before = this.#held;
    const kept = await this.#control.prune();
    this.#held += kept - before;
    this.#fullUntil = kept >= this.#limit ? performance.now() + RECOUNT_MILLISECONDS : 0;
    this.#onCount(kept);
  }
}
