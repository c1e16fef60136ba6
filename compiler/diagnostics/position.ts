import { getOrInsert } from "../../ir/maps.js";

export interface SourceFile {
  readonly name: string;
  readonly text: string;
}

/** Both are counted from 1. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

const lineStartsByFile = new WeakMap<SourceFile, number[]>();

function lineStarts(file: SourceFile): number[] {
  return getOrInsert(lineStartsByFile, file, () => [
    file.text.startsWith("\uFEFF") ? 1 : 0,
    ...Array.from(file.text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length),
  ]);
}

export function positionAt(file: SourceFile, offset: number): Position {
  const starts = lineStarts(file);
  let low = 0;
  let high = starts.length;
  while (high - low > 1) {
    const middle = (low + high) >>> 1;
    if ((starts[middle] as number) <= offset) low = middle;
    else high = middle;
  }
  return { line: low + 1, column: Math.max(offset - (starts[low] as number), 0) + 1 };
}

/** Without its line break. */
export function lineText(file: SourceFile, line: number): string {
  const starts = lineStarts(file);
  const text = file.text.slice(starts[line - 1], starts[line]);
  return text.slice(0, text.endsWith("\r\n") ? -2 : line < starts.length ? -1 : undefined);
}
