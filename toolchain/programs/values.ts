import { jsonOr, scalarsIn } from "../../ir/json.js";
import { escapeRegex } from "../../parsed/glob.js";
import { programValue } from "./runs.js";

/** The list or dict that the text is the JSON of, if it is. */
export function parsedText(value: unknown): object | undefined {
  if (typeof value !== "string" || !/^\s*[[{]/.test(value)) return undefined;
  return jsonOr(value, undefined) as object | undefined;
}

/** All that a program can read from an output. */
export function dataOf(output: unknown): unknown {
  const value = programValue(output);
  return parsedText(value) ?? value;
}

/** Whether the user's words hold each part of the value, whole. */
export function isSaid(value: unknown, words: string): boolean {
  const holds = (text: string): boolean =>
    words.toLowerCase().includes(text) &&
    new RegExp(`(?<![\\w.-])${escapeRegex(text.slice(0, 1000))}(?![\\w-]|\\.\\d)`, "i").test(words);
  const scalars = scalarsIn(value);
  return scalars.length > 0 && scalars.every((scalar) => holds(String(scalar).toLowerCase()));
}
