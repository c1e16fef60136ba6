import { randomUUID } from "node:crypto";
import { setImmediate as letOthersRun } from "node:timers/promises";
import { getOrInsert } from "../../ir/maps.js";
import { secondsNow } from "../../runtime/facilities.js";
import type { Ledger } from "../../runtime/ledger/ledger.js";
import type { CallProvenance, ToolOutput } from "../../runtime/provenance/index.js";
import {
  addSlice,
  applyNextSlice,
  applySlice,
  beginBacklog,
  commitBacklog,
  type Slice,
} from "../../runtime/provenance/storage/backlog.js";
import type { StoredSession } from "../../runtime/registry.js";
import { type RecordOutput, recordReading } from "../../runtime/session/record.js";
import type { ReportedResult, Services, Settlement } from "../../runtime/session/services.js";
import { prefixed } from "../../runtime/session/shadow.js";
import type { State } from "../../runtime/state.js";
import type { Transaction } from "../../runtime/stores/store.js";
import { recordIfQuick } from "./quick.js";
import type { OutputThread } from "./thread.js";

/** An output that one policy's provenance has yet to read. */
export interface Task {
  readonly ledger: Ledger;
  readonly isShadow: boolean;
  readonly ticket: CallProvenance;
  readonly result: ToolOutput;
}

/** Its changes wait in the session's backlog. */
export interface Prepared extends Task {
  readonly owner: string;
  readonly few: Slice;
}

/** Gives up a transaction. */
export class Unprepared extends Error {
  readonly tasks: readonly Task[];

  constructor(tasks: readonly Task[]) {
    super("The output must be read first.");
    this.tasks = tasks;
  }
}

const policyTexts = new WeakMap<Ledger, string>();

function isSame(left: Task, right: Task): boolean {
  const terms = ({ ticket, result }: Task): string => JSON.stringify([ticket, result.isError, result.context]);
  return left.ledger === right.ledger && terms(left) === terms(right);
}

/** Records one reading. All that it changes begins to count in one transaction, as if it were small. */
export class Recording {
  readonly #services: Services;
  readonly #stored: StoredSession;
  readonly #reading: ReportedResult;

  constructor(services: Services, stored: StoredSession, reading: ReportedResult) {
    this.#services = services;
    this.#stored = stored;
    this.#reading = reading;
  }

  /** Throws `Unprepared` if some of the work is neither prepared nor quick. */
  async commit(prepared: readonly Prepared[], mayBeSlow = false): Promise<Settlement | undefined> {
    const { store, ledgers } = this.#services;
    const now = secondsNow(this.#services);
    return store.transact((transaction) => {
      const left: Task[] = [];
      const record: RecordOutput = (ledger, state, ticket, result) => {
        const task = { ledger, isShadow: ledger !== ledgers.live, ticket, result };
        const ready = prepared.find((other) => isSame(task, other));
        const run = (on: State): void => ledger.provenance.recordOutput(on, ticket, result);
        if (ready && commitBacklog(state, ready.owner)) applySlice(state, ready.few);
        else if (mayBeSlow) run(state);
        else if (!recordIfQuick(result.output, state, run)) left.push(task);
      };
      const settlement = recordReading(transaction, ledgers, this.#stored, this.#reading, now, record);
      if (left.length > 0) throw new Unprepared(left);
      return settlement;
    });
  }

  async prepare(task: Task, thread: OutputThread): Promise<Prepared> {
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
    return { ...task, owner, few };
  }

  /** A fault is not this call's, which is recorded: whoever next needs provenance does the rest. */
  async finish(task: Task): Promise<void> {
    while (await this.#step(task, applyNextSlice).catch(() => false));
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
