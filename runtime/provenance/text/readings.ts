import { withPlainCharacters } from "./characters.js";
import { tokensOf } from "./tokens.js";

// The ways in which one text can be cut into tokens. The first goes by spaces and ASCII punctuation. The others find
// the words of languages that leave out spaces, add endings, or have punctuation and digits of their own.

/** The mark between words that touch, so that `a b` does not vouch for `ab`. */
const JOINT = " ";

const NEEDS_SEGMENTING = /[^\0-\x7f]|'[a-zA-Z]/;
const PUNCTUATION = /((?![\0-\x7f’])[\p{Ps}\p{Pe}\p{Pi}\p{Pf}\p{Terminal_Punctuation}])/u;
/** A run of letters that have no case, as in Chinese, Japanese, Korean, Thai, Arabic and Hindi. */
const CASELESS = /(?:(?![ªº])\p{Lo}|[ー々ๆـ])(?:[\p{Lo}\p{Lm}\p{M}・]|\p{Join_Control})*/gu;
/** Beside these the run is part of a path, an address or an id. */
const TIED_BEFORE = /[-_./\\@=&%?+]$/;
const TIED_AFTER = /^[-_./\\@][\p{L}\p{N}]/u;
/** These multiply the digits before them. */
const MAGNITUDE = /^(?:[十百千万萬億亿兆십백천만억]|พัน|หมื่น|แสน|ล้าน)/;
/** The segmenter leaves endings on. These are the Korean ones that seldom end a name, and the Turkish ones. */
const ENDING =
  /(?<=[가-힣]{2})(?:[님씨]?(?:에게|한테|께|에서|에|으로|을|를|는)|님)$|(?<=..)['’](?:[yn]?[aeıiuü]n?|n?[dt][ae]n?|y?l[ae])(?=[.,;:!?]*$)/;

/** A French or Italian article or preposition that lost its vowel to the next word. */
const ELISION = /^(?:[ld]|qu|un|(?:a|da|de|ne|su)ll)['’](?=\p{L}[\p{L}\p{M}-]*[.,;:!?]*$)/iu;

/** The segmenter's time grows with the square of a text's length. */
const SEGMENTED_AT_ONCE = /.{1,400}/gsu;
let segmenter: Intl.Segmenter | undefined;

function wordsInRun(run: string): string[] {
  segmenter ??= new Intl.Segmenter("und", { granularity: "word" });
  const parts = run.match(SEGMENTED_AT_ONCE) ?? [];
  return parts.flatMap((part) => Array.from(segmenter?.segment(part) ?? [], ({ segment }) => segment));
}

/** Cuts a text that holds no space where one word ends and the next begins. */
function touchingWords(text: string): string[] {
  const cuts = [0];
  for (const { 0: run, index } of text.matchAll(CASELESS)) {
    const end = index + run.length;
    const [before, after] = [text.slice(Math.max(index - 1, 0), index), text.slice(end, end + 3)];
    const isTied = TIED_AFTER.test(after);
    if (TIED_BEFORE.test(before) || (isTied && (before !== "" || after.startsWith("@")) && /^\w?$/.test(before)))
      continue;
    const multiplies = /\d/.test(before) && MAGNITUDE.test(run);
    let start = index;
    for (const word of wordsInRun(run)) {
      if (start > index || !multiplies) cuts.push(start);
      start += word.length;
    }
    if (!isTied && !(multiplies && /^\d/.test(after))) cuts.push(end);
  }
  return cuts.flatMap((start, index) => {
    const word = text.slice(start, cuts[index + 1]);
    const cut = ELISION.exec(word)?.[0].length ?? word.search(ENDING);
    return cut > 0 ? [word.slice(0, cut), word.slice(cut)] : word === "" ? [] : [word];
  });
}

function segmentedTokens(text: string): string[] {
  const tokens: string[] = [];
  for (const run of text.toWellFormed().match(/\S+/g) ?? []) {
    for (const [index, part] of run.split(PUNCTUATION).entries()) {
      if (index % 2 === 1) tokens.push(` ${part}`);
      else {
        for (const [at, word] of touchingWords(part).entries()) {
          if (at > 0) tokens.push(JOINT);
          for (const token of tokensOf(word)) tokens.push(token);
        }
      }
    }
  }
  return tokens;
}

/** The runs of tokens that a text vouches for: all of it as written, and each line that can be read otherwise. */
export function readingsOf(text: string): string[][] {
  const readings = [tokensOf(text)];
  if (!NEEDS_SEGMENTING.test(text)) return readings;
  for (const line of text.split("\n").filter((one) => NEEDS_SEGMENTING.test(one))) {
    // No token holds a line break.
    const written = tokensOf(line).join("\n");
    for (const form of new Set([line.normalize("NFC"), withPlainCharacters(line)])) {
      const tokens = segmentedTokens(form);
      if (tokens.join("\n") !== written) readings.push(tokens);
    }
  }
  return readings;
}

/**
 * The other reading under which a value is looked up, if it has one. A value brings no invisible or wide character of
 * its own, and no look-alike that composing would hide, such as the Kelvin sign.
 */
export function segmentedValue(value: string): string[] | null {
  if (!NEEDS_SEGMENTING.test(value) || /\ufeff/.test(value)) return null;
  return segmentedTokens(value === value.normalize("NFD") ? value.normalize("NFC") : value);
}
