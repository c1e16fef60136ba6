// Small files outside the state folder, which outlast it.

import { readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../runtime/digest.js";
import { ifPresent, makePrivateFolder } from "../../runtime/files/disk.js";
import { secretFile } from "../../runtime/key.js";
import { IDLE_SECONDS } from "../../runtime/session/idle.js";

const MARK_MILLISECONDS = 3 * IDLE_SECONDS * 1000;

/** The sessions that `ahc doctor` makes up begin so. */
export const PROBE_PREFIX = "ahc-doctor-";

const markFolder = (): string => join(secretFile("hook"), "conversations");

export const markFile = (...key: unknown[]): string => join(markFolder(), sha256(JSON.stringify(key)));

/** It is written when the agent begins a session in the project. */
export const firingMark = (agent: string, project: string): string => markFile("fired", agent, project);

export function writeMark(file: string, text = ""): void {
  try {
    makePrivateFolder(markFolder());
    writeFileSync(`${file}.${process.pid}`, text);
    renameSync(`${file}.${process.pid}`, file);
  } catch {
    // The hook can do without a home that can be written to.
  }
}

export function removeOldMarks(): void {
  for (const name of ifPresent(() => readdirSync(markFolder())) ?? []) {
    const path = join(markFolder(), name);
    const made = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - made > MARK_MILLISECONDS) rmSync(path, { force: true });
  }
}
