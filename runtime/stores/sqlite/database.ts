import { closeSync, existsSync, fdatasyncSync, openSync, statSync } from "node:fs";
import { join } from "node:path";
import { makePrivateFolder, syncFile, syncFolder, withFile } from "../../files/disk.js";
import { connect, type SqliteConnection } from "../../files/sqlite.js";
import { DamagedStore } from "./damage.js";
import { importOldFiles, isMarked, lockOldFiles, mark, removeOldFiles } from "./migration.js";
import { CREATE_TABLE, StateTable } from "./table.js";

export const DATABASE_NAME = "state.db";
const SCHEMA_VERSION = 1;

// A commit only writes to the write-ahead log. `sync` then does what `synchronous = FULL` would, but off the event loop
// and with the lock given up. Erased values are overwritten, since records hold what tools said of people.
const SETTINGS = `PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;
  PRAGMA journal_size_limit = ${2 ** 24}`;

export interface StateDatabase {
  readonly connection: SqliteConnection;
  readonly table: StateTable;
  /** Waits until every commit so far is on the disk. */
  sync(): Promise<void>;
  close(): void;
}

function schemaVersion(connection: SqliteConnection): number {
  return connection.statement("PRAGMA user_version").get().user_version;
}

/** Each step is whole or absent and may be done again, so a kill loses nothing. False while 0.1.0 is writing. */
function setUp(connection: SqliteConnection, folder: string, file: string): boolean {
  connection.exec("BEGIN IMMEDIATE");
  if (schemaVersion(connection) === 0) {
    if (isMarked(folder)) throw new DamagedStore(file, "it has lost its tables");
    if (!lockOldFiles(folder)) return false;
    connection.exec(`${CREATE_TABLE}; PRAGMA user_version = ${SCHEMA_VERSION}`);
    importOldFiles(folder, new StateTable(connection, file));
  }
  connection.exec("COMMIT; BEGIN IMMEDIATE");
  withFile(`${file}-wal`, "r+", fdatasyncSync);
  syncFolder(folder);
  mark(folder);
  removeOldFiles(folder);
  connection.exec("COMMIT");
  return true;
}

/** Makes the database on first use, from the files of 0.1.0 if there are any. Undefined if it must be tried again. */
export async function openStateDatabase(folder: string): Promise<StateDatabase | undefined> {
  const file = join(folder, DATABASE_NAME);
  makePrivateFolder(folder);
  const hasHadDatabase = isMarked(folder);
  if (hasHadDatabase && !statSync(file, { throwIfNoEntry: false })?.size) {
    throw new DamagedStore(file, "it is missing or empty");
  }
  const connection = await connect(file);
  let database: StateDatabase | undefined;
  try {
    connection.exec(SETTINGS);
    const version = schemaVersion(connection);
    if (version > SCHEMA_VERSION) {
      throw new Error(`${file} has format ${version}, and this version reads ${SCHEMA_VERSION}.`);
    }
    const isReady = version > 0 && hasHadDatabase && !existsSync(join(folder, "sessions.state"));
    if (!isReady && !setUp(connection, folder, file)) return undefined;
    const table = new StateTable(connection, file);
    const log = openSync(`${file}-wal`, "r+");
    const close = (): void => {
      closeSync(log);
      connection.close();
    };
    database = { connection, table, sync: () => syncFile(log), close };
    return database;
  } finally {
    if (!database) connection.close();
  }
}
