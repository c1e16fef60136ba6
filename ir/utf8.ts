import { isUtf8 } from "node:buffer";

/** Why bytes that `isUtf8` refuses are not text, and what to do about it. */
export function encodingProblem(bytes: Buffer): string {
  const isUtf16 = ["fffe", "feff"].includes(bytes.toString("hex", 0, 2));
  return `not valid UTF-8: it looks like ${isUtf16 ? "UTF-16" : "Windows-1252 or another older encoding"}; save it as UTF-8`;
}

/**
 * How every input becomes text. Mended bytes would make a rule or an argument say something else, so they are
 * refused with `name:line: why`. A byte-order mark is kept, for the commands that write a file back.
 */
export function decodeUtf8(bytes: Uint8Array, name: string): string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (isUtf8(buffer)) return buffer.toString();
  const lines = buffer.toString("latin1").split(/\r\n?|\n/);
  const line = lines.findIndex((text) => !isUtf8(Buffer.from(text, "latin1"))) + 1;
  throw new Error(`${name}:${line}: ${encodingProblem(buffer)}`);
}
