import type { ComponentChildren, VNode } from "preact";
import type { Schemas } from "../../api/client.js";
import { count, Text, type Tone, toneOf } from "../../ui/index.js";

type Period = Schemas["Counts"]["periods"][number];

/** From the foot of a column to its top. */
const VERDICTS = ["allow", "ask", "simulate", "replan", "deny"] as const;

export interface TimeSpan {
  /** Milliseconds since 1970, at the start of a period. */
  readonly start: number;
  readonly hours: number;
  readonly periods: number;
}

const totalOf = (period: Period | undefined): number =>
  VERDICTS.reduce((sum, verdict) => sum + (period?.verdicts[verdict] ?? 0), 0);

/** A round and even number that is no less. */
function ceilingOf(most: number): number {
  const step = Math.max(2, 10 ** Math.floor(Math.log10(most)));
  return Math.max(step, Math.ceil(most / step) * step);
}

/** The legend and the columns' titles hold the same figures as text. */
export function Timeline({ span, periods }: { readonly span: TimeSpan; readonly periods: readonly Period[] }): VNode {
  const byTime = new Map(periods.map((period) => [Date.parse(period.time), period]));
  const times = Array.from({ length: span.periods }, (_, index) => span.start + index * span.hours * 3_600_000);
  const top = ceilingOf(Math.max(...periods.map(totalOf)));
  const format: Intl.DateTimeFormatOptions =
    span.hours === 1 ? { timeStyle: "short" } : { month: "short", day: "numeric" };
  const sums = VERDICTS.map((verdict) => ({
    verdict,
    calls: periods.reduce((sum, { verdicts }) => sum + verdicts[verdict], 0),
  })).filter(({ calls }) => calls > 0);

  const column = (time: number, index: number): VNode => {
    const parts = sums.map(({ verdict }) => ({ verdict, calls: byTime.get(time)?.verdicts[verdict] ?? 0 }));
    const lines = parts.map(({ verdict, calls }) => `${count(calls)} ${verdict}`);
    return (
      <div key={time} title={[new Date(time).toLocaleString(), ...lines].join("\n")}>
        {parts.map(
          ({ verdict, calls }) =>
            calls > 0 && <i key={verdict} class={toneOf(verdict)} style={{ height: `${(100 * calls) / top}%` }} />,
        )}
        {index % 4 === 1 && <small>{new Date(time).toLocaleString(undefined, format)}</small>}
      </div>
    );
  };
  return (
    <figure class="over-time">
      <figcaption>
        {sums.map(({ verdict, calls }) => (
          <span key={verdict}>
            <i class={toneOf(verdict)} />
            {verdict} <span class="muted">{count(calls)}</span>
          </span>
        ))}
      </figcaption>
      <div class="scale" aria-hidden="true">
        {[top, top / 2, 0].map((mark) => (
          <small key={mark}>{count(mark)}</small>
        ))}
      </div>
      <div class="plot" role="img" aria-label="Decisions in each period, by verdict">
        {times.map(column)}
      </div>
    </figure>
  );
}

interface ChartBar {
  readonly name: string;
  readonly size: number;
  readonly figure: ComponentChildren;
  readonly tone?: Tone;
}

export function Bars({ bars }: { readonly bars: readonly ChartBar[] }): VNode {
  const most = Math.max(...bars.map(({ size }) => size));
  return (
    <ul class="bars">
      {bars.map(({ name, size, figure, tone = "accent" }) => (
        <li key={name + tone}>
          <Text mono line>
            {name}
          </Text>
          <span>
            <i class={tone} style={{ width: `${(100 * size) / most}%` }} />
          </span>
          <span>{figure}</span>
        </li>
      ))}
    </ul>
  );
}
