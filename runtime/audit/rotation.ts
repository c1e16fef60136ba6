import { existsSync, readdirSync, renameSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { PRIVATE_FILE, replaceFile, syncFolder } from "../files/disk.js";
import { headFile, headText, type LogHead } from "./chain.js";

const DIGITS = 12;
const ENDING = new RegExp(`\\.(\\d{${DIGITS}})$`);

/** An earlier file is named after the number of its last record. */
export function rotatedFile(file: string, records: number): string {
  return `${file}.${String(records).padStart(DIGITS, "0")}`;
}

/** The log that a file belongs to, if it is an earlier one, and else the file itself. */
export function currentFile(file: string): string {
  return existsSync(headFile(file)) ? file : file.replace(ENDING, "");
}

/** The last record's number of each earlier file, oldest first. */
export function rotatedEnds(file: string): number[] {
  const names = readdirSync(dirname(file)).filter(
    (name) => name !== basename(file) && name.replace(ENDING, "") === basename(file),
  );
  return names.sort().map((name) => Number(name.slice(-DIGITS)));
}

/** Whether a writer was killed after it moved the file, and before the head said so. */
export function isHalfRotated(file: string, { records, bytes }: LogHead): boolean {
  return bytes > 0 && !statSync(file, { throwIfNoEntry: false })?.size && existsSync(rotatedFile(file, records));
}

export function finishRotation(file: string, key: string, { records, last }: LogHead): LogHead {
  const head = { records, last, bytes: 0, rotated: records };
  writeFileSync(file, "", { flag: "a", mode: PRIVATE_FILE });
  replaceFile(headFile(file), headText(key, head));
  return head;
}

/** Moves the current file aside, under the log's lock, and gives its new name. The chain goes on in the next. */
export function rotate(file: string, key: string, head: LogHead): string {
  const target = rotatedFile(file, head.records);
  if (existsSync(target)) throw new Error(`${target} is in the way`);
  // Only a head that is on the disk can finish a rotation that a power cut broke off.
  replaceFile(headFile(file), headText(key, head));
  renameSync(file, target);
  syncFolder(dirname(file));
  finishRotation(file, key, head);
  return target;
}
