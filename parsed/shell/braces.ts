import type { Analysis } from "./analysis.js";
import { type Field, unknown } from "./field.js";

const MAX_WORDS = 4096;
/** A longer run of numbers hides nothing, and counts as one unknown word. */
const MAX_NUMBERS = 256;

/** Unquoted text, or the value of a quote or an expansion. */
export type Piece = string | { readonly fields: readonly Field[]; readonly quoted: boolean };
type Words = Piece[][];

function sequence(text: string): Words | null {
  const [, from, to, by = "1"] = /^(-?\d+|[a-z])\.\.(-?\d+|[a-z])(?:\.\.-?(\d+))?$/i.exec(text) ?? [];
  if (from === undefined || to === undefined || /\d/.test(from) !== /\d/.test(to)) return null;
  const numeric = /\d/.test(from);
  const [first, last] = numeric ? [Number(from), Number(to)] : [from.charCodeAt(0), to.charCodeAt(0)];
  const step = (Number(by) || 1) * (first > last ? -1 : 1);
  const length = Math.floor((last - first) / step) + 1;
  if (!(length <= MAX_NUMBERS) || text.length > 40) return [[{ fields: [unknown(`{${text}}`)], quoted: true }]];
  const width = /^0\d/.test(from) || /^0\d/.test(to) ? Math.max(from.length, to.length) : 0;
  return Array.from({ length }, (_, index) => first + index * step).map((item) => [
    numeric ? String(item).padStart(width, "0") : String.fromCharCode(item),
  ]);
}

/** Bash's brace expansion, on pieces in which each unquoted brace and comma stands alone. */
export function expandBraces(pieces: readonly Piece[], analysis: Analysis): Words {
  const open: { before: Words; choices: Words[] }[] = [];
  let words: Words = [[]];
  const product = (heads: Words, tails: Words): Words => {
    if (heads.length * tails.length > MAX_WORDS) throw new RangeError("Braces expand to too many words");
    return heads.flatMap((head) =>
      tails.map((tail) => {
        analysis.spend(16 + head.length + tail.length);
        return [...head, ...tail];
      }),
    );
  };
  const asWritten = (choices: Words[]): Words =>
    choices.reduce((all, choice, index) => product(product(all, [[index === 0 ? "{" : ","]]), choice), [[]]);

  let hasPlainBraces = false;
  for (const piece of pieces) {
    const group = open.at(-1);
    // In `{a},b}` bash passes over the first closing brace to reach a later one.
    if (hasPlainBraces && !group && piece === "}") analysis.opaque = true;
    if (piece === "{") {
      open.push({ before: words, choices: [] });
      words = [[]];
    } else if (group && piece === ",") {
      group.choices.push(words);
      words = [[]];
    } else if (group && piece === "}") {
      open.pop();
      const only = words.length === 1 && words[0]?.length === 1 ? words[0][0] : null;
      const listed = group.choices.length > 0 ? [...group.choices, words].flat() : null;
      const range = typeof only === "string" ? sequence(only) : null;
      hasPlainBraces ||= !listed && !range;
      words = product(group.before, listed ?? range ?? product(asWritten([words]), [["}"]]));
    } else words = product(words, [[piece]]);
  }
  return open.reduceRight((tail, { before, choices }) => product(before, asWritten([...choices, tail])), words);
}
