import { createReadStream } from "node:fs";
import { parseIfJson } from "../../runtime/exact-json.js";
import { lineBatches, type Unreadable } from "../lines.js";
import { Malformed } from "./episode.js";

/** A line, or a whole document, past this many bytes is refused. */
const MAX_VALUE_LENGTH = 2 ** 28;

/** Its message begins `file:line:`. */
export class BadLine extends Error {
  readonly line: number;

  constructor(file: string, line: number, problem: string) {
    super(`${file}:${line}: ${problem}`);
    this.line = line;
  }
}

/** In place of a file's name, for the values of `ReadOptions.history`. */
export const HISTORY = "(history)";

export interface ReadOptions {
  readonly history?: () => AsyncIterable<Line>;
  /** Reading goes on after it returns. By default a bad line is thrown. */
  readonly onBadLine?: (error: BadLine) => void;
  readonly onWarning?: (message: string) => void;
  /** Called with the number of bytes in each piece that is read. */
  readonly onProgress?: (bytes: number) => void;
}

export interface Line {
  readonly value: unknown;
  readonly line: number;
  /** It is the first item of a list. */
  readonly opensList?: boolean;
}

function report({ onBadLine }: ReadOptions, error: BadLine): void {
  if (!onBadLine) throw error;
  onBadLine(error);
}

/** What `read` makes of a line's value. Undefined if it finds that malformed, which makes it a bad line. */
export function orBadLine<Value>(
  file: string,
  line: number,
  options: ReadOptions,
  read: () => Value,
): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof Malformed)) throw error;
    report(options, new BadLine(file, line, error.message));
    return undefined;
  }
}

async function* chunksOf(file: string, { onProgress }: ReadOptions): AsyncGenerator<Buffer> {
  try {
    for await (const chunk of file === "-" ? process.stdin : createReadStream(file)) {
      onProgress?.(chunk.length);
      yield chunk;
    }
  } catch (cause) {
    throw new Error(`cannot read ${file}: ${(cause as Error).message}`, { cause });
  }
}

async function* linesOf(file: string, options: ReadOptions): AsyncGenerator<string | Unreadable> {
  for await (const lines of lineBatches(chunksOf(file, options), MAX_VALUE_LENGTH)) yield* lines;
}

/** Trimming takes off a byte-order mark, which each of several joined files may bring. */
const parse = (text: string): unknown => parseIfJson(text.trim());

/**
 * The values of a JSON Lines file, or of standard input for `-`, as they are read. A file whose first line is not
 * whole may also be one JSON document over many lines. The items of a list count as values.
 */
export async function* readJsonLines(file: string, options: ReadOptions = {}): AsyncGenerator<Line> {
  function* valuesOf(text: string, line: number, known?: unknown): Generator<Line> {
    if (text.trim() === "") return;
    const parsed = known ?? parse(text);
    if (parsed === undefined) report(options, new BadLine(file, line, "not valid JSON"));
    else if (!Array.isArray(parsed)) yield { value: parsed, line };
    else for (const [index, value] of parsed.entries()) yield { value, line, opensList: index === 0 };
  }

  let line = 0;
  let begun = false;
  let lacksLine = false;
  let held: { readonly line: number; readonly texts: string[]; length: number; wholeInARow: number } | undefined;
  function* release(): Generator<Line> {
    const { line: first = 0, texts = [] } = held ?? {};
    held = undefined;
    for (const [index, text] of texts.entries()) yield* valuesOf(text, first + index);
  }

  for await (const text of linesOf(file, options)) {
    line++;
    if (typeof text !== "string") {
      report(options, new BadLine(file, line, text.problem));
      held?.texts.push("");
      lacksLine = true;
      continue;
    }
    let first: unknown;
    if (!begun && text.trim() !== "") {
      begun = true;
      first = parse(text);
      if (first === undefined) held = { line, texts: [], length: 0, wholeInARow: 0 };
    }
    if (held) {
      held.texts.push(text);
      held.length += text.length;
      // No document has two whole values with no comma between them.
      if (text.trim() !== "") held.wholeInARow = text.startsWith("{") && parse(text) ? held.wholeInARow + 1 : 0;
      if (held.wholeInARow === 2 || held.length > MAX_VALUE_LENGTH) yield* release();
    } else yield* valuesOf(text, line, first);
  }
  if (!held) return;
  const document = held.texts.join("\n");
  const whole = parse(document);
  // Where no line is an object by itself, it is one broken document rather than many bad lines.
  if (whole !== undefined || !held.texts.some((text) => text.startsWith("{") && parse(text))) {
    if (!lacksLine) yield* valuesOf(document, held.line, whole);
  } else yield* release();
}
