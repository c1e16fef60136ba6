import type { For, Select, SyntaxNode } from "unbash";
import { type ShellFrame, withJumps } from "./analysis.js";
import { assignmentField, guessed, unknown } from "./field.js";
import { addRecord } from "./record.js";
import { after, assign, ENVIRONMENT_NAME, losesCertainty, merge, type ShellState, unite } from "./state.js";
import { expandWord } from "./words.js";

/** A `for` over more words than this is read once, with all of them as guesses. */
const MAX_UNROLLED = 16;

function round(parts: readonly SyntaxNode[], frame: ShellFrame): ShellState {
  return withJumps(frame.analysis, () =>
    parts.reduce((state, part) => {
      frame.analysis.spend(part.end - part.pos);
      return after(frame.analysis.walker.walk(part, { ...frame, state }));
    }, frame.state),
  );
}

/** Reads a loop again for as long as a round can start from a state that the one before did not cover. */
export function repeat(parts: readonly SyntaxNode[], frame: ShellFrame): ShellState {
  for (let { state } = frame; ; ) {
    const next = merge(state, round(parts, { ...frame, state }));
    const wanders = !state.folders.includes(null) && next.folders.some((folder) => !state.folders.includes(folder));
    if (!wanders && !losesCertainty(state, next)) return next;
    state = wanders ? { ...next, folders: unite(next.folders, [null]) } : next;
  }
}

export function walkFor(loop: For | Select, frame: ShellFrame): ShellState {
  const name = loop.name.value;
  const items = loop.wordlist?.flatMap((word) => expandWord(word, frame)) ??
    frame.state.variables.get("@") ?? [unknown("$@")];
  // `for PATH in …` changes what programs get as surely as `PATH=…` does.
  if (ENVIRONMENT_NAME.test(name)) addRecord([], { ...frame, env: [assignmentField(name, items)] });
  if (items.length === 0 || items.length > MAX_UNROLLED) {
    return repeat([loop.body], { ...frame, state: assign(frame.state, name, items.map(guessed)) });
  }
  return items.reduce((state, item) => {
    const inner = { ...frame, state: assign(state, name, [item]) };
    const isOneItem = item.certainty === "known" && !item.glob;
    return merge(state, isOneItem ? round([loop.body], inner) : repeat([loop.body], inner));
  }, frame.state);
}
