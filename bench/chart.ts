export interface Bar {
  readonly name: string;
  readonly series: string;
  readonly value: number;
  readonly label: string;
}

const WIDTH = 760;
const LEFT = 140;
const LONGEST_BAR = 470;
const TOP = 48;
const ROW = 18;
const GAP = 10;
const COLOURS = ["#2a6fbb", "#e08a1e", "#8a8f98"];

function text(x: number, y: number, content: string, attributes = ""): string {
  const escaped = content
    .toWellFormed()
    .replace(/\p{Cc}/gu, " ")
    .replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  return `<text x="${x}" y="${y}"${attributes}>${escaped}</text>`;
}

/** Bars grouped by name, on a logarithmic scale, since engines differ by powers of ten. */
export function chart(title: string, bars: readonly Bar[]): string {
  const names = [...new Set(bars.map(({ name }) => name))];
  const series = [...new Set(bars.map((bar) => bar.series))];
  const magnitude = (value: number): number => Math.log10(Math.max(value, 1));
  const decades = Math.max(1, Math.ceil(Math.max(...bars.map(({ value }) => magnitude(value)))));
  const groupHeight = series.length * ROW + GAP;
  const height = TOP + names.length * groupHeight;
  const position = (powers: number): number => Math.round((powers / decades) * LONGEST_BAR);

  const grid = Array.from({ length: decades + 1 }, (_, decade) => {
    return `<path d="M${LEFT + position(decade)} ${TOP - 4}V${height - GAP}" stroke="#e3e5e8"/>`;
  });
  const labels = names.map((name, index) => text(LEFT - 8, TOP + index * groupHeight + 12, name, ' text-anchor="end"'));
  const shapes = bars.flatMap((bar) => {
    const row = series.indexOf(bar.series);
    const y = TOP + names.indexOf(bar.name) * groupHeight + row * ROW;
    const width = position(magnitude(bar.value));
    return [
      `<rect x="${LEFT}" y="${y}" width="${width}" height="${ROW - 3}" fill="${COLOURS[row % COLOURS.length]}"/>`,
      text(LEFT + width + 6, y + 12, `${bar.label}, ${bar.series}`),
    ];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="12">`,
    `<rect width="100%" height="100%" fill="#fff"/>`,
    text(12, 24, `${title} (each grid line is ten times the last)`, ' font-size="14" font-weight="bold"'),
    ...grid,
    ...labels,
    ...shapes,
    "</svg>\n",
  ].join("\n");
}
