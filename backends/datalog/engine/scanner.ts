import { DatalogError } from "./syntax.js";

export type TokenKind = "name" | "variable" | "string" | "number" | "symbol" | "end";

const SPACE = /\s*/y;
const WORD = /\w+/y;
const NUMBER = /-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const SYMBOL = /:-|[!<>]=|\.(?:input|demand)\b|[()[\].:=<>+-]/y;
const UNESCAPED = /[^"\\\n]*/y;

/** Stands on one token at a time, so that a program of any size is read without a list of its tokens. */
export class Scanner {
  kind: TokenKind = "end";
  token = "";
  offset = 0;

  constructor(private readonly text: string) {
    this.advance();
  }

  /** Moves on, and gives the token that it stood on. */
  advance(): string {
    const passed = this.token;
    this.offset = this.skipSpace(this.offset + passed.length);
    this.token = this.text.slice(this.offset, this.findTokenEnd());
    return passed;
  }

  accept(token: string): boolean {
    if (this.token !== token) return false;
    this.advance();
    return true;
  }

  expect(token: string): void {
    if (!this.accept(token)) this.unexpected(`"${token}"`);
  }

  unexpected(wanted: string): never {
    this.fail(`expected ${wanted}, found ${this.kind === "end" ? "the end" : JSON.stringify(this.token.slice(0, 40))}`);
  }

  fail(problem: string, offset = this.offset): never {
    throw new DatalogError(problem, this.text, offset);
  }

  private skipSpace(start: number): number {
    for (let position = start; ; ) {
      if (this.text[position] === " ") position++;
      const code = this.text.charCodeAt(position);
      if (code <= 0x20 || code > 0x7e) position = this.endOf(SPACE, position);
      if (this.text[position] !== "%") return position;
      position = this.text.indexOf("\n", position);
      if (position < 0) return this.text.length;
    }
  }

  private findTokenEnd(): number {
    const first = this.text[this.offset];
    if (first === undefined) return this.found("end", this.offset);
    if (first === ",") return this.found("symbol", this.offset + 1);
    if (first === '"') return this.found("string", this.findStringEnd());
    if (first >= "a" && first <= "z") return this.found("name", this.endOf(WORD));
    if ((first >= "A" && first <= "Z") || first === "_") return this.found("variable", this.endOf(WORD));
    const numberEnd = first === "-" || (first >= "0" && first <= "9") ? this.endOf(NUMBER) : 0;
    if (numberEnd) return this.found("number", numberEnd);
    return this.found("symbol", this.endOf(SYMBOL) || this.fail(`unexpected character ${JSON.stringify(first)}`));
  }

  private findStringEnd(): number {
    for (let position = this.offset + 1; position < this.text.length; position += 2) {
      position = this.endOf(UNESCAPED, position);
      if (this.text[position] === '"') return position + 1;
      if (this.text[position] !== "\\") break;
    }
    this.fail("this string is not closed");
  }

  private found(kind: TokenKind, end: number): number {
    this.kind = kind;
    return end;
  }

  /** Zero when the pattern does not match here. */
  private endOf(pattern: RegExp, start = this.offset): number {
    pattern.lastIndex = start;
    return pattern.test(this.text) ? pattern.lastIndex : 0;
  }
}
