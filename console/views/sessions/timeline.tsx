import { ListTree } from "lucide-preact";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { api, type Schemas } from "../../api/client.js";
import { useApi, useQuery, useStream } from "../../api/hooks.js";
import { Button, Empty, ErrorNotice, Loaded, useAddressQuery } from "../../ui/index.js";
import { EventRow } from "./event.js";

type Event = Schemas["Event"];

interface Stretch {
  readonly events: readonly Event[];
  readonly hasEarlier: boolean;
  readonly hasLater: boolean;
}

/** So many events are shown at once, however long the session. */
const SIZE = 200;
/** Before the id of any event. */
const START = "0";

/** The events around the one of this id, or else the latest. */
async function loadStretch(
  id: string,
  at: string | undefined,
  stopped: true | undefined,
  signal: AbortSignal,
): Promise<Stretch> {
  const page = (query: { cursor?: string; limit: number; oldestFirst?: true }): Promise<Schemas["Events"]> =>
    api("GET /v1/history", { query: { session: id, stopped, ...query }, signal });
  const before = await page({ cursor: at, limit: at ? SIZE / 2 : SIZE });
  const cursor = before.events[0]?.id;
  const after = at ? await page({ cursor, limit: SIZE - before.events.length, oldestFirst: true }) : undefined;
  return {
    events: [...before.events.toReversed(), ...(after?.events ?? [])],
    hasEarlier: before.next !== undefined,
    hasLater: after?.next !== undefined,
  };
}

interface TimelineProps {
  readonly id: string;
  readonly agents: ReadonlyMap<string, string>;
  readonly isOwn: (event: Event) => boolean;
}

export function Timeline({ id, agents, isOwn }: TimelineProps): VNode {
  const [address, change] = useAddressQuery();
  const step = Number(address.step);
  const call = useApi("GET /v1/sessions/{id}/call", step ? { id, query: { step } } : false);
  const at = address.at ?? call.data?.id;
  const isLooking = step && !call.data && !call.error;
  const stopped = address.stopped ? true : undefined;
  const query = useQuery(isLooking ? undefined : JSON.stringify([id, at, stopped]), (signal) =>
    loadStretch(id, at, stopped, signal),
  );
  useStream("history", (event) => isOwn(event) && !query.data?.hasLater && query.reload());

  // It keeps to the end, as a log does, until the person scrolls away.
  const [scroller, isAtEnd] = [useRef<HTMLDivElement>(null), useRef(true)];
  useLayoutEffect(() => {
    if (!at && isAtEnd.current) scroller.current?.scrollTo(0, scroller.current.scrollHeight);
  }, [query.data]);
  useLayoutEffect(() => {
    isAtEnd.current = true;
    if (at === START) scroller.current?.scrollTo(0, 0);
    scroller.current?.querySelector(".marked")?.scrollIntoView({ block: "center" });
  }, [at, query.data === undefined]);
  const noteScroll = ({ scrollTop, clientHeight, scrollHeight }: HTMLElement): void => {
    isAtEnd.current = scrollHeight - scrollTop - clientHeight < 40;
  };

  const go = (label: string, to: string | undefined): VNode => (
    <Button onClick={() => change({ at: to, step: "" })}>{label}</Button>
  );
  const list = ({ events, hasEarlier, hasLater }: Stretch): VNode => {
    const keyOf = (event: Event & { call: string }): string =>
      `${event.session} ${event.call} ${event.kind === "call" || event.kind === "result" ? event.step : ""}`;
    const results = new Map(events.flatMap((event) => (event.kind === "result" ? [[keyOf(event), event]] : [])));
    // A result is shown within its call, unless it has none and taints.
    const rows = events.filter((event) => event.kind !== "result" || (event.tainted && !event.step));
    if (rows.length === 0) {
      return (
        <Empty icon={ListTree} title={stopped ? "No call was stopped" : "Nothing is recorded"}>
          {!stopped && "A timeline needs observability.record in the manifest."}
        </Empty>
      );
    }
    return (
      <>
        {hasEarlier && (
          <div class="row">
            {go("Start", START)}
            {go("Earlier", rows[0]?.id)}
          </div>
        )}
        <ol>
          {rows.map((event) => (
            <EventRow
              key={event.id}
              event={event}
              result={
                event.kind === "call" && (event.verdict === "allow" || event.hostAsked)
                  ? results.get(keyOf(event))
                  : undefined
              }
              agent={agents.get(event.session)}
              isMarked={event.id === at}
            />
          ))}
        </ol>
        {hasLater && (
          <div class="row">
            {go("Later", rows.at(-1)?.id)}
            {go("Latest", undefined)}
          </div>
        )}
      </>
    );
  };
  return (
    <>
      <label class="row only-stopped">
        <input type="checkbox" checked={stopped === true} onChange={() => change({ stopped: stopped ? "" : "true" })} />
        Only stopped calls
      </label>
      <div ref={scroller} class="timeline" onScroll={(event) => noteScroll(event.currentTarget)}>
        <ErrorNotice error={call.error} />
        <Loaded query={query}>{list}</Loaded>
      </div>
    </>
  );
}
