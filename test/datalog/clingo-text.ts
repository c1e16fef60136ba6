import { demandedVariables, planBody, termsOf } from "../../backends/datalog/engine/plan.js";
import type { Atom, DatalogProgram, DatalogRule, DatalogTerm, Literal } from "../../backends/datalog/engine/syntax.js";
import type { Value } from "../../backends/datalog/engine/view.js";

/**
 * clingo has no floats, and its integers wrap. So a number becomes its rank among all numbers in play, which keeps
 * their order, and any other value a term `v(N)`, which sorts after every integer.
 */
export class Symbols {
  private readonly symbols = new Map<Value, string>();
  private readonly values = new Map<string, Value>();

  constructor(values: ReadonlySet<Value>) {
    const isOrdered = (value: Value): value is number => typeof value === "number" && !Number.isNaN(value);
    const numbers = [...values].filter(isOrdered).sort((left, right) => left - right);
    for (const [rank, value] of numbers.entries()) this.symbols.set(value, String(rank));
    for (const value of values) if (!isOrdered(value)) this.symbols.set(value, `v(${this.symbols.size})`);
    for (const [value, symbol] of this.symbols) this.values.set(symbol, value);
  }

  symbol(value: Value): string {
    return this.symbols.get(value) as string;
  }

  value(symbol: string): Value {
    return this.values.get(symbol);
  }

  /** The condition that a term is a number. */
  isNumber(term: string): string {
    return `${term} < ${this.symbols.size}`;
  }
}

export function constantsOf({ rules }: DatalogProgram): Value[] {
  return rules
    .flatMap(({ head, body }) => [...head.terms, ...body.flatMap(termsOf)])
    .flatMap((term) => (term.kind === "constant" ? [term.value] : []));
}

/**
 * The program in clingo's language, for many queries at once: each relation `x` becomes `r_x`, with the query first.
 * Wherever a relation with binding modes is used, `need_x` holds of the arguments. Once they are given back as
 * `asked_x`, its rules apply to them. Kept apart so, the demand cannot break the stratification.
 */
export function programToClingo({ declarations, rules }: DatalogProgram, symbols: Symbols): string {
  const modes = new Map(declarations.map((declaration) => [declaration.relation, declaration.modes]));
  const term = (written: DatalogTerm): string =>
    written.kind === "constant"
      ? symbols.symbol(written.value)
      : written.kind === "variable"
        ? `V${written.name}`
        : "_";
  const call = (name: string, terms: readonly string[]): string => `${name}(${["Q", ...terms].join(",")})`;
  const atom = ({ relation, terms }: Atom): string => call(`r_${relation}`, terms.map(term));
  const demanded = ({ relation, terms }: Atom): DatalogTerm[] =>
    terms.filter((_, column) => modes.get(relation)?.[column] === "+");

  const literal = (written: Literal): string => {
    if (written.kind === "atom") return `${written.negated ? "not " : ""}${atom(written.atom)}`;
    if (written.kind === "min") {
      const inner = call(`r_${written.atom.relation}`, written.atom.terms.map(term).with(written.column, "M"));
      const result = term(written.result);
      return `${result} = #min { M : ${inner}, ${symbols.isNumber("M")} }, ${symbols.isNumber(result)}`;
    }
    const sides = termsOf(written).map(term);
    const ordering = written.comparator !== "=" && written.comparator !== "!=";
    const holds = [
      sides.join(` ${written.comparator} `),
      ...(ordering ? sides.map((side) => symbols.isNumber(side)) : []),
    ];
    return written.negated ? `#count { 0 : ${holds.join(", ")} } = 0` : holds.join(", ");
  };

  const translate = ({ head, body }: DatalogRule): string[] => {
    const start = modes.has(head.relation) ? call(`asked_${head.relation}`, demanded(head).map(term)) : "query(Q)";
    const rule = (derived: string, literals: readonly Literal[]): string =>
      `${derived} :- ${[start, ...literals.map(literal)].join(", ")}.`;
    const given = (): Set<string> => demandedVariables(head.terms, modes.get(head.relation));
    const binders = bindersOf(planBody(body, given(), (name) => modes.get(name)).ordered, given());
    const needs = body.flatMap((used) => {
      if (used.kind === "comparison" || !modes.has(used.atom.relation)) return [];
      const inputs = demanded(used.atom);
      return rule(call(`need_${used.atom.relation}`, inputs.map(term)), literalsBinding(inputs, binders));
    });
    return [rule(atom(head), body), ...needs];
  };
  return [...new Set(rules.flatMap(translate))].join("\n");
}

/** For each variable, the literal that binds it first. */
function bindersOf(ordered: readonly Literal[], given: ReadonlySet<string>): Map<string, Literal> {
  const binders = new Map<string, Literal>();
  for (const literal of ordered) {
    for (const term of termsOf(literal)) {
      if (term.kind === "variable" && !given.has(term.name) && !binders.has(term.name)) binders.set(term.name, literal);
    }
  }
  return binders;
}

/** Leaving out the rest of a body asks for more than is needed, in fewer rounds. */
function literalsBinding(terms: readonly DatalogTerm[], binders: ReadonlyMap<string, Literal>): Literal[] {
  const bindersFor = (some: readonly DatalogTerm[]): Literal[] =>
    some.flatMap((term) => (term.kind === "variable" && binders.get(term.name)) || []);
  const found = new Set(bindersFor(terms));
  for (const literal of found) for (const binder of bindersFor(termsOf(literal))) found.add(binder);
  return [...found];
}
