import { statSync, writeFileSync } from "node:fs";
import type { DatabaseSyncInstance } from "@photostructure/sqlite";
import { errorCode, PRIVATE_FILE } from "./disk.js";

export type Connection = DatabaseSyncInstance;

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
export interface DatabaseFile {
  readonly connection: Connection;
  /** Whether its file was removed or replaced since. */
  hasMoved(): boolean;
}

export async function openDatabaseFile(file: string): Promise<DatabaseFile> {
  // On use, so that a program which keeps nothing on disk loads no native code.
  const { DatabaseSync } = await import("@photostructure/sqlite");
  try {
    // Never opens one that exists, since closing it would give up every lock that this process has on it.
    writeFileSync(file, "", { flag: "wx", mode: PRIVATE_FILE });
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
  }
  const { ino } = statSync(file);
  const connection = new DatabaseSync(file, { timeout: 0 });
  return { connection, hasMoved: () => statSync(file, { throwIfNoEntry: false })?.ino !== ino };
}
