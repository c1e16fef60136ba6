import type { FetchLike } from "@modelcontextprotocol/client";
import { Agent, fetch } from "undici";
import type { Dict } from "../../ir/data.js";
import { unmarkLongNumbers } from "../../runtime/long-numbers.js";
import { lineSplitter, messageText } from "./message-text.js";

/** Node's own `fetch` gives up on a server that is quiet for 300 seconds. How long to wait is for the client to say. */
const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

const DATA_FIELD = "data:";

type ReplyToServer = (response: Dict) => void;

function eventLineEnd(bytes: Buffer): number {
  const feed = bytes.indexOf("\n");
  return feed >= 0 ? feed : bytes.indexOf("\r");
}

/** No string or number of JSON spans lines, so each line of an event's data can be read by itself. */
function readEvents(reply: ReplyToServer): TransformStream<Uint8Array, Uint8Array> {
  const split = lineSplitter(eventLineEnd);
  return new TransformStream({
    transform(chunk, output) {
      for (const lines of split(chunk)) {
        for (const line of lines.toString("latin1").split(/(?<=\r)(?!\n)/)) {
          const data = line.startsWith(DATA_FIELD) && Buffer.from(line.slice(DATA_FIELD.length), "latin1");
          output.enqueue(
            data ? Buffer.from(`${DATA_FIELD}${messageText(data, reply).trimEnd()}\n`) : Buffer.from(line, "latin1"),
          );
        }
      }
    },
  });
}

/** The `fetch` of the SDK's HTTP transports. `reply` sends the server an answer to a request that cannot be read. */
export function messageFetch(reply: ReplyToServer): FetchLike {
  return async (url, { method, headers, body, signal, redirect } = {}) => {
    const response = await fetch(url, {
      method,
      // Arguments may be copied to headers.
      headers: [...new Headers(headers)].map(([name, value]) => [name, unmarkLongNumbers(value)]),
      body: typeof body === "string" ? unmarkLongNumbers(body) : undefined,
      signal,
      redirect,
      dispatcher,
    });
    const { status, statusText } = response;
    const init = { status, statusText, headers: [...response.headers] };
    const type = response.headers.get("content-type") ?? "";
    if (response.body && /^text\/event-stream/i.test(type)) {
      return new Response((response.body as ReadableStream).pipeThrough(readEvents(reply)), init);
    }
    if (!response.body || !/^application\/json/i.test(type)) return response as unknown as Response;
    return new Response(messageText(Buffer.from(await response.arrayBuffer()), reply), init);
  };
}
