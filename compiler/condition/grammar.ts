import { EmbeddedActionsParser, type IParserErrorMessageProvider, type IToken, type TokenType } from "chevrotain";
import type { BinaryOperator, Syntax } from "./syntax.js";
import { rangeOf, stringValue, TOKENS } from "./tokens.js";

const found = (token: IToken | undefined): string => (token?.image ? `"${token.image}"` : "the end of the condition");

const errorMessageProvider: IParserErrorMessageProvider = {
  buildMismatchTokenMessage: ({ expected, actual }) => `expected ${expected.LABEL}, found ${found(actual)}`,
  buildNotAllInputParsedMessage: ({ firstRedundant }) => `expected an operator, found ${found(firstRedundant)}`,
  buildNoViableAltMessage: ({ actual }) => `expected a value, found ${found(actual[0])}`,
  buildEarlyExitMessage: ({ actual }) => `expected a value, found ${found(actual[0])}`,
};

/** The grammar of conditions, loosest operator first. */
export class Grammar extends EmbeddedActionsParser {
  constructor() {
    super(Object.values(TOKENS), { errorMessageProvider, maxLookahead: 1, skipValidations: true });
    this.performSelfAnalysis();
  }

  readonly condition: () => Syntax = this.RULE("condition", () => this.chain("||", TOKENS.or, this.conjunction));
  private readonly conjunction: () => Syntax = this.RULE("conjunction", () =>
    this.chain("&&", TOKENS.and, this.relation),
  );
  private readonly relation: () => Syntax = this.RULE("relation", () =>
    this.binary([TOKENS.relation, TOKENS.in], this.sum),
  );
  private readonly sum: () => Syntax = this.RULE("sum", () => this.binary([TOKENS.plus, TOKENS.minus], this.product));
  private readonly product: () => Syntax = this.RULE("product", () => this.binary([TOKENS.times], this.unary));

  private readonly unary: () => Syntax = this.RULE("unary", () => {
    const signs: IToken[] = [];
    this.MANY(() => signs.push(this.oneOf([TOKENS.not, TOKENS.minus])));
    const inner = this.SUBRULE(this.postfix);
    const apply = (operand: Syntax, { image, startOffset: start }: IToken): Syntax => {
      return { kind: "unary", operator: image as "!" | "-", operand, start, end: operand.end };
    };
    return this.ACTION(() => signs.reduceRight(apply, inner));
  });

  private readonly postfix: () => Syntax = this.RULE("postfix", () => {
    let target = this.SUBRULE(this.primary);
    this.MANY(() => {
      target = this.OR([
        { ALT: () => this.SUBRULE(this.member, { ARGS: [target] }) },
        { ALT: () => this.SUBRULE(this.index, { ARGS: [target] }) },
      ]);
    });
    return target;
  });

  private readonly member: (target: Syntax) => Syntax = this.RULE("member", (target: Syntax) => {
    this.CONSUME(TOKENS.dot);
    return this.SUBRULE(this.nameOrCall, { ARGS: [target] });
  });

  private readonly index: (target: Syntax) => Syntax = this.RULE("index", (target: Syntax) => {
    this.CONSUME(TOKENS.openList);
    const index = this.SUBRULE(this.condition);
    const close = this.CONSUME(TOKENS.closeList);
    return this.ACTION((): Syntax => ({ kind: "index", target, index, start: target.start, end: rangeOf(close).end }));
  });

  private readonly primary: () => Syntax = this.RULE("primary", () =>
    this.OR([
      { ALT: () => this.SUBRULE(this.nameOrCall, { ARGS: [null] }) },
      { ALT: () => this.literal(TOKENS.string, stringValue) },
      { ALT: () => this.literal(TOKENS.number, (token) => Number(token.image)) },
      { ALT: () => this.SUBRULE(this.list) },
      { ALT: () => this.SUBRULE(this.group) },
    ]),
  );

  private readonly group: () => Syntax = this.RULE("group", () => {
    const open = this.CONSUME(TOKENS.open);
    const inner = this.SUBRULE(this.condition);
    const close = this.CONSUME(TOKENS.close);
    return this.ACTION(() => ({ ...inner, start: open.startOffset, end: rangeOf(close).end }));
  });

  private readonly list: () => Syntax = this.RULE("list", () => {
    const open = this.CONSUME(TOKENS.openList);
    const items = this.SUBRULE(this.items);
    const close = this.CONSUME(TOKENS.closeList);
    return this.ACTION((): Syntax => ({ kind: "list", items, start: open.startOffset, end: rangeOf(close).end }));
  });

  private readonly nameOrCall: (target: Syntax | null) => Syntax = this.RULE("nameOrCall", (target: Syntax | null) => {
    const token = this.CONSUME(TOKENS.identifier);
    const call = this.OPTION(() => {
      this.CONSUME(TOKENS.open);
      return { args: this.SUBRULE(this.items), close: this.CONSUME(TOKENS.close) };
    });
    return this.ACTION((): Syntax => {
      const word = { name: token.image, ...rangeOf(token) };
      const { start } = target ?? word;
      if (call) return { kind: "call", target, callee: word, args: call.args, start, end: rangeOf(call.close).end };
      if (target) return { kind: "member", target, member: word, start, end: word.end };
      const isBoolean = word.name === "true" || word.name === "false";
      return isBoolean
        ? { kind: "literal", value: word.name === "true", start, end: word.end }
        : { kind: "name", ...word };
    });
  });

  /** Separated by commas, and one may follow the last. */
  private readonly items: () => Syntax[] = this.RULE("items", () => {
    const items: Syntax[] = [];
    this.OPTION(() => {
      items.push(this.SUBRULE(this.condition));
      this.MANY({
        GATE: () => this.LA(2).tokenType !== TOKENS.closeList,
        DEF: () => {
          this.CONSUME(TOKENS.comma);
          items.push(this.SUBRULE2(this.condition));
        },
      });
      this.OPTION2(() => this.CONSUME2(TOKENS.comma));
    });
    return items;
  });

  private literal(type: TokenType, valueIn: (token: IToken) => string | number): Syntax {
    const token = this.CONSUME(type);
    return this.ACTION((): Syntax => ({ kind: "literal", value: valueIn(token), ...rangeOf(token) }));
  }

  private oneOf(types: readonly TokenType[]): IToken {
    return this.OR(types.map((type) => ({ ALT: () => this.CONSUME(type) })));
  }

  private chain(operator: "&&" | "||", separator: TokenType, operand: () => Syntax): Syntax {
    const first = this.SUBRULE(operand);
    const operands = [first];
    this.MANY(() => {
      this.CONSUME(separator);
      operands.push(this.SUBRULE2(operand));
    });
    if (operands.length === 1) return first;
    return this.ACTION(
      (): Syntax => ({ kind: "logic", operator, operands, start: first.start, end: (operands.at(-1) ?? first).end }),
    );
  }

  private binary(operators: readonly TokenType[], operand: () => Syntax): Syntax {
    let left = this.SUBRULE(operand);
    this.MANY(() => {
      const operator = this.oneOf(operators).image as BinaryOperator;
      const right = this.SUBRULE2(operand);
      left = this.ACTION((): Syntax => ({ kind: "binary", operator, left, right, start: left.start, end: right.end }));
    });
    return left;
  }
}
