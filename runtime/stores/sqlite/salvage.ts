import { copyFileSync, fsyncSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { ifPresent, syncFolder, withFile } from "../../files/disk.js";
import { connect, isBusy, type SqliteConnection } from "../../files/sqlite.js";
import type { Json } from "../../state.js";
import type { Transaction } from "../store.js";
import { DATABASE_NAME } from "./database.js";
import { COMMON_SPACES, isMarked, MARK_FILE, mark, readOldSpace } from "./migration.js";
import { fileStore } from "./store.js";
import { StateTable } from "./table.js";

const ASIDE = "damaged-";
const REBUILT = "rebuilt";

/** What can still be read of a damaged store. */
export interface Remains {
  /** Those that are known to be there. */
  readonly spaces: readonly string[];
  /** Undefined unless the space reads whole. */
  read(space: string): [string, Json][] | undefined;
}

function unlessDamaged<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isBusy(error)) throw new Error("Another process is writing to the store. Try again.", { cause: error });
    return undefined;
  }
}

function remainsOf(connection: SqliteConnection, file: string): Remains {
  const table = unlessDamaged(() => {
    connection.exec("PRAGMA busy_timeout = 5000; BEGIN IMMEDIATE");
    return new StateTable(connection, file);
  });
  return {
    spaces: [...new Set([...COMMON_SPACES, ...(unlessDamaged(() => table?.spaces()) ?? [])])],
    read: (space) => unlessDamaged(() => table?.entries(space)),
  };
}

/** From the mark until the last rename the database is missing, so no process takes the folder for a new one. */
function replaceByRebuilt(folder: string): string {
  const aside = join(folder, ASIDE + Date.now());
  mkdirSync(aside, { mode: 0o700 });
  ifPresent(() => copyFileSync(join(folder, MARK_FILE), join(aside, MARK_FILE)));
  mark(folder);
  for (const name of readdirSync(folder).sort()) {
    if (/^(?:state\.db|journal$|lock$)|\.state$/.test(name) && name !== MARK_FILE)
      renameSync(join(folder, name), join(aside, name));
  }
  // A copy, since this process may still have the rebuilt file open, with the locks of its old path.
  const copy = join(folder, REBUILT, "copy");
  copyFileSync(join(folder, REBUILT, DATABASE_NAME), copy);
  withFile(copy, "r+", fsyncSync);
  renameSync(copy, join(folder, DATABASE_NAME));
  rmSync(join(folder, REBUILT), { recursive: true });
  syncFolder(folder);
  return aside;
}

/** Replaces a store by the one that `rebuild` writes, and gives the folder to which the old files were moved. */
export async function rebuildStore(
  folder: string,
  rebuild: (remains: Remains, transaction: Transaction) => void,
): Promise<string> {
  const file = join(folder, DATABASE_NAME);
  const hasDatabase = statSync(file, { throwIfNoEntry: false })?.size;
  const connection = hasDatabase ? await connect(file) : undefined;
  try {
    const current = connection && remainsOf(connection, file);
    const isOld = !isMarked(folder) && !current?.read("sessions");
    const readOld = (space: string): [string, Json][] | undefined =>
      isOld ? unlessDamaged(() => readOldSpace(folder, space)) : undefined;
    rmSync(join(folder, REBUILT), { recursive: true, force: true });
    const rebuilt = fileStore(join(folder, REBUILT));
    await rebuilt.transact((transaction) =>
      rebuild(current && !isOld ? current : { spaces: COMMON_SPACES, read: readOld }, transaction),
    );
    await rebuilt.close();
    if (statSync(join(folder, REBUILT, `${DATABASE_NAME}-wal`), { throwIfNoEntry: false })?.size) {
      throw new Error(`The rebuilt database could not be written whole. Is the disk of ${folder} full?`);
    }
    return replaceByRebuilt(folder);
  } finally {
    connection?.close();
  }
}
