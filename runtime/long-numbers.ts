// A long number is one in JSON whose digits a double would not keep, such as a 64-bit id. It goes through
// `JSON.parse` as a marked string, which `unmarkLongNumbers` writes as the number that it was.
import { randomBytes } from "node:crypto";
import Big from "big.js";
import { isDict, isNumber } from "../ir/data.js";

/** Never written out, so nobody can send a string that passes for a number. */
const MARK = `long${randomBytes(12).toString("hex")}:`;
const MARKED = new RegExp(`(?<!\\\\)"${MARK}([-+.\\deE]+)"|${MARK}`, "g");
/** Written out, as V8 then skips through a text eight times as fast as it does for `{16}`. */
const MAY_BE_LONG = new RegExp(`${"[\\d.]".repeat(16)}|\\d[eE][+-]?\\d\\d\\d`);
/** An escape, a quote, or a number where JSON could have one, with the colon that would make it a key. */
const TOKEN = /\\.|"|(?<![^\s:,[])(-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?)(\s*:)?/g;

export function markLongNumbers(json: string): string {
  if (!MAY_BE_LONG.test(json)) return json;
  let isInString = false;
  return json.replace(TOKEN, (token, digits?: string, colon?: string) => {
    if (token === '"') isInString = !isInString;
    if (isInString || digits === undefined || colon !== undefined || !MAY_BE_LONG.test(digits)) return token;
    return isNumber(Number(digits)) && String(Number(digits)) === digits ? token : `"${MARK}${digits}"`;
  });
}

export function unmarkLongNumbers(json: string): string {
  return json.includes(MARK) ? json.replace(MARKED, "$1") : json;
}

/** The digits of a marked number that no rule can read as it was written. */
export function inexactDigits(value: unknown): string | undefined {
  const plain = unmarked(value);
  return typeof plain === "string" && plain !== value ? plain : undefined;
}

function unmarked(value: unknown): unknown {
  if (typeof value !== "string" || !value.startsWith(MARK)) return value;
  const digits = value.slice(MARK.length);
  return isNumber(Number(digits)) && new Big(digits).eq(Number(digits)) ? Number(digits) : digits;
}

/**
 * What a session is given: each long number as the text of its digits, so that two of them never share a
 * fingerprint, an approval or a voucher. A value that holds none comes back itself.
 */
export function withDigitsAsText<Value>(value: Value): Value {
  if (!Array.isArray(value) && !isDict(value)) return unmarked(value) as Value;
  const before = Object.values(value);
  const after = before.map(withDigitsAsText);
  if (after.every((item, index) => item === before[index])) return value;
  if (Array.isArray(value)) return after as Value;
  return Object.fromEntries(Object.keys(value).map((key, index) => [key, after[index]])) as Value;
}
