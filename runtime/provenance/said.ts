import { RecordingGap, WORD_TOKENS } from "./limits.js";
import { Corpus } from "./storage/corpus.js";
import { BREAK, type Fingerprint, fingerprint } from "./storage/fingerprint.js";
import type { Memory } from "./storage/memory.js";

// The user's words, for `said`. They may grant something, so only letter case is set aside: "sí" is not "si".

const spoken = new Corpus("spoken");
const gap = new RecordingGap("spoken");

/** These scripts put no space around a word, or join particles to it, so each letter counts as one. */
const UNSPACED = "\\p{scx=Han}\\p{scx=Hira}\\p{scx=Kana}\\p{sc=Hang}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmr}\\p{sc=Mymr}";
/** "can't" is one word and "l'achat" two. A symbol, such as an emoji, is one by itself. */
const WORD = new RegExp(
  `(?:(?![${UNSPACED}])[\\p{L}\\p{N}_]\\p{M}*)+(?:(?<=n)['’]t(?!\\p{L}))?|[\\p{L}\\p{N}]\\p{M}*|\\p{So}`,
  "gu",
);
/** What cannot be seen, and the marks that writers of Arabic and Hebrew put in or leave out as they please. */
const OPTIONAL = /[\p{Default_Ignorable_Code_Point}\u0640]|(?=\p{Mn})[\u0591-\u05c7\u064b-\u0652\u0670]/gu;
/** Capitals gain the dot of "İ", and Greek ones lose their accent. */
const MARKS_OF_CASE = /(?<=i)\u0307|(?<=\p{sc=Greek}\u0308?)\u0301/gu;

/** A dot inside a word, as in `3.5` or `x.test`, ends no sentence. */
const SENTENCE_END = /(?!\.[\p{L}\p{N}])\p{Sentence_Terminal}|\n[ \t\r]*\n/u;

/** The end of a sentence counts as a word between its neighbours, so only a phrase that has one runs across it. */
function printsOf({ seed }: Memory, text: string): Fingerprint[] {
  // By way of capitals, "ß" meets "ss".
  const lower = text.normalize("NFKD").toLowerCase().toUpperCase().toLowerCase().replaceAll("ς", "σ");
  const folded = lower.replace(OPTIONAL, "").replace(MARKS_OF_CASE, "").normalize("NFC");
  const sentences = folded.split(SENTENCE_END).map((sentence) => sentence.match(WORD) ?? []);
  const words = sentences.flatMap((sentence) => (sentence.length > 0 ? [".", ...sentence] : [])).slice(1);
  return words.map((word) => fingerprint(seed, word.replace("’", "'")));
}

export function noteSpoken(memory: Memory, text: string): void {
  if (!spoken.add(memory, [...printsOf(memory, text), BREAK], WORD_TOKENS)) gap.open(memory.state, "user");
}

/** The user wrote these words in a row. Throws where that cannot be known, since either answer may allow a call. */
export function wasSpoken(memory: Memory, phrase: string): boolean {
  const prints = printsOf(memory, phrase);
  if (prints.length === 0) return false;
  if (spoken.contains(memory, prints)) return true;
  if (gap.isOpen(memory.state)) throw new Error("The user has written more than a session keeps. Begin a new session.");
  return false;
}
