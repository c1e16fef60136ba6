import { randomUUID } from "node:crypto";
import { setImmediate as letOthersRun } from "node:timers/promises";
import { getOrInsert } from "../../ir/maps.js";
import { secondsNow } from "../../runtime/facilities.js";
import type { Ledger } from "../../runtime/ledger/ledger.js";
import type { CallProvenance, ToolOutput } from "../../runtime/provenance/index.js";
import {
  addSlice,
  applyNextSlice,
  beginBacklog,
  commitBacklog,
  type Slice,
} from "../../runtime/provenance/storage/backlog.js";
import type { StoredSession } from "../../runtime/registry.js";
import { type RecordOutput, recordReading } from "../../runtime/session/record.js";
import type { ReportedResult, Services, Settlement } from "../../runtime/session/services.js";
import { prefixed } from "../../runtime/session/shadow.js";
import { applyChanges, type State } from "../../runtime/state.js";
import type { Transaction } from "../../runtime/stores/store.js";
import { recordIfQuick } from "./quick.js";
import type { OutputThread } from "./thread.js";

/** An output that one policy's provenance has yet to read. */
interface Task {
  readonly ledger: Ledger;
  readonly isShadow: boolean;
  readonly ticket: CallProvenance;
  readonly result: ToolOutput;
}

/** Its changes wait in the session's backlog. */
interface Prepared extends Task {
  readonly owner: string;
  readonly few: Slice;
}

/** After so many rounds that another process or a reload has spoilt, the output is recorded in one step. */
const MOST_ROUNDS = 3;

/** Gives up a transaction. */
const UNPREPARED = new Error("The output must be read first.");

const policyTexts = new WeakMap<Ledger, string>();

function isSame(left: Task, right: Task): boolean {
  const terms = ({ ticket, result }: Task): string => JSON.stringify([ticket, result.isError, result.context]);
  return left.ledger === right.ledger && terms(left) === terms(right);
}

/** Records one reading. All that it changes begins to count in one transaction, as if it were small. */
export class Recording {
  /** Once it is committed. */
  settlement: Settlement | undefined;
  readonly #services: Services;
  readonly #stored: StoredSession;
  readonly #reading: ReportedResult;
  readonly #prepared: Prepared[] = [];
  /** What the last attempt to commit lacked. */
  #left: Task[] = [];

  constructor(services: Services, stored: StoredSession, reading: ReportedResult) {
    this.#services = services;
    this.#stored = stored;
    this.#reading = reading;
  }

  /** False, with nothing changed, if some of the work is neither prepared nor quick. */
  async commit(mayBeSlow = false): Promise<boolean> {
    const now = secondsNow(this.#services);
    try {
      this.settlement = await this.#services.store.transact((transaction) => this.#record(transaction, now, mayBeSlow));
      return true;
    } catch (error) {
      if (error === UNPREPARED) return false;
      throw error;
    }
  }

  async commitSlowly(thread: OutputThread): Promise<void> {
    for (let round = 1, isDone = false; !isDone; round++) {
      // What the thread fails at is left to the last round, which meets the fault itself if there is one.
      for (const task of this.#left) await this.#prepare(task, thread).catch(() => {});
      isDone = await this.commit(round === MOST_ROUNDS);
    }
    // A fault is not this call's, which is recorded: whoever next needs provenance does the rest.
    for (const task of this.#prepared) while (await this.#step(task, applyNextSlice).catch(() => false));
  }

  #record(transaction: Transaction, now: number, mayBeSlow: boolean): Settlement | undefined {
    const { ledgers } = this.#services;
    this.#left = [];
    const record: RecordOutput = (ledger, state, ticket, result) => {
      const task = { ledger, isShadow: ledger !== ledgers.live, ticket, result };
      const ready = this.#prepared.find((other) => isSame(task, other));
      const run = (on: State): void => ledger.provenance.recordOutput(on, ticket, result);
      if (ready && commitBacklog(state, ready.owner)) applyChanges(state, ready.few);
      else if (mayBeSlow) run(state);
      else if (!recordIfQuick(result.output, state, run)) this.#left.push(task);
    };
    const settlement = recordReading({ transaction, ledgers, stored: this.#stored, now }, this.#reading, record);
    if (this.#left.length > 0) throw UNPREPARED;
    return settlement;
  }

  async #prepare(task: Task, thread: OutputThread): Promise<void> {
    const { ledger, ticket, result } = task;
    const owner = randomUUID();
    await this.#step(task, (state) => beginBacklog(state, owner));
    const policy = getOrInsert(policyTexts, ledger, () => JSON.stringify(ledger.policy));
    const { few, slices } = await thread.run({ policy, ticket, result }, async (keys) =>
      this.#services.store.read((transaction) => {
        const state = this.#stateOf(task, transaction);
        return keys.map((key) => state.get(key));
      }),
    );
    for (const slice of slices) if (!(await this.#step(task, (state) => addSlice(state, owner, slice)))) break;
    this.#prepared.unshift({ ...task, owner, few });
  }

  async #step<T>(task: Task, work: (state: State) => T): Promise<T> {
    await letOthersRun();
    return this.#services.store.transact((transaction) => work(this.#stateOf(task, transaction)));
  }

  #stateOf({ isShadow }: Task, transaction: Transaction): State {
    const session = this.#stored.enter(transaction, secondsNow(this.#services));
    return isShadow ? prefixed(session) : session;
  }
}
