import { statSync, writeFileSync } from "node:fs";
import type { DatabaseSyncInstance, StatementSyncInstance } from "@photostructure/sqlite";
import { getOrInsert } from "../../ir/maps.js";
import { errorCode, PRIVATE_FILE } from "./disk.js";

const BUSY = [5, 15];
const DAMAGED = [11, 26];

/** The primary result code, where the error is SQLite's. */
function resultCode(error: unknown): number {
  return ((error as { errcode?: number }).errcode ?? 0) & 0xff;
}

export const isSqliteError = (error: unknown): boolean => resultCode(error) !== 0;
export const isBusy = (error: unknown): boolean => BUSY.includes(resultCode(error));
export const isDamaged = (error: unknown): boolean => DAMAGED.includes(resultCode(error));

/** An open database, private to its owner. It never waits for a lock: a statement that meets one throws at once. */
export class SqliteConnection {
  readonly #file: string;
  readonly #inode: number;
  readonly #database: DatabaseSyncInstance;
  readonly #statements = new Map<string, StatementSyncInstance>();

  constructor(file: string, inode: number, database: DatabaseSyncInstance) {
    this.#file = file;
    this.#inode = inode;
    this.#database = database;
  }

  get isTransaction(): boolean {
    return this.#database.isTransaction;
  }

  /** Prepared once. */
  statement(sql: string): StatementSyncInstance {
    return getOrInsert(this.#statements, sql, () => this.#database.prepare(sql));
  }

  /** For a single statement that is run often. */
  run(sql: string): void {
    this.statement(sql).run();
  }

  exec(sql: string): void {
    this.#database.exec(sql);
  }

  /** Whether its file was removed or replaced since. */
  hasMoved(): boolean {
    return statSync(this.#file, { throwIfNoEntry: false })?.ino !== this.#inode;
  }

  /** The library closes the file only when its last statement is collected as garbage, so this does not wait for that. */
  close(): void {
    try {
      if (this.isTransaction) this.exec("ROLLBACK");
      if (!this.hasMoved()) this.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    } catch {
      // What is committed stays in the write-ahead log, where the next connection finds it.
    }
    this.#statements.clear();
    this.#database.close();
  }
}

export async function connect(file: string): Promise<SqliteConnection> {
  // On use, so that a program which keeps nothing on disk loads no native code.
  const { DatabaseSync } = await import("@photostructure/sqlite");
  try {
    // Never opens one that exists, since closing it would give up every lock that this process has on it.
    writeFileSync(file, "", { flag: "wx", mode: PRIVATE_FILE });
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
  }
  return new SqliteConnection(file, statSync(file).ino, new DatabaseSync(file, { timeout: 0 }));
}
