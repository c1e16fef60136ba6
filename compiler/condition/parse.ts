import { quote } from "../../ir/print.js";
import { type BinaryOperator, ConditionError, childrenOf, type Syntax } from "./syntax.js";
import { stringValue, type Token, tokenize } from "./tokens.js";

const MAX_NESTING = 64;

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

/** Throws a `ConditionError`. */
export function parseCondition(text: string): Syntax {
  const tokens = tokenize(text);
  const unknown = tokens.find(({ kind }) => kind === "unknown");
  if (unknown) throw new ConditionError(`unexpected ${quote(unknown.text)}`, unknown, HINTS.get(unknown.text));
  const syntax = new Grammar(tokens, text.length).whole();
  checkDepth(syntax, 0);
  return syntax;
}

const TOO_DEEP = `the condition nests more than ${MAX_NESTING} deep`;

function checkDepth(node: Syntax, depth: number): void {
  if (depth > MAX_NESTING) throw new ConditionError(TOO_DEEP, node);
  for (const child of childrenOf(node)) checkDepth(child, depth + 1);
}

/** The operators between two operands, loosest first. */
const LEVELS = [["||"], ["&&"], ["==", "!=", "<", "<=", ">", ">=", "in"], ["+", "-"], ["*"]];

/** The grammar of conditions, loosest operator first. */
class Grammar {
  private position = 0;
  /** The brackets that are open, at each of which it recurses. */
  private depth = 0;

  constructor(
    private readonly tokens: readonly Token[],
    private readonly length: number,
  ) {}

  whole(): Syntax {
    const syntax = this.condition();
    return this.next ? this.fail("an operator") : syntax;
  }

  private condition(): Syntax {
    if (this.depth++ > MAX_NESTING) throw new ConditionError(TOO_DEEP, this.tokens[this.position - 1] as Token);
    // A loop, since a chain of choices is not bounded by its brackets.
    const cases: [Syntax, Syntax][] = [];
    let last = this.infix();
    while (this.take("?")) {
      cases.push([last, this.infix()]);
      this.expect(":");
      last = this.infix();
    }
    const choose = (ifFalse: Syntax, [condition, ifTrue]: [Syntax, Syntax]): Syntax => {
      return { kind: "choice", condition, ifTrue, ifFalse, start: condition.start, end: ifFalse.end };
    };
    this.depth--;
    return cases.reduceRight(choose, last);
  }

  private infix(level = 0): Syntax {
    const operators = LEVELS[level];
    if (!operators) return this.unary();
    const operand = (): Syntax => this.infix(level + 1);
    const [first] = operators;
    return first === "&&" || first === "||" ? this.chain(first, operand) : this.binary(operators, operand);
  }

  private unary(): Syntax {
    const signs: Token[] = [];
    for (let sign = this.take("!", "-"); sign; sign = this.take("!", "-")) signs.push(sign);
    const apply = (operand: Syntax, { text, start }: Token): Syntax => {
      return { kind: "unary", operator: text as "!" | "-", operand, start, end: operand.end };
    };
    return signs.reduceRight(apply, this.postfix());
  }

  private postfix(): Syntax {
    let target = this.primary();
    for (let token = this.take(".", "["); token; token = this.take(".", "[")) {
      if (token.text === ".") target = this.nameOrCall(target);
      else target = { kind: "index", target, index: this.condition(), start: target.start, end: this.expect("]").end };
    }
    return target;
  }

  private primary(): Syntax {
    const token = this.next ?? this.fail("a value");
    const { kind, text, start, end } = token;
    if (kind === "name") return this.nameOrCall(null);
    this.position++;
    if (kind === "string") return { kind: "literal", value: stringValue(token), start, end };
    if (kind === "number") return { kind: "literal", value: Number(text), start, end };
    if (text === "[") return { kind: "list", items: this.items("]"), start, end: this.expect("]").end };
    if (text === "(") return { ...this.condition(), start, end: this.expect(")").end };
    return this.fail("a value", token);
  }

  private nameOrCall(target: Syntax | null): Syntax {
    const token = this.next?.kind === "name" ? this.next : this.fail("a name");
    this.position++;
    const word = { name: token.text, start: token.start, end: token.end };
    const { start } = target ?? word;
    if (this.take("(")) {
      return { kind: "call", target, callee: word, args: this.items(")"), start, end: this.expect(")").end };
    }
    if (target) return { kind: "member", target, member: word, start, end: word.end };
    const isBoolean = word.name === "true" || word.name === "false";
    return isBoolean
      ? { kind: "literal", value: word.name === "true", start, end: word.end }
      : { kind: "name", ...word };
  }

  /** Separated by commas. In a list, one may follow the last. */
  private items(close: "]" | ")"): Syntax[] {
    if (!this.next || this.next.text === close) return [];
    const items = [this.condition()];
    while (this.take(",") && this.next?.text !== "]") items.push(this.condition());
    return items;
  }

  private chain(operator: "&&" | "||", operand: () => Syntax): Syntax {
    const first = operand();
    const operands = [first];
    while (this.take(operator)) operands.push(operand());
    if (operands.length === 1) return first;
    return { kind: "logic", operator, operands, start: first.start, end: (operands.at(-1) ?? first).end };
  }

  private binary(operators: readonly string[], operand: () => Syntax): Syntax {
    let left = operand();
    for (let token = this.take(...operators); token; token = this.take(...operators)) {
      const right = operand();
      left = { kind: "binary", operator: token.text as BinaryOperator, left, right, start: left.start, end: right.end };
    }
    return left;
  }

  private get next(): Token | undefined {
    return this.tokens[this.position];
  }

  /** Moves past the next token if it is one of these. */
  private take(...symbols: readonly string[]): Token | undefined {
    return this.next && symbols.includes(this.next.text) ? this.tokens[this.position++] : undefined;
  }

  private expect(symbol: string): Token {
    return this.take(symbol) ?? this.fail(`"${symbol}"`);
  }

  private fail(expected: string, found: Token | undefined = this.next): never {
    const message = `expected ${expected}, found ${found ? `"${found.text}"` : "the end of the condition"}`;
    const hint = HINTS.get(found?.text ?? "") ?? (this.tokens[0]?.text === "not" ? HINTS.get("not") : undefined);
    throw new ConditionError(message, found ?? this.tokens.at(-1) ?? { start: 0, end: this.length }, hint);
  }
}
