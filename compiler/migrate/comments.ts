import { EVENT_ID } from "js-yaml";
import type { SourceFile } from "../diagnostics/diagnostic.js";
import { lineText, positionAt } from "../diagnostics/position.js";
import { yamlEvents } from "../read/events.js";

export interface Comment {
  readonly start: number;
  readonly line: number;
  /** Without its `#`. */
  readonly text: string;
  /** Whether something else stands before it on its line. */
  readonly trails: boolean;
}

/** A `#` after a blank starts a comment, unless it is inside a scalar. */
export function commentsOf(file: SourceFile): Comment[] {
  const scalars = yamlEvents(file).flatMap((event) =>
    event.type === EVENT_ID.SCALAR && event.valueStart >= 0 ? [event] : [],
  );
  const comments: Comment[] = [];
  const marks = /(?<!\S)#/g;
  let next = 0;
  for (let mark = marks.exec(file.text); mark !== null; mark = marks.exec(file.text)) {
    const start = mark.index;
    while ((scalars[next]?.valueEnd ?? Infinity) <= start) next++;
    if ((scalars[next]?.valueStart ?? Infinity) <= start) continue;
    const { line, column } = positionAt(file, start);
    const whole = lineText(file, line);
    const text = whole.slice(column);
    marks.lastIndex = start + 1 + text.length;
    comments.push({ start, line, text: text.trimEnd(), trails: whole.slice(0, column - 1).trim() !== "" });
  }
  return comments;
}
