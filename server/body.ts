import type { IncomingMessage, ServerResponse } from "node:http";
import { MAX_REQUEST_BYTES, MAX_REQUEST_DEPTH, nestsDeeperThan } from "../ir/limits.js";
import { Problem } from "./problem.js";

/** Mending bad bytes would judge another value than the tool gets. */
const decoder = new TextDecoder("utf-8", { fatal: true });

function tooLarge(): Problem {
  return new Problem("too_large", `The body is larger than ${MAX_REQUEST_BYTES / 2 ** 20} MiB.`);
}

/** Fails as soon as the body is known to be past the limit. */
export function readBody(request: IncomingMessage, response: ServerResponse): Promise<Buffer> {
  if (Number(request.headers["content-length"]) > MAX_REQUEST_BYTES) throw tooLarge();
  if (request.headers.expect !== undefined) response.writeContinue();
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let length = 0;
    request.on("data", (chunk: Buffer) => {
      if (length > MAX_REQUEST_BYTES) return;
      length += chunk.length;
      chunks.push(chunk);
      if (length <= MAX_REQUEST_BYTES) return;
      chunks.length = 0;
      reject(tooLarge());
    });
    request.on("end", () => resolve(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks)));
    request.on("error", () => reject(new Problem("bad_request", "The body broke off.")));
  });
}

/** JSON, whatever the content type says. An empty body is an empty object. */
export function parseBody(bytes: Buffer): unknown {
  let value: unknown;
  try {
    value = JSON.parse(decoder.decode(bytes).trim() || "{}");
  } catch (error) {
    throw new Problem("bad_request", `The body is not valid ${error instanceof SyntaxError ? "JSON" : "UTF-8"}.`);
  }
  if (bytes.length > 2 * MAX_REQUEST_DEPTH && nestsDeeperThan(value, MAX_REQUEST_DEPTH)) {
    throw new Problem("bad_request", `The body nests more than ${MAX_REQUEST_DEPTH} deep.`);
  }
  return value;
}
