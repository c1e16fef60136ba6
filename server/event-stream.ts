import { setTimeout as sleep } from "node:timers/promises";
import type * as z from "zod";
import { secondsNow } from "../runtime/facilities.js";
import { timeKey } from "../runtime/history/layout.js";
import { concerns } from "./access.js";
import type { StreamQuery } from "./history-schemas.js";
import { Problem } from "./problem.js";
import type { RouteInput } from "./route.js";
import type { Service } from "./service.js";

const POLL_MILLISECONDS = 150;
/** So that proxies keep the connection. */
const QUIET_MILLISECONDS = 15_000;
const CURSOR = /^(\d{1,15})-([\da-z]{1,32})$/;
const HEADERS = {
  "content-type": "text/event-stream",
  "cache-control": "no-store",
  "x-accel-buffering": "no",
  // Or else it would be kept for another request, and hold up a server that is closing.
  connection: "close",
};

type Input = RouteInput<unknown, z.output<typeof StreamQuery>>;

/** What one client follows. Everything is read from the store, so it does not matter which process wrote it. */
class Follower {
  readonly #service: Service;
  readonly #input: Input;
  readonly #writer: WritableStreamDefaultWriter<Uint8Array>;
  /** How far the client has come in the changes of approvals, and in history. */
  #change: number;
  #event: string;

  constructor(service: Service, input: Input, output: WritableStream, change: number, event: string) {
    this.#service = service;
    this.#input = input;
    this.#writer = output.getWriter();
    this.#change = change;
    this.#event = event;
  }

  /** A fault ends the stream. The client learns what it was when it connects again. */
  async run(): Promise<void> {
    const failed = new AbortController();
    const signal = AbortSignal.any([this.#input.leaving(), failed.signal]);
    const parts = [this.#followState(signal), this.#followHistory(signal)];
    await Promise.all(parts.map((part) => part.catch(() => failed.abort())));
    await this.#writer.close().catch(() => {});
  }

  async #followState(signal: AbortSignal): Promise<void> {
    const { runtime, facilities } = this.#service;
    const { caller, query } = this.#input;
    let [policy, spoke] = [JSON.stringify(this.#service.describePolicy()), performance.now()];
    await this.#send("ready", {});
    for (;;) {
      const changes = query.only === "history" ? [] : await runtime.approvals.changedAfter(this.#change);
      // A stream lasts no longer than its token.
      if (caller.person && changes.length > 0) await runtime.approvals.identify(caller.person.credential);
      if (caller.expires && secondsNow(facilities) >= caller.expires) throw new Error("The sign-in has expired.");
      for (const { change, entry } of changes) {
        this.#change = change;
        if (concerns(caller, entry) && (query.session ?? entry.session) === entry.session) {
          await this.#send("approval", entry);
        }
      }
      const current = this.#service.describePolicy();
      if (JSON.stringify(current) !== policy && !query.only && !caller.person) await this.#send("policy", current);
      policy = JSON.stringify(current);
      if (performance.now() - spoke > QUIET_MILLISECONDS) {
        await this.#writer.write(Buffer.from(":\n\n"));
        spoke = performance.now();
      }
      await sleep(changes.length > 0 ? 0 : POLL_MILLISECONDS, undefined, { signal });
    }
  }

  async #followHistory(signal: AbortSignal): Promise<void> {
    const { only, cursor: _cursor, ...filter } = this.#input.query;
    if (only === "approvals" || this.#input.caller.person) return;
    for await (const event of this.#service.runtime.history.follow(filter, { cursor: this.#event, signal })) {
      if (signal.aborted) return;
      if (event.id > this.#event) this.#event = event.id;
      await this.#send("history", event);
    }
  }

  /** It waits for a slow client, so that nothing piles up. */
  #send(name: string, data: object): Promise<void> {
    const id = `${this.#change}-${this.#event}`;
    return this.#writer.write(Buffer.from(`event: ${name}\nid: ${id}\ndata: ${JSON.stringify(data)}\n\n`));
  }
}

/** The first event is `ready`. Whatever happens after it is sent. */
export async function eventStream(service: Service, input: Input): Promise<Response> {
  const given = input.query.cursor ?? (input.headers["last-event-id"] as string | undefined);
  const [, change, event] = CURSOR.exec(given ?? "") ?? [];
  if (given && !event) throw new Problem("bad_request", "The cursor is not the id of an event of this stream.");
  const latest = await service.runtime.approvals.latestChange();
  const { readable, writable } = new TransformStream();
  // A store in memory begins again at a restart.
  const from = Math.min(Number(change ?? latest), latest);
  void new Follower(service, input, writable, from, event ?? timeKey(secondsNow(service.facilities) * 1000)).run();
  return new Response(readable, { headers: HEADERS });
}
