import {
  closeSync,
  fdatasync,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { dirname } from "node:path";
import { promisify } from "node:util";

export const PRIVATE_FILE = 0o600;

/** Waits, off the event loop, until what was written to a file is on the disk. */
export const syncFile: (descriptor: number) => Promise<void> = promisify(fdatasync);

/** A file that was made or renamed outlasts a power cut only once its folder is synced. Windows cannot do that. */
export function syncFolder(folder: string): void {
  if (process.platform !== "win32") withFile(folder, "r", fsyncSync);
}

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException).code;
}

/** Undefined where the file that `use` needs does not exist. */
export function ifPresent<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch (error) {
    if (errorCode(error) === "ENOENT") return undefined;
    throw error;
  }
}

export function readIfPresent(file: string): string | undefined {
  return ifPresent(() => readFileSync(file, "utf8"));
}

export function makePrivateFolder(folder: string): void {
  if (mkdirSync(folder, { recursive: true, mode: 0o700 })) syncFolder(dirname(folder));
}

/** A reader finds the whole text or none of it, even after a power cut. The caller holds a lock on the file. */
export function replaceFile(file: string, text: string): void {
  writeFileSync(`${file}.new`, text, { mode: PRIVATE_FILE, flush: true });
  renameSync(`${file}.new`, file);
  syncFolder(dirname(file));
}

export function writeAt(descriptor: number, position: number, text: string): void {
  const bytes = Buffer.from(text);
  for (let done = 0; done < bytes.length; ) {
    done += writeSync(descriptor, bytes, done, bytes.length - done, position + done);
  }
}

export function withFile<T>(file: string, flags: string | number, use: (descriptor: number) => T): T {
  const descriptor = openSync(file, flags, PRIVATE_FILE);
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
