import type { BinaryOperator, Syntax } from "./syntax.js";
import { stringValue, type Token } from "./tokens.js";

/** The grammar of conditions, loosest operator first. */
export class Grammar {
  private position = 0;

  /** `fail` throws. It is given no token at the end of the condition. */
  constructor(
    private readonly tokens: readonly Token[],
    private readonly fail: (expected: string, found: Token | undefined) => never,
  ) {}

  whole(): Syntax {
    const syntax = this.condition();
    return this.next ? this.fail("an operator", this.next) : syntax;
  }

  private condition(): Syntax {
    // A loop, since a chain of choices is not bounded by its brackets.
    const cases: [Syntax, Syntax][] = [];
    let last = this.disjunction();
    while (this.take("?")) {
      cases.push([last, this.disjunction()]);
      this.expect(":");
      last = this.disjunction();
    }
    const choose = (ifFalse: Syntax, [condition, ifTrue]: [Syntax, Syntax]): Syntax => {
      return { kind: "choice", condition, ifTrue, ifFalse, start: condition.start, end: ifFalse.end };
    };
    return cases.reduceRight(choose, last);
  }

  private disjunction(): Syntax {
    return this.chain("||", () => this.conjunction());
  }

  private conjunction(): Syntax {
    return this.chain("&&", () => this.relation());
  }

  private relation(): Syntax {
    return this.binary(["==", "!=", "<", "<=", ">", ">=", "in"], () => this.sum());
  }

  private sum(): Syntax {
    return this.binary(["+", "-"], () => this.product());
  }

  private product(): Syntax {
    return this.binary(["*"], () => this.unary());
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
    const token = this.next ?? this.fail("a value", undefined);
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
    const token = this.next?.kind === "name" ? this.next : this.fail("a name", this.next);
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

  private binary(operators: readonly BinaryOperator[], operand: () => Syntax): Syntax {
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
    return this.take(symbol) ?? this.fail(`"${symbol}"`, this.next);
  }
}
