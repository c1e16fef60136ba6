import { escapeMarkup } from "../toolchain/markup.js";
import { duration } from "./units.js";

export interface Bar {
  readonly name: string;
  readonly series: string;
  readonly nanoseconds: number;
}

const WIDTH = 760;
const LEFT = 140;
const LONGEST_BAR = 470;
const TOP = 64;
const ROW = 18;
const GAP = 10;
const COLOURS = ["#2a6fbb", "#e08a1e", "#8a8f98"];

function text(x: number, y: number, content: string, attributes = ""): string {
  return `<text x="${x}" y="${y}"${attributes}>${escapeMarkup(content)}</text>`;
}

/** Bars grouped by name, on a logarithmic scale, since engines differ by powers of ten. */
export function chart(title: string, bars: readonly Bar[]): string {
  const names = [...new Set(bars.map(({ name }) => name))];
  const series = [...new Set(bars.map((bar) => bar.series))];
  const magnitude = (value: number): number => Math.log10(Math.max(value, 1));
  const decades = Math.max(1, Math.ceil(Math.max(...bars.map(({ nanoseconds }) => magnitude(nanoseconds)))));
  const groupHeight = series.length * ROW + GAP;
  const height = TOP + names.length * groupHeight;
  const position = (powers: number): number => Math.round((powers / decades) * LONGEST_BAR);

  const grid = Array.from({ length: decades + 1 }, (_, decade) => {
    const x = LEFT + position(decade);
    const tick = text(x, TOP - 10, duration(10 ** decade), ' text-anchor="middle" font-size="10" fill="#5c626b"');
    return `${tick}<path d="M${x} ${TOP - 4}V${height - GAP}" stroke="#e3e5e8"/>`;
  });
  const labels = names.map((name, index) => text(LEFT - 8, TOP + index * groupHeight + 12, name, ' text-anchor="end"'));
  const shapes = bars.flatMap((bar) => {
    const row = series.indexOf(bar.series);
    const y = TOP + names.indexOf(bar.name) * groupHeight + row * ROW;
    const width = position(magnitude(bar.nanoseconds));
    return [
      `<rect x="${LEFT}" y="${y}" width="${width}" height="${ROW - 3}" fill="${COLOURS[row % COLOURS.length]}"/>`,
      text(LEFT + width + 6, y + 12, `${duration(bar.nanoseconds)}, ${bar.series}`),
    ];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="12">`,
    `<rect width="100%" height="100%" fill="#fff"/>`,
    text(12, 24, `${title} (logarithmic scale, shorter is faster)`, ' font-size="14" font-weight="bold"'),
    ...grid,
    ...labels,
    ...shapes,
    "</svg>\n",
  ].join("\n");
}
