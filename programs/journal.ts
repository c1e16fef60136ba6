import { randomUUID } from "node:crypto";
import type { Run, RunHost } from "../runtime/session/run.js";
import type { Json, State } from "../runtime/state.js";
import { RunFailure } from "./failure.js";
import type { CallAnswer } from "./sandbox/messages.js";

export interface JournalEntry {
  /** Of the tool and its arguments, to tell that the program has made the same call again. */
  readonly digest: string;
  readonly decision: Run["calls"][number];
  /** Absent while the tool runs. */
  readonly answer?: CallAnswer;
}

interface JournalHead {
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
const write = (state: State, key: string, value: JournalHead | JournalEntry): void =>
  state.set(key, value as unknown as Json);

export const runTaken = (): RunFailure => new RunFailure("RUN_TAKEN", "Another process has taken up this run.");

/**
 * A run's calls and their answers, in the session's state. The program is played again from its start, and is given
 * these in place of calls. A run that nobody knows the id of cannot be taken up, so is not stored until it waits.
 */
export class RunJournal {
  readonly id: string;
  readonly head: JournalHead;
  readonly entries: JournalEntry[];
  readonly #host: RunHost;
  readonly #key: string;
  readonly #isStored: boolean;

  private constructor(host: RunHost, id: string, head: JournalHead, entries: JournalEntry[], isStored: boolean) {
    this.id = id;
    this.head = head;
    this.entries = entries;
    this.#host = host;
    this.#key = keyOf(host, id);
    this.#isStored = isStored;
  }

  /** With no id, that of the run of this program and input that has waited and has yet to end, if there is one. */
  static open(host: RunHost, digest: string, given: string | undefined): Promise<RunJournal> {
    const first: JournalHead = { digest, nonce: randomUUID(), began: host.now(), length: 0, attempt: 0 };
    return host.transact((state) => {
      const id = given ?? read<string>(state, waitingKey(host, digest));
      if (id === undefined) return new RunJournal(host, first.nonce, first, [], false);
      const key = keyOf(host, id);
      const found = read<JournalHead>(state, key) ?? first;
      if (found.digest !== digest) throw new Error(`The run ${JSON.stringify(id)} has another program or input.`);
      const entries = Array.from(
        { length: found.length },
        (_, index) => read(state, `${key}:${index}`) as JournalEntry,
      );
      // The process that made an unanswered call may be alive, and is left to go on.
      const isFree = !found.outcome && entries.every((entry) => entry?.answer);
      const head = isFree ? { ...found, attempt: found.attempt + 1 } : found;
      if (isFree) write(state, key, head);
      return new RunJournal(host, id, head, entries, true);
    });
  }

  get decisions(): Run["calls"] {
    return this.entries.map(({ decision }) => decision);
  }

  /** In the transaction that checks or records the call. False if the run has ended, or another process has it. */
  store(state: State, index: number, entry: JournalEntry): boolean {
    if (!this.#isStored) return true;
    const head = this.#ownHead(state);
    if (head && index >= head.length) write(state, this.#key, { ...head, length: index + 1 });
    if (head) write(state, `${this.#key}:${index}`, entry);
    return head !== undefined;
  }

  /** For a call that was denied. */
  async add(entry: JournalEntry): Promise<void> {
    const index = this.entries.length;
    if (this.#isStored && !(await this.#host.transact((state) => this.store(state, index, entry)))) throw runTaken();
    this.entries.push(entry);
  }

  suspend(): Promise<void> {
    return this.#host.transact((state) => {
      if (this.#isStored && !this.#ownHead(state)) throw runTaken();
      if (!this.#isStored) {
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
      const head = this.#ownHead(state);
      if (!head) return;
      const waiting = waitingKey(this.#host, this.head.digest);
      if (state.get(waiting) === this.id) state.delete(waiting);
      for (let index = 0; index < head.length; index++) state.delete(`${this.#key}:${index}`);
      write(state, this.#key, { ...this.head, length: 0, outcome: JSON.parse(JSON.stringify(outcome)) });
    });
  }

  #ownHead(state: State): JournalHead | undefined {
    const head = read<JournalHead>(state, this.#key);
    return head?.attempt === this.head.attempt && !head.outcome ? head : undefined;
  }
}

/** Sub-agents share their root's state, but not its runs. */
function keyOf({ session }: RunHost, id: string): string {
  return `run${JSON.stringify([session, id])}`;
}

function waitingKey({ session }: RunHost, digest: string): string {
  return `waiting${JSON.stringify([session, digest])}`;
}
