import { type IToken, Lexer } from "chevrotain";
import { Grammar } from "./grammar.js";
import { ConditionError, childrenOf, type Syntax } from "./syntax.js";
import { rangeOf, TOKENS } from "./tokens.js";

export const MAX_NESTING = 64;

/** For what people bring from other languages. */
const HINTS: ReadonlyMap<string, string> = new Map([
  ["=", 'compare with "=="'],
  ["&", 'write "&&"'],
  ["|", 'write "||"'],
  ["and", 'write "&&"'],
  ["or", 'write "||"'],
  ["not", 'write "!(…)"'],
  ["/", "there is no division: multiply the other side instead"],
  ["%", "there is no remainder operator"],
  ["?", 'there is no "? :": use "&&" and "||"'],
  ['"', "the string has no closing quote"],
  ["'", "the string has no closing quote"],
  ...[..."“”‘’"].map((mark): [string, string] => [mark, "use straight quotes"]),
]);

// Built on first use, so that a manifest with no condition does not pay for the grammar's analysis.
let tools: { readonly lexer: Lexer; readonly grammar: Grammar } | undefined;

/** Throws a `ConditionError`. */
export function parseCondition(text: string): Syntax {
  tools ??= {
    lexer: new Lexer(Object.values(TOKENS), {
      positionTracking: "onlyOffset",
      safeMode: true,
      skipValidations: true,
      recoveryEnabled: false,
    }),
    grammar: new Grammar(),
  };
  const { tokens, errors } = tools.lexer.tokenize(text);
  if (errors[0]) {
    const start = errors[0].offset;
    const character = String.fromCodePoint(text.codePointAt(start) as number);
    throw new ConditionError(
      `unexpected ${JSON.stringify(character)}`,
      { start, end: start + character.length },
      HINTS.get(character),
    );
  }
  checkBrackets(tokens);
  tools.grammar.input = tokens;
  const syntax = tools.grammar.condition();
  const [failure] = tools.grammar.errors;
  if (failure) {
    const token = failure.token.image ? failure.token : tokens.at(-1);
    const hint = HINTS.get(failure.token.image) ?? (tokens[0]?.image === "not" ? HINTS.get("not") : undefined);
    throw new ConditionError(failure.message, token ? rangeOf(token) : { start: 0, end: text.length }, hint);
  }
  checkDepth(syntax, 0);
  return syntax;
}

const TOO_DEEP = `the condition nests more than ${MAX_NESTING} deep`;

/** Before parsing, which recurses at each bracket. */
function checkBrackets(tokens: readonly IToken[]): void {
  let depth = 0;
  for (const token of tokens) {
    if (token.tokenType === TOKENS.open || token.tokenType === TOKENS.openList) depth++;
    if (token.tokenType === TOKENS.close || token.tokenType === TOKENS.closeList) depth--;
    if (depth > MAX_NESTING) throw new ConditionError(TOO_DEEP, rangeOf(token));
  }
}

function checkDepth(node: Syntax, depth: number): void {
  if (depth > MAX_NESTING) throw new ConditionError(TOO_DEEP, node);
  for (const child of childrenOf(node)) checkDepth(child, depth + 1);
}
