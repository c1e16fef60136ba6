import { BREAK, type Fingerprint, fingerprint, type Seed } from "../storage/fingerprint.js";

// Text as suspicion sees it: bare words, so that a change of case, punctuation or spelling hides nothing.

/** Whatever `fold` would change, letter case apart. */
const NEEDS_FOLDING = /[^\0-\x7f]|\d[.,]\d|:\/\/|www\./i;

function fold(text: string): string {
  if (!NEEDS_FOLDING.test(text)) return text.toLowerCase();
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{Cf}\p{Mn}]/gu, "")
    .replace(/[^\0-\x7f\p{L}\p{M}\p{N}]/gu, " ")
    .replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu, " $& ")
    .replace(/\bhttps?:\/\/|\bwww\./g, " ")
    .replace(/(?<=\d),(?=\d{3}\b)/g, "")
    .replace(/(?<=\d)\.(\d{1,16}?)0*\b/g, (_, decimals: string) => (decimals === "0" ? "" : `.${decimals}`));
}

/** Appends the fingerprint of each word to `prints`. */
export function wordsOf(seed: Seed, text: string, prints: Fingerprint[] = []): Fingerprint[] {
  const folded = fold(text);
  let start = 0;
  for (let index = 0; index <= folded.length; index++) {
    const code = index < folded.length ? folded.charCodeAt(index) : 0;
    if ((code >= 97 && code <= 122) || (code >= 48 && code <= 57) || code > 127) continue;
    if (index > start) prints.push(fingerprint(seed, folded, start, index));
    start = index + 1;
  }
  return prints;
}

export function passagesOf(seed: Seed, texts: readonly string[]): Fingerprint[] {
  const prints: Fingerprint[] = [];
  for (const text of texts) wordsOf(seed, text, prints).push(BREAK);
  return prints;
}
