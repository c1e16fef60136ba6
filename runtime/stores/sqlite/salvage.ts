import { copyFileSync, fsyncSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { ifPresent, syncFolder, withFile } from "../../files/disk.js";
import { connect, isBusy } from "../../files/sqlite.js";
import type { Json } from "../../state.js";
import { ORDERED, type Store, type Transaction } from "../store.js";
import { DATABASE_NAME } from "./database.js";
import { COMMON_SPACES, isMarked, MARK_FILE, mark, readOldSpace } from "./migration.js";
import { fileStore } from "./store.js";
import { StateTable } from "./table.js";

const ASIDE = "damaged-";
const REBUILT = "rebuilt";
const PAGE_SIZE = 4096;

/** What can still be read of a damaged store. */
export interface Remains {
  /** Those that were found, other than the ordered ones. */
  readonly spaces: readonly string[];
  /** Undefined unless the space reads whole. */
  read(space: string): [string, Json][] | undefined;
}

function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isBusy(error)) throw new Error("Another process is writing to the store. Try again.", { cause: error });
    return undefined;
  }
}

/** Goes from each space that is known to its neighbours, so that a damaged page hides only what lies on it. */
function spacesIn(table: StateTable | undefined, known: readonly string[]): string[] {
  const spaces = new Set([...COMMON_SPACES, ...known]);
  for (const space of spaces) {
    for (const side of ["later", "earlier"] as const)
      spaces.add(ifReadable(() => table?.neighbour(space, side)) ?? space);
  }
  return [...spaces];
}

/**
 * Copies from each end as far as the damage, and says whether there was none. The keys of an ordered space stand alone,
 * and there may be more than fit in memory.
 */
async function copyOrdered(table: StateTable, space: string, target: Store): Promise<boolean> {
  const left: { from?: string; before?: string } = {};
  for (const reverse of [false, true]) {
    for (let limit = PAGE_SIZE; limit >= 1; ) {
      const page = ifReadable(() => table.range(space, { ...left, limit, reverse }));
      if (!page) {
        limit /= 2;
        continue;
      }
      await target.transact((transaction) => {
        for (const [key, value] of page) transaction.space(space).set(key, value);
      });
      const last = page[limit - 1]?.[0];
      if (last === undefined) return !reverse;
      Object.assign(left, reverse ? { before: last } : { from: `${last} ` });
    }
  }
  return false;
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

/**
 * Replaces a store by what `rebuild` writes and what is left of its ordered spaces, of which `known` names some. It
 * gives the folder to which the old files were moved, the ordered spaces that have lost keys, and what `rebuild` gave.
 */
export async function rebuildStore<Carried>(
  folder: string,
  known: readonly string[],
  rebuild: (remains: Remains, transaction: Transaction) => Carried,
): Promise<{ readonly aside: string; readonly partial: readonly string[]; readonly carried: Carried }> {
  const file = join(folder, DATABASE_NAME);
  const hasDatabase = statSync(file, { throwIfNoEntry: false })?.size;
  const connection = hasDatabase ? await connect(file) : undefined;
  try {
    const table = connection && new StateTable(connection, file);
    ifReadable(() => connection?.exec("PRAGMA busy_timeout = 5000; BEGIN IMMEDIATE"));
    const spaces = spacesIn(table, known);
    const current: Remains = {
      spaces: spaces.filter((space) => !space.startsWith(ORDERED)),
      read: (space) => ifReadable(() => table?.entries(space)),
    };
    const isOld = !isMarked(folder) && !current.read("sessions");
    const old: Remains = { spaces: COMMON_SPACES, read: (space) => ifReadable(() => readOldSpace(folder, space)) };
    rmSync(join(folder, REBUILT), { recursive: true, force: true });
    const rebuilt = fileStore(join(folder, REBUILT));
    const carried = await rebuilt.transact((transaction) => rebuild(isOld ? old : current, transaction));
    const partial: string[] = [];
    for (const space of isOld ? [] : spaces.filter((name) => name.startsWith(ORDERED))) {
      if (!(table && (await copyOrdered(table, space, rebuilt)))) partial.push(space);
    }
    await rebuilt.close();
    if (statSync(join(folder, REBUILT, `${DATABASE_NAME}-wal`), { throwIfNoEntry: false })?.size) {
      throw new Error(`The rebuilt database could not be written whole. Is the disk of ${folder} full?`);
    }
    return { aside: replaceByRebuilt(folder), partial, carried };
  } finally {
    connection?.close();
  }
}
