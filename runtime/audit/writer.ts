import { closeSync, constants, fstatSync, ftruncateSync, openSync, readSync } from "node:fs";
import { PRIVATE_FILE, replaceFile, syncFile, withFile, writeAt } from "../files/disk.js";
import {
  BrokenLog,
  followChain,
  headFile,
  headText,
  type LogHead,
  type LogPosition,
  nextRecord,
  readHead,
  requireReached,
  START,
  startAfter,
} from "./chain.js";
import { finishRotation, isHalfRotated } from "./rotation.js";

/** Takes in what a killed writer left past the head. Never signs over a loss: that throws. */
function recover(descriptor: number, key: string, head: LogHead): LogPosition {
  let end: LogPosition | undefined;
  try {
    if (fstatSync(descriptor).size > head.bytes) end = followChain(descriptor, key, head, head);
  } catch (error) {
    // Offsets shift when line endings are converted, so only a reading from the start can condemn the log.
    if (!(error instanceof BrokenLog)) throw error;
  }
  end ??= followChain(descriptor, key, startAfter(head.rotated ?? 0), head);
  requireReached(end, head);
  ftruncateSync(descriptor, end.bytes);
  const lastByte = Buffer.from("\n");
  if (end.bytes > 0) readSync(descriptor, lastByte, 0, 1, end.bytes - 1);
  if (lastByte[0] === 10) return end;
  writeAt(descriptor, end.bytes, "\n");
  return { ...end, bytes: end.bytes + 1 };
}

function findEnd(file: string, descriptor: number, key: string): LogHead {
  const { size } = fstatSync(descriptor);
  const head = readHead(file, key);
  if (head && size === head.bytes) return head;
  if (head && isHalfRotated(file, head)) return finishRotation(file, key, head);
  if (head) return { ...recover(descriptor, key, head), rotated: head.rotated };
  if (size > 0) throw new BrokenLog(`its head, ${headFile(file)}, is missing`);
  replaceFile(headFile(file), headText(key, START));
  return START;
}

/** The end of a log, open for one batch of records while its lock is held. Until `sign`, they can be taken back. */
export class LogWriter {
  readonly #file: string;
  readonly #key: string;
  readonly #descriptor: number;
  readonly #start: LogHead;
  #end: LogHead;
  #synced: Promise<void> | undefined;

  constructor(file: string, key: string) {
    this.#file = file;
    this.#key = key;
    this.#descriptor = openSync(file, constants.O_RDWR | constants.O_CREAT, PRIVATE_FILE);
    try {
      this.#start = findEnd(file, this.#descriptor, key);
    } catch (error) {
      closeSync(this.#descriptor);
      throw error;
    }
    this.#end = this.#start;
  }

  /** The sync begins at once, so that it runs beside the store's. */
  write(entries: readonly object[]): void {
    let text = "";
    let end: LogPosition = this.#start;
    for (const entry of entries) {
      const next = nextRecord(this.#key, end, entry);
      text += next.line;
      end = next.end;
    }
    writeAt(this.#descriptor, this.#start.bytes, text);
    this.#end = { ...end, rotated: this.#start.rotated };
    this.#synced = syncFile(this.#descriptor);
    // `sign` reports the failure.
    this.#synced.catch(() => {});
  }

  /** The head follows the sync, so that no power cut leaves it ahead of the log. It needs none itself. */
  async sign(): Promise<LogHead> {
    await this.#synced;
    withFile(headFile(this.#file), "r+", (descriptor) => writeAt(descriptor, 0, headText(this.#key, this.#end)));
    return this.#end;
  }

  async takeBack(): Promise<void> {
    await this.#synced?.catch(() => {});
    ftruncateSync(this.#descriptor, this.#start.bytes);
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}
