import { ChartColumn } from "lucide-preact";
import type { VNode } from "preact";
import { groupBy } from "../../../ir/maps.js";
import type { Schemas } from "../../api/client.js";
import { useApi, useMe, useStream } from "../../api/hooks.js";
import { Card, causeOf, count, dollars, Empty, Loaded, Page, toneOf, useAddressQuery, useNow } from "../../ui/index.js";
import { useSteady } from "../authoring/hooks.js";
import { Figure, Segments } from "../authoring/parts.js";
import { Backends } from "./backends.js";
import { Bars, Timeline, type TimeSpan } from "./charts.js";
import { AuditLog, Findings } from "./health.js";
import "./overview.css";

type Total = Schemas["Counts"]["totals"][number];

const DAY = { name: "24h", label: "24 hours", hours: 1, periods: 24 };
const RANGES = [
  DAY,
  { name: "7d", label: "7 days", hours: 6, periods: 28 },
  { name: "30d", label: "30 days", hours: 24, periods: 30 },
];
const MOST_BARS = 7;

/** The greatest sums, each with the first of the totals that went into it. */
function ranked(totals: readonly Total[], keyOf: (total: Total) => string, sizeOf: (total: Total) => number) {
  return [...groupBy(totals, keyOf).values()]
    .map((alike) => ({ first: alike[0], size: alike.reduce((sum, total) => sum + sizeOf(total), 0) }))
    .filter(({ size }) => size > 0)
    .sort((left, right) => right.size - left.size)
    .slice(0, MOST_BARS);
}

function Activity({ span, counts: { periods, totals } }: { span: TimeSpan; counts: Schemas["Counts"] }): VNode {
  const calls = totals.filter(({ kind }) => kind === "call");
  if (calls.length === 0) {
    return (
      <Card>
        <Empty icon={ChartColumn} title="No decisions in this period">
          They are counted where the manifest has: <pre>{"observability: {record: calls}"}</pre>
        </Empty>
      </Card>
    );
  }
  const sum = (verdict?: string): number =>
    calls.reduce((sum, total) => sum + (total.verdict === (verdict ?? total.verdict) ? total.count : 0), 0);
  const share = (verdict: string): string => `${Math.round((1000 * sum(verdict)) / sum()) / 10}% of calls`;
  const spent = periods.reduce((sum, period) => sum + Number(period.spent), 0);
  const stopping = ranked(
    calls.filter(({ verdict }) => verdict !== "allow"),
    (total) => `${total.verdict} ${causeOf(total)}`,
    (total) => total.count,
  ).map(({ first, size }) => ({
    name: causeOf(first),
    size,
    tone: toneOf(first.verdict ?? ""),
    figure: `${count(size)} ${first.verdict}`,
  }));
  const spending = ranked(
    totals,
    ({ action }) => action ?? "",
    ({ spent }) => Number(spent),
  ).map(({ first, size }) => ({ name: first.action ?? "other", size, figure: dollars(size) }));

  return (
    <>
      <div class="figures">
        <Figure label="Decisions" value={count(sum())} note={`${share("allow")} allowed`} />
        <Figure label="Asked a person" value={count(sum("ask"))} note={share("ask")} />
        <Figure label="Denied" value={count(sum("deny"))} note={share("deny")} />
        <Figure label="Spent" value={dollars(spent)} note="by the manifest's prices" />
      </div>
      <Card title="Decisions over time">
        <Timeline span={span} periods={periods} />
      </Card>
      <div class="columns">
        <Card title="What stops most calls">
          {stopping.length > 0 ? <Bars bars={stopping} /> : <p class="muted">No call was stopped.</p>}
        </Card>
        <Card title="Spending by action">
          {spending.length > 0 ? <Bars bars={spending} /> : <p class="muted">No call had a price.</p>}
        </Card>
      </div>
    </>
  );
}

export function Overview(): VNode {
  const [query, setQuery] = useAddressQuery();
  const { name: chosen, hours, periods } = RANGES.find(({ name }) => name === query.range) ?? DAY;
  const since = (Math.floor(useNow(60) / (hours * 3600)) - periods + 1) * hours * 3600;
  const counts = useApi("GET /v1/history/counts", { query: { since, hours } });
  const shown = useSteady({
    ...counts,
    data: counts.data && { counts: counts.data, span: { start: since * 1000, hours, periods } },
  });
  useStream("history", counts.reload);
  const choices = RANGES.map(({ name, label }) => ({
    label,
    chosen: name === chosen,
    choose: () => setQuery({ range: name }),
  }));
  return (
    <Page title="Overview" actions={<Segments label="Period" choices={choices} />} fill>
      <div class="pane stack">
        <AuditLog />
        <Loaded query={shown}>{(data) => <Activity {...data} />}</Loaded>
        <Findings />
        {useMe().can("benchmark") && <Backends />}
      </div>
    </Page>
  );
}
