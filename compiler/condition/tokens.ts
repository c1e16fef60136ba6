import { ConditionError, type Range } from "./syntax.js";

/** In the order that they are tried. */
const PATTERNS = {
  space: /\s+|\/\/[^\n]*/y,
  string: /[rR](?:"[^"\n]*"|'[^'\n]*')|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'/y,
  number: /0[xX][0-9a-fA-F]+|(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d+)?/y,
  symbol: /in\b|\|\||&&|[=!<>]=|[<>!+*.,?:()[\]-]/y,
  name: /[A-Za-z_]\w*/y,
  unknown: /./suy,
};

export interface Token extends Range {
  readonly kind: keyof typeof PATTERNS;
  readonly text: string;
}

const KINDS = Object.keys(PATTERNS) as Token["kind"][];

function tokenAt(source: string, start: number): Token | undefined {
  for (const kind of KINDS) {
    const pattern = PATTERNS[kind];
    pattern.lastIndex = start;
    if (pattern.test(source))
      return { kind, text: source.slice(start, pattern.lastIndex), start, end: pattern.lastIndex };
  }
  return undefined;
}

/** Without spaces and comments. */
export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  for (let token = tokenAt(source, 0); token; token = tokenAt(source, token.end)) {
    if (token.kind !== "space") tokens.push(token);
  }
  return tokens;
}

const ESCAPES: Readonly<Record<string, string>> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
const ESCAPE =
  /\\(?:[xX]([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|U(00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4})|([0-3][0-7]{2})|(.))/gs;

/** The value of a string token, by CEL's escapes. */
export function stringValue(token: Token): string {
  if (/^r/i.test(token.text)) return token.text.slice(2, -1).toWellFormed();
  const decode = (whole: string, ...groups: (string | number | undefined)[]): string => {
    const [byte, short, long, octal, letter = "", offset] = groups as (string | undefined)[];
    const hex = byte ?? short ?? long;
    if (hex || octal) return String.fromCodePoint(Number.parseInt(hex ?? (octal as string), hex ? 16 : 8));
    const known = "\\\"'`?".includes(letter) ? letter : ESCAPES[letter];
    if (known !== undefined) return known;
    const start = token.start + 1 + Number(offset);
    const hint = 'double the backslash, or use a raw string such as r"\\d+"';
    throw new ConditionError(`unknown escape ${whole}`, { start, end: start + whole.length }, hint);
  };
  return token.text.slice(1, -1).replace(ESCAPE, decode).toWellFormed();
}
