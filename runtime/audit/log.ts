import { constants, fstatSync, ftruncateSync, readSync } from "node:fs";
import { resolve } from "node:path";
import { refuseUnknownOptions } from "../../ir/options.js";
import { replaceFile, withFile, writeAt } from "../files/disk.js";
import { withLock } from "../files/lock.js";
import { loadKey } from "../key.js";
import { BrokenLog, followChain, headFile, headText, nextRecord, type Position, readHead, START } from "./chain.js";

export interface AuditEntry {
  /** ISO 8601, UTC. */
  readonly time: string;
  readonly event: string;
  readonly [field: string]: unknown;
}

export interface AuditLog {
  /** Returns once the entry is written, and throws if it cannot be. */
  append(entry: AuditEntry): void;
}

export interface KeyOption {
  /** By default `AHC_AUDIT_KEY`, or else a private file that is made on first use. */
  readonly key?: string;
}

/** Takes in what a killed writer left past the head. Never signs over a loss: that throws. */
function recover(descriptor: number, key: string, head: Position): Position {
  let end: Position | undefined;
  try {
    if (fstatSync(descriptor).size > head.bytes) end = followChain(descriptor, key, head, head);
  } catch (error) {
    // Offsets shift when line endings are converted, so only a reading from the start can condemn the log.
    if (!(error instanceof BrokenLog)) throw error;
  }
  end ??= followChain(descriptor, key, START, head);
  ftruncateSync(descriptor, end.bytes);
  const lastByte = Buffer.from("\n");
  if (end.bytes > 0) readSync(descriptor, lastByte, 0, 1, end.bytes - 1);
  if (lastByte[0] === 10) return end;
  writeAt(descriptor, end.bytes, "\n");
  return { ...end, bytes: end.bytes + 1 };
}

function appendTo(file: string, key: string, entry: AuditEntry): void {
  withFile(file, constants.O_RDWR | constants.O_CREAT, (descriptor) => {
    const { size } = fstatSync(descriptor);
    let head = readHead(file, key);
    if (!head) {
      if (size > 0) throw new BrokenLog(`its head, ${headFile(file)}, is missing`);
      head = START;
      replaceFile(headFile(file), headText(key, head));
    }
    const start = size === head.bytes ? head : recover(descriptor, key, head);
    const { line, end } = nextRecord(key, start, entry);
    withFile(headFile(file), "r+", (headDescriptor) => {
      writeAt(descriptor, start.bytes, line);
      writeAt(headDescriptor, 0, headText(key, end));
    });
  });
}

/** A hash-chained JSON Lines log that any number of processes may write to. Its signed head is `FILE.head`. */
export function auditLog(path: string, options: KeyOption = {}): AuditLog {
  refuseUnknownOptions("auditLog", options, { key: true });
  const file = resolve(path);
  let { key } = options;
  return {
    append(entry: AuditEntry): void {
      try {
        key ||= loadKey("sign");
        withLock(`${file}.lock`, () => appendTo(file, key as string, entry));
      } catch (cause) {
        const advice = cause instanceof BrokenLog ? ". Move it and its head aside to begin a new log." : "";
        throw new Error(`The audit log ${file} cannot be written: ${(cause as Error).message}${advice}`, { cause });
      }
    },
  };
}
