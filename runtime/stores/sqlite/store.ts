import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isBusy, isDamaged, isSqliteError } from "../../files/sqlite.js";
import { type Settled, WriteQueue } from "../../files/write-queue.js";
import type { Json } from "../../state.js";
import { BufferedTransaction, runNested } from "../buffered.js";
import type { KeyRange, Store, Transaction } from "../store.js";
import { DamagedStore } from "./damage.js";
import { DATABASE_NAME, openStateDatabase, type StateDatabase } from "./database.js";
import type { StateTable } from "./table.js";

const PURGE_TRIES = 100;

type TransactionWork<T = unknown> = (transaction: Transaction) => T;

class SqliteStore implements Store {
  readonly #folder: string;
  readonly #file: string;
  readonly #queue: WriteQueue<TransactionWork>;
  #database: StateDatabase | undefined;

  constructor(folder: string) {
    this.#folder = folder;
    this.#file = join(folder, DATABASE_NAME);
    this.#queue = new WriteQueue({
      file: this.#file,
      tryLock: () => this.#begin(),
      write: (jobs) => this.#commit(jobs),
    });
  }

  transact<T>(work: TransactionWork<T>, confirm?: (result: T) => void): Promise<T> {
    return this.#queue.add((transaction) => {
      const result = work(transaction);
      confirm?.(result);
      return result;
    }) as Promise<T>;
  }

  read<T>(work: TransactionWork<T>): Promise<T> {
    return this.#query((table) => work(new BufferedTransaction((space, key) => table.get(space, key))));
  }

  entries(space: string): Promise<[string, Json][]> {
    return this.#query((table) => table.entries(space));
  }

  range(space: string, range: KeyRange): Promise<[string, Json][]> {
    return this.#query((table) => table.range(space, range));
  }

  /** Empties the write-ahead log, which needs a moment in which nobody else uses it. */
  async purge(): Promise<void> {
    for (let tries = 0; tries < PURGE_TRIES && this.#database; tries++) {
      const { connection } = this.#database;
      if (!connection.isTransaction && !connection.statement("PRAGMA wal_checkpoint(TRUNCATE)").get().busy) return;
      await sleep(2);
    }
  }

  /** It opens again if it is used again. */
  async close(): Promise<void> {
    await this.#queue.idle();
    this.#disconnect();
  }

  async #query<T>(query: (table: StateTable) => T): Promise<T> {
    const database = this.#database;
    try {
      if (database && !database.connection.hasMoved()) {
        // Unlike BEGIN, this also works where a batch has just taken the lock.
        database.connection.run("SAVEPOINT reading");
        try {
          database.table.refresh();
          return query(database.table);
        } finally {
          database.connection.run("RELEASE reading");
        }
      }
    } catch (error) {
      if (!isBusy(error)) throw this.#explained(error);
    }
    // Only the queue opens the database and waits for it.
    return this.transact(() => query((this.#database as StateDatabase).table));
  }

  async #begin(): Promise<boolean> {
    try {
      this.#database ??= await openStateDatabase(this.#folder);
      this.#database?.connection.run("BEGIN IMMEDIATE");
      // Asked with the lock held, since a recovery replaces the file under that lock.
      if (this.#database?.connection.hasMoved()) this.#disconnect();
      return this.#database !== undefined;
    } catch (error) {
      if (isBusy(error)) return false;
      this.#disconnect();
      throw this.#explained(error);
    }
  }

  async #commit(jobs: readonly TransactionWork[]): Promise<Settled[]> {
    const { connection, table, sync } = this.#database as StateDatabase;
    try {
      table.refresh();
      const batch = new BufferedTransaction((space, key) => table.get(space, key));
      const outcomes = jobs.map((work) => runNested(batch, work));
      if (!connection.isTransaction) throw new Error(`SQLite gave up a transaction on ${this.#file} after a fault.`);
      table.apply(batch);
      connection.run("COMMIT");
      // Also with nothing written: an answer may rest on what another process has committed and not yet synced.
      await sync();
      return outcomes.map((outcome) => ("error" in outcome ? { error: this.#explained(outcome.error) } : outcome));
    } catch (error) {
      table.forget();
      if (connection.isTransaction) connection.exec("ROLLBACK");
      throw this.#explained(error);
    }
  }

  #explained(cause: unknown): unknown {
    if (isDamaged(cause)) return new DamagedStore(this.#file, (cause as Error).message, { cause });
    if (!isSqliteError(cause)) return cause;
    return new Error(`The state file ${this.#file} cannot be used: ${(cause as Error).message}.`, { cause });
  }

  #disconnect(): void {
    this.#database?.close();
    this.#database = undefined;
  }
}

/** State in an SQLite database in a private folder, shared by the processes of one machine. It is made on first use. */
export function fileStore(folder: string): Store {
  return new SqliteStore(resolve(folder));
}
