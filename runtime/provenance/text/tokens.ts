// Text as vouching sees it: exact tokens, with the punctuation around them as marks of their own. Sessions store the
// fingerprints of these tokens, so a new way to cut text is a further reading (readings.ts), and no change here.

const OPENING = /[\p{Ps}\p{Pi}\p{Pf}\p{Sc}'"`<*_#@,;:!?¿¡…—–•]/u;
const CLOSING = /[\p{Pe}\p{Pi}\p{Pf}\p{Sc}%'"`>*_.,;:!?…—–。，、；：！？]/u;
const ONLY_PUNCTUATION = /^\p{P}+$/u;
const PLAIN = /^(?![a-z_-]+:(?!\/))(?!.*\.{3})[a-z\d](?:[\w@.:/+-]*[a-z\d])?$/i;
/** As in `to:bo@x.test` or `id=A1`. */
const LABEL = /^(?!localhost:)([a-z][a-z_-]*)([:=])(?![:/\\=]|$)/i;
/** These end any token. A Markdown link's text and target are two tokens. */
const HARD_SEPARATOR = /([<>"`“”«»「」（）。，、；：！？]|\](?=\())/;
/** These end a token unless it is a link or a number. */
const SOFT_SEPARATOR = /([()[\]{}|;—…]|\.{3}|(?<!\d),|,(?!\d))/;

/** The text is one token, with nothing around it. */
export function isPlainToken(text: string): boolean {
  return PLAIN.test(text);
}

/** A mark starts with a space, which no token holds. */
export function isMark(token: string): boolean {
  return token.charCodeAt(0) === 32;
}

/** Where the text ends once closing punctuation and a possessive `'s` are set aside. */
export function endOfWord(text: string, start = 0): number {
  let end = text.length;
  while (end > start && CLOSING.test(text[end - 1] as string)) end--;
  const possessive = end - start > 2 && text[end - 1] === "s" && (text[end - 2] === "'" || text[end - 2] === "’");
  return possessive ? end - 2 : end;
}

function pushWord(text: string, tokens: string[]): void {
  let start = 0;
  while (start < text.length && OPENING.test(text[start] as string)) tokens.push(` ${text[start++]}`);
  const end = endOfWord(text, start);
  if (end > start) tokens.push(text.slice(start, end));
  for (let index = end; index < text.length; index++) tokens.push(` ${text[index]}`);
}

function pushLabelled(text: string, tokens: string[]): void {
  const [whole = "", label, sign] = LABEL.exec(text) ?? [];
  // Doubled, so that `a: b` does not vouch for `a:b`.
  if (label) tokens.push(label, ` ${sign}${sign}`);
  pushWord(text.slice(whole.length), tokens);
}

function startsLink(piece: string): boolean {
  const slash = piece.indexOf("/");
  return slash > 0 && /[.:]/.test(piece.slice(0, slash));
}

function pushSegment(segment: string, tokens: string[]): void {
  const pieces = segment.split(SOFT_SEPARATOR);
  for (const [index, piece] of pieces.entries()) {
    if (index % 2 === 1) tokens.push(` ${piece}`);
    else if (startsLink(piece)) {
      pushLabelled(pieces.slice(index).join(""), tokens);
      return;
    } else pushLabelled(piece, tokens);
  }
}

/**
 * A value stands in a text when its tokens stand in a row among the text's. So the text's punctuation may be left out
 * of the value, but the value can bring none of its own.
 */
export function tokensOf(text: string): string[] {
  if (isPlainToken(text)) return [text];
  const tokens: string[] = [];
  for (const run of text.toWellFormed().match(/\S+/g) ?? []) {
    if (isPlainToken(run) || ONLY_PUNCTUATION.test(run)) tokens.push(run);
    else {
      for (const [index, segment] of run.split(HARD_SEPARATOR).entries()) {
        if (index % 2 === 1) tokens.push(` ${segment}`);
        else pushSegment(segment, tokens);
      }
    }
  }
  return tokens;
}
