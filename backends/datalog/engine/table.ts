import { getOrInsert } from "../../../ir/maps.js";
import type { Value } from "./view.js";

export type Row = readonly Value[];

/** Recursion through a view, such as a sum, need not end. */
const MAX_ROWS = 4_000_000;

/** So few rows are quicker to scan than to index. */
const FEW_ROWS = 8;

/** A set of rows, in the order that they came. A column is indexed when it is first searched, and stays so. */
export class RowTable {
  readonly rows: Row[] = [];
  private indexes: (Map<Value, RowTable> | undefined)[] | undefined = undefined;

  add(row: Row): void {
    if (this.rows.length >= MAX_ROWS) throw new RangeError(`A relation grew past ${MAX_ROWS} rows.`);
    if (!this.has(row, 0)) this.append(row);
  }

  /** A table with every row that has the value in the column, and perhaps a few others. */
  narrow(column: number, value: Value): RowTable {
    if (this.rows.length <= FEW_ROWS) return this;
    return (this.indexes?.[column] ?? this.index(column)).get(value) ?? EMPTY;
  }

  private has(row: Row, column: number): boolean {
    if (this.rows.length > FEW_ROWS) return this.narrow(column, row[column]).has(row, column + 1);
    for (const known of this.rows) if (sameRow(known, row)) return true;
    return false;
  }

  private append(row: Row): void {
    this.rows.push(row);
    this.indexes?.forEach((index, column) => {
      if (index) RowTable.file(index, row[column], row);
    });
  }

  private index(column: number): Map<Value, RowTable> {
    const index = new Map<Value, RowTable>();
    for (const row of this.rows) RowTable.file(index, row[column], row);
    this.indexes ??= [];
    this.indexes[column] = index;
    return index;
  }

  private static file(index: Map<Value, RowTable>, key: Value, row: Row): void {
    getOrInsert(index, key, () => new RowTable()).append(row);
  }
}

const EMPTY = new RowTable();

function sameRow(left: Row, right: Row): boolean {
  return left.every((value, column) => value === right[column] || Object.is(value, right[column]));
}
