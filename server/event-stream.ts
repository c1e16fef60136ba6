import { setTimeout as sleep } from "node:timers/promises";
import type * as z from "zod";
import { secondsNow } from "../runtime/facilities.js";
import { timeKey } from "../runtime/history/layout.js";
import { concerns } from "./access.js";
import { Problem } from "./problem.js";
import type { StreamQuery } from "./queries.js";
import type { RouteInput } from "./route.js";
import { serverSentEvents } from "./server-sent-events.js";
import type { Service } from "./service.js";

const POLL_MILLISECONDS = 150;
const CURSOR = /^(\d{1,15})-([\da-z]{1,32})$/;

type Input = RouteInput<unknown, z.output<typeof StreamQuery>>;

/** One client. Everything is read from the store, so it does not matter which process wrote it. */
interface Follower {
  /** How far it has come in the changes of approvals, and in history. */
  readonly at: { change: number; event: string };
  readonly signal: AbortSignal;
  send(name: string, data: object): Promise<void>;
}

async function followState(service: Service, { caller, query }: Input, { at, signal, send }: Follower): Promise<void> {
  const { runtime, facilities } = service;
  let policy = JSON.stringify(service.describePolicy());
  await send("ready", {});
  for (;;) {
    const changes = query.only === "history" ? [] : await runtime.approvals.changedAfter(at.change);
    // A stream lasts no longer than its token.
    if (caller.person && changes.length > 0) await runtime.approvals.identify(caller.person.credential);
    if (caller.expires && secondsNow(facilities) >= caller.expires) throw new Error("The sign-in has expired.");
    for (const { change, entry } of changes) {
      at.change = change;
      if (concerns(caller, entry) && (query.session ?? entry.session) === entry.session) await send("approval", entry);
    }
    const current = service.describePolicy();
    if (JSON.stringify(current) !== policy && !query.only && !caller.person) await send("policy", current);
    policy = JSON.stringify(current);
    await sleep(changes.length > 0 ? 0 : POLL_MILLISECONDS, undefined, { signal });
  }
}

async function followHistory({ runtime }: Service, input: Input, { at, signal, send }: Follower): Promise<void> {
  const { only, cursor: _cursor, ...filter } = input.query;
  if (only === "approvals" || input.caller.person) return;
  for await (const event of runtime.history.follow(filter, { cursor: at.event, signal })) {
    if (signal.aborted) return;
    if (event.id > at.event) at.event = event.id;
    await send("history", event);
  }
}

/** The first event is `ready`. Whatever happens after it is sent. */
export async function eventStream(service: Service, input: Input): Promise<Response> {
  const given = input.query.cursor ?? (input.headers["last-event-id"] as string | undefined);
  const [, change, event] = CURSOR.exec(given ?? "") ?? [];
  if (given && !event) throw new Problem("bad_request", "The cursor is not the id of an event of this stream.");
  const latest = await service.runtime.approvals.latestChange();
  const at = {
    // A store in memory begins again at a restart.
    change: Math.min(Number(change ?? latest), latest),
    event: event ?? timeKey(secondsNow(service.facilities) * 1000),
  };
  const signal = input.leaving();
  // A fault of either part ends the stream, and so the other. The client learns what it was when it connects again.
  return serverSentEvents(signal, (sendEvent) => {
    const send: Follower["send"] = (name, data) => sendEvent(data, `event: ${name}\nid: ${at.change}-${at.event}\n`);
    const follower = { at, send, signal };
    return Promise.all([followState(service, input, follower), followHistory(service, input, follower)]);
  });
}
