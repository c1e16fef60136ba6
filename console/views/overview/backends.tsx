import { Gauge, Scale } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { type JobEvent, send } from "../../api/client.js";
import { useAction } from "../../api/hooks.js";
import { eventsOf } from "../../api/stream.js";
import { Button, type ButtonProps, Card, count, ErrorNotice, Facts, Notice, Value } from "../../ui/index.js";
import { Decided } from "../authoring/parts.js";
import { Bars } from "./charts.js";

const ENDPOINTS = { benchmark: "POST /v1/backends/benchmark", agree: "POST /v1/backends/agreement" } as const;

type JobName = keyof typeof ENDPOINTS;
type Result<Name extends JobName> = NonNullable<JobEvent<Name>["result"]>;

interface JobProps<Name extends JobName> {
  readonly name: Name;
  readonly title: string;
  readonly icon: ButtonProps["icon"];
  readonly about: string;
  readonly children: (result: Result<Name>) => ComponentChildren;
}

/** Work that takes a while. Leaving the page ends it. */
function Job<Name extends JobName>({ name, title, icon, about, children }: JobProps<Name>): VNode {
  const [{ busy, error, run }, leaving] = [useAction(), useRef(new AbortController())];
  const [{ progress, result }, setEvent] = useState<JobEvent<Name>>({});
  useEffect(() => () => leaving.current.abort(), []);
  const start = async (): Promise<void> => {
    setEvent({});
    for await (const { data } of eventsOf(await send(ENDPOINTS[name], { signal: leaving.current.signal }))) {
      const event = data as JobEvent<Name>;
      if (event.error) throw new Error(event.error);
      setEvent(event);
      if (event.result) return;
    }
    throw new Error("The server stopped before it was done.");
  };
  const button = (
    <Button icon={icon} busy={busy} aria-label={`Run the ${title.toLowerCase()}`} onClick={() => run(start)}>
      Run
    </Button>
  );
  return (
    <Card title={title} actions={button}>
      <div class="stack tight" aria-live="polite">
        <ErrorNotice error={error} />
        {result ? children(result) : <p class="muted">{busy ? `${progress?.doing ?? "Starting"}…` : about}</p>}
        {busy && !result && <progress aria-label={title} value={progress?.done ?? 0} max={progress?.total} />}
      </div>
    </Card>
  );
}

function timeText(nanoseconds: number): string {
  const [unit, size] = nanoseconds < 1e3 ? ["ns", 1] : nanoseconds < 1e6 ? ["µs", 1e3] : ["ms", 1e6];
  return `${Number((nanoseconds / size).toPrecision(3))} ${unit}`;
}

function Timings({ timings }: { readonly timings: Result<"benchmark"> }): VNode {
  const bars = timings.flatMap(({ backend, nanoseconds, coldStartMilliseconds = 0 }) => {
    if (!nanoseconds) return [];
    const figure = (
      <>
        <strong>{timeText(nanoseconds.median)}</strong>
        <small class="muted">
          p95 {timeText(nanoseconds.p95)} · start {timeText(coldStartMilliseconds * 1e6)}
        </small>
      </>
    );
    return { name: backend, size: nanoseconds.median, figure };
  });
  return (
    <>
      <p class="muted">The median time for one decision, on this machine.</p>
      <Bars bars={bars} />
      {timings.map(
        ({ backend, problem }) =>
          problem && <Notice key={backend} tone="warn">{`${backend} was not timed: ${problem}`}</Notice>,
      )}
    </>
  );
}

function Agreement({ found }: { readonly found: Result<"agree"> }): VNode {
  const { agree, backends, requests, outcomes, sides, mismatches } = found;
  const tally = ({ covered, unreachable, undecided }: typeof sides): string =>
    `${covered} covered, ${unreachable} unreachable, ${undecided} undecided`;
  return (
    <>
      {agree && (
        <Notice tone="good">
          {backends.join(", ")} and the reference agree on all {count(requests.solver + requests.random)} requests.
        </Notice>
      )}
      {!agree && mismatches.length === 0 && (
        <Notice tone="warn">No backend differed, but some cases were not tried.</Notice>
      )}
      {mismatches.map(({ backend, request, expected, found }) =>
        typeof found === "string" ? (
          <Notice key={backend} tone="warn">{`${backend} could not be loaded: ${found}`}</Notice>
        ) : (
          <Notice key={backend} tone="bad">
            {backend} gives <Decided outcome={found} />, and the reference <Decided outcome={expected} />, on{" "}
            <Value value={request} />
          </Notice>
        ),
      )}
      <Facts facts={{ Outcomes: tally(outcomes), "Sides of conditions": tally(sides) }} />
    </>
  );
}

export function Backends(): VNode {
  return (
    <div class="columns">
      <Job name="benchmark" title="Benchmark" icon={Gauge} about="Times one decision of this policy on each backend.">
        {(timings) => <Timings timings={timings} />}
      </Job>
      <Job
        name="agree"
        title="Agreement check"
        icon={Scale}
        about="Finds a request for each outcome of this policy, and checks that every backend decides it alike."
      >
        {(found) => <Agreement found={found} />}
      </Job>
    </div>
  );
}
