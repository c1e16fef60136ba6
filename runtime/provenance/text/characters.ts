// Characters that are other forms of plain ones.

const DIGIT = /\p{Nd}/u;
/** Marks of direction, zero-width spaces and soft hyphens. Joiners stay, as they are part of the spelling of words. */
const INVISIBLE = /[\p{Bidi_Control}\u00ad\u200b\u2060\ufeff]/gu;
/** Full-width letters, digits and the marks inside addresses, ids and numbers; and half-width kana. */
const OTHER_WIDTH = /[０-９Ａ-Ｚａ-ｚ＃＄％＆＋－．／＝＠＿\uff66-\uff9f]+|(?<=[０-９])，(?=[０-９]{3})/g;

/** Unicode has the digits of each script in a row, from zero. */
function valueOfDigit(digit: string): string {
  const code = digit.codePointAt(0) as number;
  let first = code;
  while (DIGIT.test(String.fromCodePoint(first - 1))) first--;
  return String((code - first) % 10);
}

export function withPlainDigits(text: string): string {
  return text.replace(/(?!\d)\p{Nd}/gu, valueOfDigit);
}

/** The text as it reads. NFKC would go too far, and make `102` of `10²`. */
export function withPlainCharacters(text: string): string {
  const narrow = text.replace(INVISIBLE, "").replace(OTHER_WIDTH, (wide) => wide.normalize("NFKC"));
  return withPlainDigits(narrow).replaceAll("٫", ".").replaceAll("٬", ",").normalize("NFC");
}
