import { closeSync, mkdirSync, openSync, readFileSync, renameSync, writeFileSync, writeSync } from "node:fs";

export const PRIVATE_FILE = 0o600;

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
  mkdirSync(folder, { recursive: true, mode: 0o700 });
}

/** A reader finds the whole text or none of it. The caller holds a lock on the file. */
export function replaceFile(file: string, text: string): void {
  writeFileSync(`${file}.new`, text, { mode: PRIVATE_FILE });
  renameSync(`${file}.new`, file);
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
