/** So that proxies keep the connection. */
const HEARTBEAT_MILLISECONDS = 15_000;
const HEADERS = {
  "content-type": "text/event-stream",
  "cache-control": "no-store",
  "x-accel-buffering": "no",
  // Or else it would be kept for another request, and hold up a server that is closing.
  connection: "close",
};

/** It waits for a slow client, so that nothing piles up. `fields` are the lines before the data. */
type SendEvent = (data: object, fields?: string) => Promise<void>;

/** The stream ends with `work`, also at a fault, or at `leaving`: a stream that nobody reads holds `work` up for ever. */
export function serverSentEvents(leaving: AbortSignal, work: (send: SendEvent) => Promise<unknown>): Response {
  const { readable, writable } = new TransformStream();
  const writer = writable.getWriter();
  const write = (text: string): Promise<void> => writer.write(Buffer.from(text)).catch(() => {});
  const beating = setInterval(() => write(":\n\n"), HEARTBEAT_MILLISECONDS);
  const end = (): void => {
    clearInterval(beating);
    writer.close().catch(() => {});
  };
  if (leaving.aborted) end();
  leaving.addEventListener("abort", end);
  work((data, fields = "") => write(`${fields}data: ${JSON.stringify(data)}\n\n`)).then(end, end);
  return new Response(readable, { headers: HEADERS });
}
