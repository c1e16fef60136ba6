import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";

/** In one step: a running hook never reads half a file, and a failed write loses nothing. A link stays a link. */
export function writeWhole(file: string, content: string | Uint8Array): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileAtomic.sync(file, Buffer.from(content));
}

export function writeAndSay(file: string, text: string): void {
  const exists = existsSync(file);
  writeWhole(file, text);
  console.log(`${exists ? "Updated" : "Wrote"} ${file}.`);
}

export function writeNew(file: string, text: string, force: boolean | undefined): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: force ? "w" : "wx" });
  } catch (error) {
    const { code, syscall, message } = error as NodeJS.ErrnoException;
    const exists = code === "EEXIST" && syscall === "open";
    throw new Error(exists ? `${file} exists; pass --force to overwrite it` : `cannot write ${file}: ${message}`);
  }
}
