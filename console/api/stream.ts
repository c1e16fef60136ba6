import { EventSourceParserStream } from "eventsource-parser/stream";
import { type Schemas, send } from "./client.js";

export interface StreamEvents {
  /** The stream has begun, or begun again. What was loaded before may be stale. */
  readonly ready: object;
  readonly lost: object;
  readonly approval: Schemas["Approval"];
  readonly history: Schemas["Event"];
  readonly policy: Schemas["Policy"];
}

const RETRY_MILLISECONDS = 1000;
const listeners = new EventTarget();

/** Gives a function that ends the listening. */
export function listen<Name extends keyof StreamEvents>(
  name: Name,
  listener: (data: StreamEvents[Name]) => void,
): () => void {
  const handle = (event: Event): void => listener((event as CustomEvent).detail);
  listeners.addEventListener(name, handle);
  return () => listeners.removeEventListener(name, handle);
}

/** Each server-sent event of a response, with its data read as JSON. */
export async function* eventsOf(response: Response): AsyncGenerator<{ readonly name: string; readonly data: unknown }> {
  const reader = (response.body as ReadableStream<Uint8Array<ArrayBuffer>>)
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    yield { name: next.value.event ?? "message", data: JSON.parse(next.value.data) };
  }
}

/** Follows `/v1/events` until the signal, and connects again after each break. */
export async function follow(signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    try {
      for await (const { name, data } of eventsOf(await send("GET /v1/events", { signal }))) {
        listeners.dispatchEvent(new CustomEvent(name, { detail: data }));
      }
    } catch {
      // Whatever the cause, the remedy is to try again.
    }
    if (signal.aborted) return;
    listeners.dispatchEvent(new CustomEvent("lost"));
    await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
  }
}
