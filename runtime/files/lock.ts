import { mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { errorCode, ifPresent, makePrivateFolder, PRIVATE_FILE } from "./disk.js";
import { holderName, isAbandoned } from "./holder.js";

// A lock is a folder with one file in it, which is renamed to take it. Of several processes that find its holder dead
// only one can rename that holder's file, so it is taken over at once. Libraries wait seconds for a lock to go stale.

const FREE = "free";
const WAIT_MILLISECONDS = 10_000;

function create(folder: string): void {
  makePrivateFolder(dirname(folder));
  const draft = mkdtempSync(`${folder}-`);
  try {
    writeFileSync(join(draft, FREE), "", { mode: PRIVATE_FILE });
    renameSync(draft, folder);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    // Another process made it first.
    if (!["ENOTEMPTY", "EEXIST", "EPERM"].includes(errorCode(error) ?? "")) throw error;
  }
}

function take(folder: string, from: string): string | undefined {
  const held = join(folder, holderName());
  return ifPresent(() => {
    renameSync(join(folder, from), held);
    return held;
  });
}

function acquire(folder: string): string {
  const deadline = Date.now() + WAIT_MILLISECONDS;
  for (;;) {
    const held = take(folder, FREE);
    if (held) return held;
    const names = ifPresent(() => readdirSync(folder)) ?? [];
    const abandoned = names.find((name) => name.startsWith("held-") && isAbandoned(name));
    const taken = abandoned && take(folder, abandoned);
    if (taken) return taken;
    if (Date.now() > deadline) throw new Error(`Another process has held the lock ${folder} for too long.`);
    if (names.length === 0) create(folder);
    else Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 0.2 + Math.random() * 2);
  }
}

/** Runs `work` while no other process does under this lock. */
export function withLock<T>(folder: string, work: () => T): T {
  const held = acquire(folder);
  try {
    return work();
  } finally {
    renameSync(held, join(folder, FREE));
  }
}
