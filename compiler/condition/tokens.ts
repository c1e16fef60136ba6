import { createToken, type IToken, Lexer, type TokenType } from "chevrotain";
import { ConditionError, type Range } from "./syntax.js";

function symbol(name: string, pattern: string | RegExp, label = `"${pattern}"`): TokenType {
  return createToken({ name, pattern, label, line_breaks: false });
}

const identifier = symbol("Identifier", /[A-Za-z_]\w*/, "a name");

/** In the order that the lexer tries them. */
export const TOKENS = {
  space: createToken({ name: "Space", pattern: /\s+|\/\/[^\n]*/, group: Lexer.SKIPPED, line_breaks: true }),
  string: symbol("String", /[rR](?:"[^"\n]*"|'[^'\n]*')|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'/, "a string"),
  number: symbol("Number", /0[xX][0-9a-fA-F]+|(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d+)?/, "a number"),
  in: createToken({ name: "In", pattern: "in", longer_alt: identifier, label: '"in"' }),
  identifier,
  or: symbol("Or", "||"),
  and: symbol("And", "&&"),
  relation: symbol("Relation", /[=!<>]=|[<>]/, "a comparison"),
  not: symbol("Not", "!"),
  plus: symbol("Plus", "+"),
  minus: symbol("Minus", "-"),
  times: symbol("Times", "*"),
  dot: symbol("Dot", "."),
  comma: symbol("Comma", ","),
  open: symbol("Open", "("),
  close: symbol("Close", ")"),
  openList: symbol("OpenList", "["),
  closeList: symbol("CloseList", "]"),
};

export function rangeOf(token: IToken): Range {
  return { start: token.startOffset, end: token.startOffset + token.image.length };
}

const ESCAPES: Readonly<Record<string, string>> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
const ESCAPE =
  /\\(?:[xX]([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|U(00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4})|([0-3][0-7]{2})|(.))/gs;

/** The value of a string token, by CEL's escapes. */
export function stringValue({ image, startOffset }: IToken): string {
  if (/^r/i.test(image)) return image.slice(2, -1).toWellFormed();
  const decode = (whole: string, ...groups: (string | number | undefined)[]): string => {
    const [byte, short, long, octal, letter = "", offset] = groups as (string | undefined)[];
    const hex = byte ?? short ?? long;
    if (hex || octal) return String.fromCodePoint(Number.parseInt(hex ?? (octal as string), hex ? 16 : 8));
    const known = "\\\"'`?".includes(letter) ? letter : ESCAPES[letter];
    if (known !== undefined) return known;
    const start = startOffset + 1 + Number(offset);
    const hint = 'double the backslash, or use a raw string such as r"\\d+"';
    throw new ConditionError(`unknown escape ${whole}`, { start, end: start + whole.length }, hint);
  };
  return image.slice(1, -1).replace(ESCAPE, decode).toWellFormed();
}
