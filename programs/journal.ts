import { randomUUID } from "node:crypto";
import type { Run, RunHost } from "../runtime/session/run.js";
import type { Json, State } from "../runtime/state.js";
import { RunFailure } from "./failure.js";
import type { CallAnswer } from "./sandbox/messages.js";

interface JournalEntry {
  /** Of the tool and its arguments, to tell that the program has made the same call again. */
  readonly digest: string;
  readonly decision: Run["calls"][number];
  /** Absent while the tool runs. */
  readonly answer?: CallAnswer;
}

interface Head {
  /** Of the program and its input. */
  readonly digest: string;
  /** Begins the ids of its calls. */
  readonly nonce: string;
  readonly began: number;
  readonly length: number;
  /** Counts the times that the run was taken up. Only the latest may add calls. */
  readonly attempt: number;
  readonly outcome?: Run;
}

const read = <T>(state: State, key: string): T | undefined => state.get(key) as T | undefined;
const write = (state: State, key: string, value: Head | JournalEntry): void => state.set(key, value as unknown as Json);

/**
 * A run's calls and their answers, in the session's state. The program is played again from its start, and is given
 * these in place of calls. A run that nobody knows the id of cannot be taken up, so is not stored until it waits.
 */
export class Journal {
  readonly id: string;
  readonly head: Head;
  readonly entries: JournalEntry[];
  readonly #host: RunHost;
  readonly #key: string;
  readonly #isStored: boolean;

  private constructor(host: RunHost, id: string, head: Head, entries: JournalEntry[], isStored: boolean) {
    this.id = id;
    this.head = head;
    this.entries = entries;
    this.#host = host;
    this.#key = keyOf(host, id);
    this.#isStored = isStored;
  }

  /** With no id, that of the run of this program and input that has waited and has yet to end, if there is one. */
  static open(host: RunHost, digest: string, given: string | undefined): Promise<Journal> {
    const first: Head = { digest, nonce: randomUUID(), began: host.now(), length: 0, attempt: 0 };
    return host.transact((state) => {
      const id = given ?? read<string>(state, waitingKey(host, digest));
      if (id === undefined) return new Journal(host, first.nonce, first, [], false);
      const key = keyOf(host, id);
      const found = read<Head>(state, key) ?? first;
      if (found.digest !== digest) throw new Error(`The run ${JSON.stringify(id)} has another program or input.`);
      const entries = Array.from(
        { length: found.length },
        (_, index) => read(state, `${key}:${index}`) as JournalEntry,
      );
      // The process that made an unanswered call may be alive, and is left to go on.
      const isFree = !found.outcome && entries.every((entry) => entry?.answer);
      const head = isFree ? { ...found, attempt: found.attempt + 1 } : found;
      if (isFree) write(state, key, head);
      return new Journal(host, id, head, entries, true);
    });
  }

  /** Before the tool runs. It throws if another process has taken up the run. */
  async add(entry: JournalEntry): Promise<void> {
    const index = this.entries.length;
    if (this.#isStored) {
      await this.#host.transact((state) => {
        this.#requireOwner(state);
        write(state, this.#key, { ...this.head, length: index + 1 });
        write(state, `${this.#key}:${index}`, entry);
      });
    }
    this.entries.push(entry);
  }

  async answer(index: number, answer: CallAnswer): Promise<void> {
    const entry = { ...(this.entries[index] as JournalEntry), answer };
    this.entries[index] = entry;
    if (!this.#isStored) return;
    await this.#host.transact((state) => {
      if (!read<Head>(state, this.#key)?.outcome) write(state, `${this.#key}:${index}`, entry);
    });
  }

  suspend(): Promise<void> {
    return this.#host.transact((state) => {
      if (this.#isStored) this.#requireOwner(state);
      else {
        write(state, this.#key, { ...this.head, length: this.entries.length });
        for (const [index, entry] of this.entries.entries()) write(state, `${this.#key}:${index}`, entry);
      }
      state.set(waitingKey(this.#host, this.head.digest), this.id);
    });
  }

  /** The tools' outputs are dropped, and the outcome is kept. */
  async close(outcome: Run): Promise<void> {
    if (!this.#isStored) return;
    await this.#host.transact((state) => {
      if (!this.#isOwner(state)) return;
      const waiting = waitingKey(this.#host, this.head.digest);
      if (state.get(waiting) === this.id) state.delete(waiting);
      for (const index of this.entries.keys()) state.delete(`${this.#key}:${index}`);
      write(state, this.#key, { ...this.head, length: 0, outcome: JSON.parse(JSON.stringify(outcome)) });
    });
  }

  #requireOwner(state: State): void {
    if (!this.#isOwner(state)) throw new RunFailure("RUN_TAKEN", "Another process has taken up this run.");
  }

  #isOwner(state: State): boolean {
    return read<Head>(state, this.#key)?.attempt === this.head.attempt;
  }
}

/** Sub-agents share their root's state, but not its runs. */
function keyOf({ session }: RunHost, id: string): string {
  return `run${JSON.stringify([session, id])}`;
}

function waitingKey({ session }: RunHost, digest: string): string {
  return `waiting${JSON.stringify([session, digest])}`;
}
