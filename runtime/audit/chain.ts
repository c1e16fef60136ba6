import { readSync } from "node:fs";
import { jsonOr } from "../../ir/json.js";
import { seal, unseal } from "../digest.js";
import { readIfPresent } from "../files/disk.js";

const AUDIT_VERSION = 1;
const HEAD_BYTES = 256;

/** A place in a log: how many records lie before it, the last one's `mac`, and its offset in bytes. */
export interface LogPosition {
  readonly records: number;
  readonly last: string;
  readonly bytes: number;
}

/** The end of the log, signed. `bytes` counts in the current file, which begins after `rotated` records. */
export interface LogHead extends LogPosition {
  readonly rotated?: number;
}

export const START: LogPosition = { records: 0, last: "", bytes: 0 };

/** The start of a file whose earlier files are not read. The first record's own signed `prev` is then believed. */
export function startAfter(records: number): LogPosition {
  return { ...START, records };
}

/** The log is not as it was written. */
export class BrokenLog extends Error {}

export function headFile(file: string): string {
  return `${file}.head`;
}

/** Always of one length, so that it can be overwritten in one write. */
export function headText(key: string, { records, last, bytes, rotated }: LogHead): string {
  return `${seal(key, "audit head", { v: AUDIT_VERSION, records, last, bytes, rotated }).text.padEnd(HEAD_BYTES - 1)}\n`;
}

export function readHead(file: string, key: string): LogHead | undefined {
  const text = readIfPresent(headFile(file));
  if (text === undefined) return undefined;
  const head = unseal<LogHead & { v: number }>(key, "audit head", text.trim());
  if (!head) throw new BrokenLog(`its head, ${headFile(file)}, was edited or signed with another key`);
  if (head.v !== AUDIT_VERSION) throw new BrokenLog(`it has format ${head.v}, and this version reads ${AUDIT_VERSION}`);
  return head;
}

function linkAfter({ records, last }: LogPosition, entry?: object): object {
  // Not `{ ...link, ...entry }`, which takes V8 ten times as long.
  return { v: AUDIT_VERSION, seq: records + 1, prev: last, ...entry };
}

export function nextRecord(key: string, end: LogPosition, entry: object): { line: string; end: LogPosition } {
  const { text, mac } = seal(key, "audit record", linkAfter(end, entry));
  const line = `${text}\n`;
  return { line, end: { records: end.records + 1, last: mac, bytes: end.bytes + Buffer.byteLength(line) } };
}

/** Each line with its line break, if it has one. Synchronous, since it also runs under the log's lock. */
function* linesFrom(descriptor: number, start: number): Generator<Buffer> {
  let pieces: Buffer[] = [];
  for (let offset = start; ; ) {
    const buffer = Buffer.allocUnsafe(65_536);
    let chunk = buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, offset));
    if (chunk.length === 0) break;
    offset += chunk.length;
    for (let end = chunk.indexOf(10); end >= 0; end = chunk.indexOf(10)) {
      yield Buffer.concat([...pieces, chunk.subarray(0, end + 1)]);
      pieces = [];
      chunk = chunk.subarray(end + 1);
    }
    pieces.push(chunk);
  }
  yield Buffer.concat(pieces);
}

/** Whether the text is what a writer leaves when it is killed halfway through the record after `end`. */
function isTornRecord(text: string, end: LogPosition): boolean {
  const opening = JSON.stringify(linkAfter(end)).slice(0, -2);
  if (!opening.startsWith(text) && !text.startsWith(opening)) return false;
  // What parses is whole, and a reader of the log would take it for a record.
  return jsonOr(text, undefined) === undefined;
}

/** Checks the records after `from` and gives the end of the last whole one. */
export function followChain(descriptor: number, key: string, from: LogPosition, head: LogPosition): LogPosition {
  let end = from;
  let number = 0;
  for (const line of linesFrom(descriptor, from.bytes)) {
    number++;
    const text = line.toString().trim();
    const bytes = end.bytes + line.length;
    if (text === "") {
      end = { ...end, bytes };
      continue;
    }
    const record = unseal<{ seq: number; prev: string }>(key, "audit record", text);
    if (!record && line.at(-1) !== 10 && isTornRecord(text, end)) break;
    if (!record) throw new BrokenLog(`line ${number} was edited, or not written with this key`);
    if (record.seq !== end.records + 1 || (end.last !== "" && record.prev !== end.last)) {
      throw new BrokenLog(`line ${number} does not follow the record before it: one was removed, added or moved`);
    }
    end = { records: record.seq, last: record.mac, bytes };
    if (end.records === head.records && end.last !== head.last) throw new BrokenLog("its head is another log's");
  }
  return end;
}

/** The log may run past its head, as the head is written second, but must reach it. */
export function requireReached(end: LogPosition, head: LogPosition): void {
  if (end.records < head.records) {
    throw new BrokenLog(`it was cut short: it has ${end.records} of the ${head.records} records that its head signs`);
  }
}
