// The meaning of the operators on strings.

export function codePointLength(text: string): number {
  let length = text.length;
  for (let index = 0; index < text.length; index++) {
    if ((text.codePointAt(index) as number) > 0xffff) length--;
  }
  return length;
}

export function lowerAscii(text: string): string {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

export function canonicalName(text: string, names: readonly string[]): string {
  if (names.includes(text)) return text;
  const lower = lowerAscii(text);
  return names.find((name) => lowerAscii(name) === lower) ?? text;
}

/**
 * Errs on the side of a link: a scheme, a dot inside a word, or an IP address. It serves where no session can tell a
 * link from a file name, and must hold of every text in which a session would find one.
 */
export function mayHoldLink(text: string): boolean {
  return /:\/\/|\/\/\S|(?:mailto|data|javascript):\S|\S[.。．｡]\p{L}|\d\.\d{1,3}\.\d/iu.test(text);
}
