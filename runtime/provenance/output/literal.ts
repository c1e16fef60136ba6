import { parseExactly } from "../../exact-json.js";
import { decodeEscapes } from "../text/escapes.js";

// An unclosed string runs to the end, so that no quote is tried twice.
const JSON_STRING = /"[^"\\]*(?:\\.[^"\\]*)*(?:"(?:\s*:)?|$)/gs;
const PYTHON_TOKEN = /(['"])((?:(?!\1)[^\\]|\\.)*)(\1|\\?$)|[A-Za-z_][\w.]*(\((?:[^()'"]|'[\w.:+ -]*')*\))?|[()]/gs;
const PYTHON_WORDS: Readonly<Record<string, string>> = {
  True: "true",
  False: "false",
  None: "null",
  "(": "[",
  ")": "]",
};

function countKeys(value: unknown): number {
  if (typeof value !== "object" || value === null) return 0;
  const members = Object.values(value);
  return members.reduce((sum: number, inner) => sum + countKeys(inner), Array.isArray(value) ? 0 : members.length);
}

/** A key given twice is how text pasted into a template overwrites a field, so it spoils the whole. */
function parseJson(text: string): unknown {
  const value: unknown = parseExactly(text);
  let keys = 0;
  JSON_STRING.lastIndex = 0;
  while (JSON_STRING.test(text)) if (text[JSON_STRING.lastIndex - 1] === ":") keys++;
  return keys === countKeys(value) ? value : undefined;
}

/** An object such as `datetime.date(2024, 5, 1)` becomes null. */
function pythonToJson(text: string): string {
  return text.replace(PYTHON_TOKEN, (token, quote?: string, body = "", closing?: string, call?: string) => {
    if (quote) return closing === quote ? JSON.stringify(decodeEscapes(body)) : token;
    return call ? "null" : Object.hasOwn(PYTHON_WORDS, token) ? (PYTHON_WORDS[token] as string) : token;
  });
}

export function looksLikeLiteral(text: string): boolean {
  return /^\s*[[{"]/.test(text);
}

function parseJsonLines(text: string): unknown {
  const records = text.split(/[\r\n]+/).map(parseJson);
  return records.includes(undefined) ? undefined : records;
}

const NOTATIONS = [parseJson, (text: string): unknown => parseJson(pythonToJson(text)), parseJsonLines];

/** JSON, a list or dict as Python prints it, or JSON Lines. Undefined for anything else. */
export function parseLiteral(text: string): unknown {
  for (const parse of NOTATIONS) {
    try {
      return parse(text.trim());
    } catch {
      // It may be in the next notation.
    }
  }
  return undefined;
}
