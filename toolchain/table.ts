import { spellOut } from "../ir/print.js";

/** With control and direction characters escaped, so that an agent's text cannot redraw the terminal. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, spellOut);
}

const MAX_PADDING = 48;

/** Rows as aligned columns, the first being the heading. A column with nothing under its heading is left out. */
export function renderTable(rows: readonly (readonly unknown[])[]): string {
  const cells = rows.map((row) => row.map((cell) => printable(String(cell ?? ""))));
  const columns = [...(cells[0] ?? []).keys()]
    .filter((column) => cells.length === 1 || cells.some((row, index) => index > 0 && row[column]))
    .map((column) => {
      const width = cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0);
      return { column, width: Math.min(width, MAX_PADDING) };
    });
  const line = (row: readonly string[]): string =>
    columns.map(({ column, width }) => (row[column] ?? "").padEnd(width)).join("  ");
  return cells.map((row) => line(row).trimEnd()).join("\n");
}
