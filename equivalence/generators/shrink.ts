import { isDict } from "../../ir/data.js";

/** The value with one part left out or made simpler, the largest cuts first. */
export function* smallerValues(value: unknown): Generator<unknown> {
  if (typeof value === "string") yield* smallerConditions(value);
  else if (Array.isArray(value)) {
    for (const index of value.keys()) yield value.toSpliced(index, 1);
    for (const [index, item] of value.entries()) for (const part of smallerValues(item)) yield value.with(index, part);
  } else if (isDict(value)) {
    const entries = Object.entries(value).filter(([, member]) => member !== undefined);
    for (const index of entries.keys()) yield Object.fromEntries(entries.toSpliced(index, 1));
    for (const [key, member] of entries) for (const part of smallerValues(member)) yield { ...value, [key]: part };
  }
}

/** Generated conditions bracket each of their parts. A part may stand for the whole, or give way to a constant. */
function* smallerConditions(text: string): Generator<string> {
  const open: number[] = [];
  const groups: [number, number][] = [];
  for (const { 0: token, index } of text.matchAll(/"(?:\\.|[^"\\])*"|[()]/gs)) {
    if (token === "(") open.push(index);
    else if (token === ")" && open.length > 0) groups.unshift([open.pop() as number, index + 1]);
  }
  const parts = groups.filter(([start, end]) => !/\w/.test(text.charAt(start - 1)) && end - start > "false".length);
  for (const [start, end] of parts) if (end - start < text.length) yield text.slice(start, end);
  for (const [start, end] of parts) {
    for (const constant of ["true", "false"]) yield text.slice(0, start) + constant + text.slice(end);
  }
}
