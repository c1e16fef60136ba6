import { jsonOr } from "../../../ir/json.js";
import { Scanner } from "./scanner.js";
import {
  type Atom,
  COMPARATORS,
  type Comparator,
  type DatalogProgram,
  type DatalogRule,
  type DatalogScalar,
  type DatalogTerm,
  type Directive,
  type Literal,
} from "./syntax.js";

const WILDCARD: DatalogTerm = { kind: "wildcard" };
const NAMED_CONSTANTS = new Set(["true", "false", "null"]);

/** Throws a `DatalogError` at the first mistake. */
export function parseProgram(text: string): DatalogProgram {
  return new Parser(text).program();
}

class Parser extends Scanner {
  /** By their text, so that a repeated term is stored once and equal lists are one value. */
  private readonly terms = new Map<string, DatalogTerm>([["_", WILDCARD]]);

  program(): DatalogProgram {
    const declarations: Directive[] = [];
    const rules: DatalogRule[] = [];
    while (this.kind !== "end") {
      if (this.token === ".input" || this.token === ".demand") declarations.push(this.declaration());
      else rules.push(this.rule());
    }
    return { text: this.text, declarations, rules };
  }

  private declaration(): Directive {
    const { offset } = this;
    const kind = this.advance() === ".input" ? "input" : "demand";
    const relation = this.relationName();
    const modes = this.accept("(") ? this.separated(this.mode, ")").join("") : "";
    return { kind, relation, modes, offset };
  }

  private mode(): string {
    return this.token === "+" || this.token === "-" ? this.advance() : this.unexpected('"+" or "-"');
  }

  private rule(): DatalogRule {
    const head = this.atom();
    if (this.accept(":-")) return { head, body: this.separated(this.literal, ".") };
    if (!this.accept(".")) this.unexpected('":-" or "."');
    return { head, body: [] };
  }

  private literal(): Literal {
    const negated = this.accept("not");
    if (this.atRelationName()) return { kind: "atom", negated, atom: this.atom() };
    const left = this.operand();
    if (!COMPARATORS.includes(this.token as Comparator)) this.unexpected("a comparison");
    const comparator = this.advance() as Comparator;
    if (comparator === "=" && !negated && this.accept("min")) return this.minimum(left);
    return { kind: "comparison", negated, comparator, left, right: this.operand() };
  }

  /** The variable is local to the aggregate, so all that is kept of it is its column. */
  private minimum(result: DatalogTerm): Literal {
    const { offset, token } = this;
    if (this.kind !== "variable") this.unexpected("a variable");
    const variable = this.operand();
    if (!this.accept(":")) this.unexpected('":"');
    const atom = this.atom();
    const column = atom.terms.indexOf(variable);
    if (column < 0 || column !== atom.terms.lastIndexOf(variable)) {
      this.fail(`${token} must stand exactly once in ${atom.relation}`, offset);
    }
    return { kind: "min", result, column, atom: { ...atom, terms: atom.terms.with(column, WILDCARD) } };
  }

  private atom(): Atom {
    const { offset } = this;
    const relation = this.relationName();
    return { relation, terms: this.accept("(") ? this.separated(this.term, ")") : [], offset };
  }

  private atRelationName(): boolean {
    return this.kind === "name" && this.token !== "not" && this.token !== "min" && !NAMED_CONSTANTS.has(this.token);
  }

  private relationName(): string {
    return this.atRelationName() ? this.advance() : this.unexpected("the name of a relation");
  }

  private operand(): DatalogTerm {
    return this.token === "_" ? this.fail("_ cannot be compared") : this.term();
  }

  private term(): DatalogTerm {
    if (this.accept("[")) {
      const value = this.accept("]") ? [] : this.separated(this.scalar, "]");
      const text = JSON.stringify(value);
      return this.terms.get(text) ?? this.remember(text, { kind: "constant", value });
    }
    const { token } = this;
    const known = this.terms.get(token);
    if (known) this.advance();
    else if (this.kind === "variable") return this.remember(token, { kind: "variable", name: this.advance() });
    return known ?? this.remember(token, { kind: "constant", value: this.scalar() });
  }

  private remember(text: string, term: DatalogTerm): DatalogTerm {
    this.terms.set(text, term);
    return term;
  }

  private scalar(): DatalogScalar {
    if (this.kind !== "string" && this.kind !== "number" && !NAMED_CONSTANTS.has(this.token))
      this.unexpected("a value");
    const value = jsonOr(this.token, undefined) as DatalogScalar | undefined;
    if (value === undefined) this.fail(`this ${this.kind} is not written as JSON would write it`);
    this.advance();
    return value;
  }

  private separated<Item>(item: (this: Parser) => Item, closer: string): Item[] {
    const items = [item.call(this)];
    while (this.accept(",")) items.push(item.call(this));
    if (!this.accept(closer)) this.unexpected(`"," or "${closer}"`);
    // A copy has no spare capacity, which would be most of a large program's memory.
    return items.slice();
  }
}
