import { groupBy } from "../ir/maps.js";
import { renderTable } from "../toolchain/table.js";
import type { Bar } from "./chart.js";
import type { PeerComparison } from "./compare.js";
import type { PolicyTimings } from "./profile.js";
import { duration, size } from "./units.js";

export function comparisonText({ timings, ratios, skipped }: PeerComparison): string {
  const sizes = [...new Set(timings.map(({ tools }) => `${tools} tools`))];
  const engines = groupBy(timings, ({ engine }) => engine);
  const times = Array.from(engines, ([name, own]) => [name, ...own.map(({ nanoseconds }) => duration(nanoseconds))]);
  const pairs = groupBy(ratios, ({ backend, peer }) => `${backend} against ${peer}`);
  const speeds = Array.from(pairs, ([name, own]) => [name, ...own.map(({ ratio }) => `${ratio.toFixed(2)}×`)]);
  return [
    renderTable([["One decision", ...sizes], ...times]),
    renderTable([["Times as fast", ...sizes], ...speeds]),
    ...skipped.map(({ engine, reason }) => `Skipped ${engine}: ${reason}.`),
  ].join("\n\n");
}

export function profileText({ backends, reasons }: PolicyTimings): string {
  const times = backends.map(({ backend, nanoseconds: { median, p95, p99 }, coldStartMilliseconds }) => [
    backend,
    ...[median, p95, p99, coldStartMilliseconds * 1e6].map(duration),
  ]);
  const files = backends.flatMap(({ backend, files }) =>
    files.map(({ name, bytes, gzipBytes }) => [backend, name, size(bytes), size(gzipBytes)]),
  );
  const ends = Object.entries(reasons).sort(([, left], [, right]) => right - left);
  return [
    renderTable([["Backend", "Median", "p95", "p99", "Cold start"], ...times]),
    renderTable([["Backend", "File", "Size", "Gzipped"], ...files]),
    renderTable([["Reason", "Requests"], ...ends.map(([reason, count]) => [reason, String(count)])]),
  ].join("\n\n");
}

export function comparisonBars({ timings }: PeerComparison): Bar[] {
  return timings.map(({ engine, tools, nanoseconds }) => ({ name: engine, series: `${tools} tools`, nanoseconds }));
}

export function profileBars({ backends }: PolicyTimings): Bar[] {
  return backends.flatMap(({ backend, nanoseconds, coldStartMilliseconds }) => [
    { name: backend, series: "median", nanoseconds: nanoseconds.median },
    { name: backend, series: "p99", nanoseconds: nanoseconds.p99 },
    { name: backend, series: "cold start", nanoseconds: coldStartMilliseconds * 1e6 },
  ]);
}
