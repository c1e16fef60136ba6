import { DatalogError } from "./syntax.js";

export type TokenKind = "name" | "variable" | "string" | "number" | "symbol" | "end";

const SPACE_AND_COMMENTS = /\s*(?:%[^\n]*\s*)*/y;

const TOKENS: readonly (readonly [TokenKind, RegExp])[] = [
  ["number", /-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/y],
  ["symbol", /:-|[!<>]=|\.(?:input|demand)\b|[()[\],.:=<>+-]/y],
  ["name", /[a-z]\w*/y],
  ["variable", /[A-Z_]\w*/y],
  ["string", /"[^"\\\n]*(?:\\.[^"\\\n]*)*"/y],
  ["end", /$/y],
];

/** Stands on one token at a time, so that a program of any size is read without a list of its tokens. */
export class Scanner {
  kind: TokenKind = "end";
  token = "";
  offset = 0;

  constructor(protected readonly text: string) {
    this.advance();
  }

  /** Moves on, and gives the token that it stood on. */
  advance(): string {
    const passed = this.token;
    this.offset += passed.length;
    this.offset += this.match(SPACE_AND_COMMENTS)?.length ?? 0;
    for (const [kind, pattern] of TOKENS) {
      const token = this.match(pattern);
      if (token === undefined) continue;
      this.kind = kind;
      this.token = token;
      return passed;
    }
    const first = this.text[this.offset];
    this.fail(first === '"' ? "this string is not closed" : `unexpected character ${JSON.stringify(first)}`);
  }

  accept(token: string): boolean {
    if (this.token !== token) return false;
    this.advance();
    return true;
  }

  unexpected(wanted: string): never {
    this.fail(`expected ${wanted}, found ${this.kind === "end" ? "the end" : JSON.stringify(this.token.slice(0, 40))}`);
  }

  fail(problem: string, offset = this.offset): never {
    throw new DatalogError(problem, this.text, offset);
  }

  private match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.offset;
    return pattern.test(this.text) ? this.text.slice(this.offset, pattern.lastIndex) : undefined;
  }
}
