import { isUtf8 } from "node:buffer";
import { encodingProblem } from "../ir/utf8.js";

/** Stands for a line that has no text to give. */
export interface Unreadable {
  readonly problem: string;
}

export const TOO_LONG: Unreadable = { problem: "the line is too long" };

const NEWLINE = 0x0a;

function decodeLines(bytes: Buffer): (string | Unreadable)[] {
  if (isUtf8(bytes)) return bytes.toString().split("\n");
  return bytes
    .toString("latin1")
    .split("\n")
    .map((text) => Buffer.from(text, "latin1"))
    .map((line) => (isUtf8(line) ? line.toString() : { problem: encodingProblem(line) }));
}

/** The lines that each piece of a stream completes. One that grows past `maxBytes` is never held whole. */
export async function* lineBatches(
  input: AsyncIterable<Buffer>,
  maxBytes: number,
): AsyncGenerator<(string | Unreadable)[]> {
  let pending: Buffer[] = [];
  let size = 0;
  function hold(bytes: Buffer): void {
    size += bytes.length;
    if (size > maxBytes) pending = [];
    else pending.push(bytes);
  }
  function take(): (string | Unreadable)[] {
    const lines = size > maxBytes ? [TOO_LONG] : decodeLines(Buffer.concat(pending));
    [pending, size] = [[], 0];
    return lines;
  }
  for await (const chunk of input) {
    const [first, last] = [chunk.indexOf(NEWLINE), chunk.lastIndexOf(NEWLINE)];
    if (first >= 0) {
      hold(chunk.subarray(0, first));
      yield take().concat(first < last ? decodeLines(chunk.subarray(first + 1, last)) : []);
    }
    hold(chunk.subarray(last + 1));
  }
  yield take();
}
