import type { HttpBindings } from "@hono/node-server";
import getRawBody, { type RawBodyError } from "raw-body";
import { MAX_REQUEST_BYTES, MAX_REQUEST_DEPTH, nestsDeeperThan } from "../ir/limits.js";
import { decodeUtf8 } from "../ir/utf8.js";
import { parseExactly } from "../runtime/exact-json.js";
import { Problem } from "./problem.js";

/** JSON, whatever the content type says. An empty body is an empty object. */
export async function readBody({ incoming, outgoing }: HttpBindings, limit = MAX_REQUEST_BYTES): Promise<unknown> {
  const { expect, "content-length": length } = incoming.headers;
  if (expect !== undefined && !(Number(length) > limit)) outgoing.writeContinue();
  // From Node's own stream, as Hono's readers first build a web stream around it.
  const bytes = await getRawBody(incoming, { length, limit }).catch(({ status }: RawBodyError) => {
    if (status === 413) throw new Problem("too_large", `The body is larger than ${limit / 2 ** 20} MiB.`);
    throw new Problem("bad_request", "The body broke off.");
  });
  let value: unknown;
  try {
    value = parseExactly(decodeUtf8(bytes, "body").trim() || "{}");
  } catch (error) {
    throw new Problem("bad_request", `The body is not valid ${error instanceof SyntaxError ? "JSON" : "UTF-8"}.`);
  }
  if (bytes.length > 2 * MAX_REQUEST_DEPTH && nestsDeeperThan(value, MAX_REQUEST_DEPTH)) {
    throw new Problem("bad_request", `The body nests more than ${MAX_REQUEST_DEPTH} deep.`);
  }
  return value;
}
