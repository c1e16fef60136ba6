function scaled(value: number, units: readonly string[]): string {
  const rounded = Number(value.toPrecision(3));
  if (rounded >= 1000 && units.length > 1) return scaled(value / 1000, units.slice(1));
  return `${rounded < 100 && units[0] === "ns" ? Math.round(rounded) : rounded} ${units[0]}`;
}

export const duration = (nanoseconds: number): string => scaled(nanoseconds, ["ns", "µs", "ms", "s"]);
export const size = (bytes: number): string => scaled(bytes, ["B", "kB", "MB"]);

/** Prints the table of each measure that the command line names, or else of all. */
export async function printMeasures(measures: Readonly<Record<string, () => Promise<object>>>): Promise<void> {
  const wanted = process.argv.slice(2);
  const names = Object.keys(measures);
  if (!wanted.every((name) => names.includes(name))) throw new Error(`The measures are ${names.join(", ")}.`);
  for (const [name, measure] of Object.entries(measures))
    if (wanted.length === 0 || wanted.includes(name)) printTable(await measure());
}

/** As `console.table`, with fractions cut to three digits. */
export function printTable(rows: object): void {
  const rounded = (figure: number): number => (figure >= 1000 ? Math.round(figure) : Number(figure.toPrecision(3)));
  console.table(JSON.parse(JSON.stringify(rows, (_, value) => (typeof value === "number" ? rounded(value) : value))));
}
