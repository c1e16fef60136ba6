// Every message passes through here on its way between bytes and the SDK, which would round long numbers and mend
// bytes that are not UTF-8.
import { isUtf8 } from "node:buffer";
import { PARSE_ERROR } from "@modelcontextprotocol/client";
import { type Dict, member } from "../../ir/data.js";
import { jsonOr } from "../../ir/json.js";
import { markLongNumbers } from "../../runtime/long-numbers.js";

/** A longer line ends the connection. It is far above what a session takes, so that a large call gets a refusal. */
const MOST_LINE_BYTES = 256 * 2 ** 20;

/** Gives a function that takes a stream's chunks, and gives the lines that each completes, with their ends. */
export function lineSplitter(lineEnd: (bytes: Buffer) => number): (chunk: Uint8Array) => Buffer[] {
  let begun: Buffer[] = [];
  let length = 0;
  return (chunk) => {
    const lines: Buffer[] = [];
    let rest = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    for (let end = lineEnd(rest); end >= 0; end = lineEnd(rest)) {
      lines.push(Buffer.concat([...begun, rest.subarray(0, end + 1)]));
      [begun, length, rest] = [[], 0, rest.subarray(end + 1)];
    }
    begun.push(rest);
    length += rest.length;
    if (length > MOST_LINE_BYTES) throw new Error(`A message is larger than ${MOST_LINE_BYTES / 2 ** 20} MiB.`);
    return lines;
  };
}

/**
 * The JSON for the SDK to parse, or nothing. So that nobody is left waiting, a response that is not UTF-8 turns into
 * an error, and such a request is answered with one through `reply`.
 */
export function messageText(bytes: Buffer, reply: (response: Dict) => void): string {
  const text = markLongNumbers(bytes.toString());
  if (isUtf8(bytes)) return text;
  const message = jsonOr(text, undefined);
  const id = member(message, "id");
  if (id === undefined) return "";
  const response = { jsonrpc: "2.0", id, error: { code: PARSE_ERROR, message: "The message is not valid UTF-8." } };
  if (member(message, "method") === undefined) return JSON.stringify(response);
  reply(response);
  return "";
}
