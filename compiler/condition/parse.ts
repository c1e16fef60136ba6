import { Grammar } from "./grammar.js";
import { ConditionError, childrenOf, type Range, type Syntax } from "./syntax.js";
import { type Token, tokenize } from "./tokens.js";

export const MAX_NESTING = 64;

/** For what people bring from other languages. */
const HINTS: ReadonlyMap<string, string> = new Map([
  ["=", 'compare with "=="'],
  ["&", 'write "&&"'],
  ["|", 'write "||"'],
  ["and", 'write "&&"'],
  ["or", 'write "||"'],
  ["not", 'write "!(…)"'],
  ["/", "there is no division: for a / b > c with b above zero, write a > c * b"],
  ["%", "there is no remainder: list the values, as in x in [0, 50, 100], or use t.getHours(zone) for a time"],
  ["?", "for an optional value write has(x.y) ? x.y : fallback, and put a choice after ? in brackets"],
  ["{", "write the mapping under `let`, and use its name here"],
  ["if", "write condition ? a : b"],
  ['"', "the string has no closing quote"],
  ["'", "the string has no closing quote"],
  ...[..."“”‘’"].map((mark): [string, string] => [mark, "use straight quotes"]),
]);

const rangeOf = ({ start, end }: Token): Range => ({ start, end });

/** Throws a `ConditionError`. */
export function parseCondition(text: string): Syntax {
  const tokens = tokenize(text);
  const unknown = tokens.find(({ kind }) => kind === "unknown");
  if (unknown) {
    throw new ConditionError(`unexpected ${JSON.stringify(unknown.text)}`, rangeOf(unknown), HINTS.get(unknown.text));
  }
  checkBrackets(tokens);
  const syntax = new Grammar(tokens, (expected, found) => {
    const message = `expected ${expected}, found ${found ? `"${found.text}"` : "the end of the condition"}`;
    const token = found ?? tokens.at(-1);
    const hint = HINTS.get(found?.text ?? "") ?? (tokens[0]?.text === "not" ? HINTS.get("not") : undefined);
    throw new ConditionError(message, token ? rangeOf(token) : { start: 0, end: text.length }, hint);
  }).whole();
  checkDepth(syntax, 0);
  return syntax;
}

const TOO_DEEP = `the condition nests more than ${MAX_NESTING} deep`;

/** Before parsing, which recurses at each bracket. */
function checkBrackets(tokens: readonly Token[]): void {
  let depth = 0;
  for (const token of tokens) {
    if (token.text === "(" || token.text === "[") depth++;
    if (token.text === ")" || token.text === "]") depth--;
    if (depth > MAX_NESTING) throw new ConditionError(TOO_DEEP, rangeOf(token));
  }
}

function checkDepth(node: Syntax, depth: number): void {
  if (depth > MAX_NESTING) throw new ConditionError(TOO_DEEP, node);
  for (const child of childrenOf(node)) checkDepth(child, depth + 1);
}
