import { getOrInsert } from "../../../ir/maps.js";
import { BREAK, type Fingerprint, fingerprint, type Seed } from "../storage/fingerprint.js";
import { withPlainDigits } from "./characters.js";

// Text as suspicion sees it: bare words, so that a change of case, punctuation or spelling hides nothing.

/** Parts passages, so that many small texts are folded in one go. */
const PASSAGE_END = "\0";

/** Each letter of these scripts counts as a word, so that a value is found whatever touches it. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;
/** So does each Korean syllable, which is decomposed here. Other caseless letters are parted from Latin and digits. */
const TOUCHING =
  /[\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]|[\u1100-\u115f][\u1160-\u11ff]*|(?:(?![\u1100-\u115f])[\p{Lo}\p{Mc}])+/gu;

function foldLetters(letters: string, edition: number | undefined): string {
  const bare = letters
    .replace(/[\p{Cf}\p{Mn}]/gu, "")
    .replace(/[^\p{L}\p{M}\p{N}]/gu, " ")
    .replace(UNSPACED, " $& ");
  return edition === undefined ? bare : withPlainDigits(bare.replaceAll("ـ", "")).replace(TOUCHING, " $& ");
}

function fold(seed: Seed, text: string): string {
  const known = new Map<string, string>();
  const foldOnce = (letters: string): string => getOrInsert(known, letters, () => foldLetters(letters, seed[4]));
  const isAscii = Buffer.byteLength(text) === text.length;
  const lower = isAscii
    ? text.toLowerCase()
    : text
        .normalize("NFKD")
        .toLowerCase()
        .replace(/[^\0-\x7f]+/g, foldOnce);
  // A link loses its scheme, and a number its grouping and the zeros that end its decimals.
  return lower
    .replace(/\bhttps?:\/\/|\bwww\./g, " ")
    .replace(/,(?<=\d,)(?=\d{3}\b)/g, "")
    .replace(/\.(?<=\d\.)0+\b|(\.(?<=\d\.)\d{1,16}?)0+\b/g, "$1");
}

/** The words of a text with nothing between them. */
export function lettersOf(seed: Seed, text: string): string {
  return fold(seed, text).replace(/[^a-z\d\x80-\uffff]+/g, "");
}

function printsOf(seed: Seed, folded: string): Fingerprint[] {
  const prints: Fingerprint[] = [];
  let start = 0;
  for (let index = 0; index <= folded.length; index++) {
    const code = index < folded.length ? folded.charCodeAt(index) : 32;
    if ((code >= 97 && code <= 122) || (code >= 48 && code <= 57) || code > 127) continue;
    if (index > start) prints.push(fingerprint(seed, folded, start, index));
    if (code === 0) prints.push(BREAK);
    start = index + 1;
  }
  return prints;
}

function inOnePassage(text: string): string {
  return text.includes(PASSAGE_END) ? text.replaceAll(PASSAGE_END, " ") : text;
}

/** The fingerprint of each word. */
export function wordsOf(seed: Seed, text: string): Fingerprint[] {
  return printsOf(seed, fold(seed, inOnePassage(text)));
}

/** The same for several texts, each ending in `BREAK`. */
export function passagesOf(seed: Seed, texts: readonly string[]): Fingerprint[] {
  return printsOf(seed, fold(seed, [...texts.map(inOnePassage), ""].join(PASSAGE_END)));
}
