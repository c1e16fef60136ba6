import { existsSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../digest.js";
import { errorCode, ifPresent, readIfPresent, replaceFile } from "../../files/disk.js";
import type { Json } from "../../state.js";
import { DamagedStore } from "./damage.js";
import type { StateTable } from "./table.js";

// Version 0.1.0 kept each space in a file: a header that points to the root of a trie, whose nodes are JSON Lines.

const OLD_FORMAT = "ahc-space-1";
const HEADER_BYTES = 128;
const OLD_HOLD_MILLISECONDS = 30_000;
export const COMMON_SPACES = ["sessions", "shared", "approvals", "approvers"];

type Pointer = readonly [offset: number, length: number, checksum: string];

const checksum = (data: string | Uint8Array): string => sha256(data).slice(0, 12);

/**
 * In place of the old `shared.state`, a header of another format. It shows that the folder has had a database, so one
 * that is missing is never taken for a new one. And 0.1.0 refuses it, where it would take the folder for empty.
 */
const MARK_BODY = JSON.stringify(["ahc-sqlite-1"]);
const MARK = `${checksum(MARK_BODY)} ${MARK_BODY}\n`;

function fileName(space: string): string {
  return `${COMMON_SPACES.includes(space) ? space : `session-${sha256(JSON.stringify(space)).slice(0, 32)}`}.state`;
}

export const MARK_FILE = fileName("shared");

export function isMarked(folder: string): boolean {
  return readIfPresent(join(folder, MARK_FILE)) === MARK;
}

export function mark(folder: string): void {
  replaceFile(join(folder, MARK_FILE), MARK);
}

/** The headers of a commit that spanned files and was cut off. Null removes a file. */
function pendingHeaders(folder: string): Map<string, string | null> {
  const file = join(folder, "journal");
  const text = readIfPresent(file) ?? "[]";
  try {
    return new Map(JSON.parse(text));
  } catch (cause) {
    throw new DamagedStore(file, "it is not JSON", { cause });
  }
}

export function readOldSpace(folder: string, space: string): [string, Json][] {
  const file = join(folder, fileName(space));
  const pending = pendingHeaders(folder).get(fileName(space));
  const bytes = ifPresent(() => readFileSync(file));
  if (!bytes || pending === null) return [];
  const [sum, body = ""] = (pending ?? bytes.toString("utf8", 0, HEADER_BYTES)).trimEnd().split(" ");
  if (sum !== checksum(body)) throw new DamagedStore(file, "its header fails its checksum");
  const [format, root] = JSON.parse(body);
  if (format !== OLD_FORMAT) throw new Error(`${file} has the format ${format}, and this version reads ${OLD_FORMAT}.`);
  const entriesUnder = (pointer: Pointer | null): [string, Json][] => {
    if (!pointer) return [];
    const line = bytes.subarray(pointer[0], pointer[0] + pointer[1]);
    if (checksum(line) !== pointer[2]) throw new DamagedStore(file, "a part of it fails its checksum");
    const node = JSON.parse(line.toString());
    return node.entries ?? node.children.flatMap(entriesUnder);
  };
  return entriesUnder(root);
}

/** Takes the old lock, a file that its holder renames, so that 0.1.0 writes nothing more. False while that has it. */
export function lockOldFiles(folder: string): boolean {
  const lock = join(folder, "lock");
  const [name] = ifPresent(() => readdirSync(lock)) ?? [];
  if (name === undefined) return true;
  const [, machine, pid, , since] = name.split("-");
  const isHeld = machine !== "migration" && Date.now() - Number(since) < OLD_HOLD_MILLISECONDS && isAlive(Number(pid));
  if (isHeld) return false;
  ifPresent(() => renameSync(join(lock, name), join(lock, `held-migration-0-0-${Date.now()}`)));
  return readdirSync(lock).some((holder) => holder.startsWith("held-migration"));
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) !== "ESRCH";
  }
}

/** A session whose file is damaged stays registered with no state, so it is denied as it was before. */
export function importOldFiles(folder: string, table: StateTable): void {
  const copy = (space: string): [string, Json][] => {
    const entries = readOldSpace(folder, space);
    for (const [key, value] of entries) table.set(space, key, value);
    return entries;
  };
  const [registry = []] = COMMON_SPACES.map(copy);
  const hasSessions = readdirSync(folder).some((name) => /^session-.*\.state$/.test(name));
  const missing = ["sessions", "shared"]
    .map((space) => join(folder, fileName(space)))
    .find((file) => !existsSync(file));
  if (hasSessions && missing) throw new DamagedStore(missing, "it is missing");
  for (const [key] of registry) {
    try {
      if (key.startsWith("id:")) copy(`session:${key.slice("id:".length)}`);
    } catch (error) {
      if (!(error instanceof DamagedStore)) throw error;
    }
  }
}

/** Only once the database is on the disk. */
export function removeOldFiles(folder: string): void {
  for (const name of readdirSync(folder)) {
    const isOld = /^(?:journal|lock|.*\.state)(?:\.new)?$/.test(name) && name !== MARK_FILE;
    if (isOld) rmSync(join(folder, name), { recursive: true, force: true });
  }
}
