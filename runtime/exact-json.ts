import { attempt } from "../ir/attempt.js";
import { type Dict, isDict } from "../ir/data.js";
import { MAX_REQUEST_DEPTH, nestsDeeperThan } from "../ir/limits.js";
import { markedArguments, noteLongNumbers } from "./exact-engine.js";
import { markLongNumbers, withDigitsAsText } from "./long-numbers.js";

function noteDicts(plain: unknown, marked: unknown): void {
  if (plain === marked || typeof plain !== "object" || plain === null) return;
  if (isDict(plain)) noteLongNumbers(plain, marked as Dict);
  for (const [key, item] of Object.entries(plain)) noteDicts(item, (marked as Dict)[key]);
}

/** `JSON.parse`, with each long number as the text of its digits. Where such a dict is a call's `args`, `exactEngine` knows. */
export function parseExactly(json: string): unknown {
  const markedJson = markLongNumbers(json);
  const marked: unknown = JSON.parse(markedJson);
  if (markedJson === json) return marked;
  // Far past what any request may hold, and too deep to be searched.
  if (nestsDeeperThan(marked, 10 * MAX_REQUEST_DEPTH)) return marked;
  const plain = withDigitsAsText(marked);
  noteDicts(plain, marked);
  return plain;
}

/** As `parseExactly`, and undefined for a text that is not JSON. */
export const parseIfJson = (text: string): unknown => attempt(() => parseExactly(text));

/** For a copy of parsed arguments, which has its long numbers in the same places. */
export function noteCopy(copy: Dict, parsed: Dict): void {
  const marked = markedArguments.get(parsed);
  if (marked) noteLongNumbers(copy, marked);
}
