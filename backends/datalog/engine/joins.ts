import { planBody } from "./plan.js";
import type { Relation } from "./relations.js";
import type { Frame, Operand, Procedure, Source } from "./source.js";
import { isAlias, isOnDemand, isRanked, keyColumn } from "./strategy.js";
import type { Atom, Literal, LiteralOf, Rule, Term } from "./syntax.js";
import { type Row, Table } from "./table.js";
import type { Value, View } from "./view.js";

/** What a procedure gives: `true` or nothing; a column of the first or the least row; or a table of all rows. */
export type Goal = { readonly kind: "exists" | "all" } | { readonly kind: "first" | "least"; readonly column: number };

/** How generated code reaches what is compiled apart from it. */
export interface Linker {
  relation(name: string): Relation;
  /** It takes the values of the bound columns. */
  procedure(relation: Relation, bound: readonly boolean[], goal: Goal, repeated: boolean): Procedure;
  /** Gives the relation's table, derived once a query. */
  queryTable(relation: Relation): Procedure;
  /** Gives whether the relation has a row, derived once a query. */
  queryTruth(relation: Relation): Procedure;
  /** The table of a relation that is the same for all queries. */
  fixedTable(relation: Relation): Table;
  fixedSet(relation: Relation): ReadonlySet<Value>;
  prepared(view: View, constant: Value): Value;
}

/** An operand for each bound column. */
export type Arguments = readonly (Operand | undefined)[];

/** In a round of semi-naive evaluation: the atom that ranges over the new rows, and the code for the cycle's tables. */
export interface Round {
  readonly delta: Atom;
  readonly rows: string;
  readonly tableOf: (relation: Relation) => string | undefined;
}

type Bindings = Map<string, Operand>;

const MAX_INLINE_DEPTH = 24;
/** Up to this many values are compared one by one. */
const FEW_CONSTANTS = 4;
const FEW_ITEMS = 16;

/** Writes rules as nested-loop joins. */
export class JoinWriter {
  private depth = 0;

  constructor(
    private readonly source: Source,
    private readonly linker: Linker,
    private readonly round?: Round,
  ) {}

  /** Writes a block that runs the statement of `onRow` for each row that the rule derives. */
  rule(rule: Rule, given: Arguments, repeated: boolean, onRow: (row: Operand[]) => string): void {
    this.source.block(repeated, (frame) => this.source.write(onRow(this.body(rule, given, frame))));
  }

  /** Continues the frame with the rule's body, and gives its head. */
  private body({ head, body }: Rule, given: Arguments, frame: Frame): Operand[] {
    const bindings: Bindings = new Map();
    this.match(head.terms, given, bindings, frame);
    const { round } = this;
    const rest = body.filter((literal) => literal.kind !== "atom" || literal.atom !== round?.delta);
    if (round && rest.length < body.length) this.scan(round.rows, round.delta.terms, bindings, frame);
    this.depth++;
    const { ordered } = planBody(rest, new Set(bindings.keys()), (name) => this.linker.relation(name).modes);
    for (const literal of ordered) this.literal(literal, bindings, frame);
    this.depth--;
    return operandsOf(head.terms, bindings) as Operand[];
  }

  private literal(literal: Literal, bindings: Bindings, frame: Frame): void {
    if (literal.kind === "comparison") this.comparison(literal, bindings, frame);
    else if (literal.kind === "min") this.minimum(literal, bindings, frame);
    else if (literal.negated) this.source.require(`!(${this.test(literal.atom, bindings, frame)})`, frame);
    else if (literal.atom.terms.some((term) => term.kind === "variable" && !bindings.has(term.name))) {
      this.join(literal.atom, bindings, frame);
    } else this.source.require(this.test(literal.atom, bindings, frame), frame);
  }

  private comparison(literal: LiteralOf<"comparison">, bindings: Bindings, frame: Frame): void {
    const { comparator, negated } = literal;
    const [left, right] = operandsOf([literal.left, literal.right], bindings);
    if (!left || !right) {
      this.match([left ? literal.right : literal.left], [left ?? right], bindings, frame);
      return;
    }
    const [first, second] = [this.source.code(left), this.source.code(right)];
    const holds =
      comparator === "=" || comparator === "!="
        ? `${first} ${comparator === "=" ? "===" : "!=="} ${second}`
        : `typeof ${first} === "number" && typeof ${second} === "number" && ${first} ${comparator} ${second}`;
    this.source.require(negated ? `!(${holds})` : holds, frame);
  }

  private minimum({ result, column, atom }: LiteralOf<"min">, bindings: Bindings, frame: Frame): void {
    const relation = this.linker.relation(atom.relation);
    const least = this.source.name("least");
    if (!relation.view && isOnDemand(relation, frame.repeated) && isRanked(relation, column)) {
      const call = this.call(relation, operandsOf(atom.terms, bindings), { kind: "least", column }, frame);
      this.source.write(`const ${least} = ${call};`);
    } else {
      this.source.write(`let ${least};`);
      this.source.block(frame.repeated, (inner) => {
        // No variable of a program starts in lower case.
        const inside = new Map(bindings);
        this.join({ ...atom, terms: atom.terms.with(column, { kind: "variable", name: least }) }, inside, inner);
        const value = this.source.code(inside.get(least) as Operand);
        this.source.write(
          `if (typeof ${value} === "number" && ${value} <= (${least} ?? Infinity)) ${least} = ${value};`,
        );
      });
    }
    this.source.require(`${least} !== undefined`, frame);
    this.match([result], [{ code: least, stable: false }], bindings, frame);
  }

  /** Gives a condition: whether the atom, which binds nothing, has a row. The search stops at the first. */
  private test(atom: Atom, bindings: Bindings, frame: Frame): string {
    const { source, linker } = this;
    const relation = linker.relation(atom.relation);
    const given = operandsOf(atom.terms, bindings);
    const { view } = relation;
    const last = given.at(-1);
    if (view?.kind === "test") return source.code(this.view(view, given));
    if (view?.kind === "generator" && last) return this.membership(this.view(view, given), last, frame);

    const onDemand = !view && isOnDemand(relation, frame.repeated);
    if (onDemand && !this.isInlined(relation, given)) return this.call(relation, given, { kind: "exists" }, frame);
    if (!view && !onDemand && !relation.cycle && relation.dynamic && !given.some(Boolean)) {
      return `${source.constant(linker.queryTruth(relation))}(query)`;
    }
    if (!view && !onDemand && !relation.dynamic && !this.round?.tableOf(relation) && last && given.length === 1) {
      const values = linker.fixedSet(relation);
      if (values.size > FEW_CONSTANTS) return `${source.constant(values)}.has(${source.code(last)})`;
      return [...values].map((value) => `${source.code(last)} === ${source.constant(value)}`).join(" || ") || "false";
    }

    const [found, search] = [source.name("found"), source.name("search")];
    const succeed = `${found} = true; break ${search};`;
    source.write(`let ${found} = false; ${search}: {`);
    if (onDemand) for (const rule of relation.rules) this.rule(rule, given, frame.repeated, () => succeed);
    else {
      source.block(frame.repeated, (inner) => {
        this.join(atom, bindings, inner);
        source.write(succeed);
      });
    }
    source.write("}");
    return found;
  }

  /** Runs the rest of the frame for each row of the atom, with its variables bound. */
  private join({ relation: name, terms }: Atom, bindings: Bindings, frame: Frame): void {
    const { source, linker } = this;
    const relation = linker.relation(name);
    const given = operandsOf(terms, bindings);
    const { view, rules } = relation;
    if (view) {
      const value = this.view(view, given);
      const row = view.kind === "generator" ? { code: source.each(source.code(value), frame), stable: false } : value;
      this.match(terms.slice(-1), [row], bindings, frame);
    } else if (isOnDemand(relation, frame.repeated)) {
      const open = terms.map((term, column): Term => (given[column] ? { kind: "wildcard" } : term));
      if (rules.length === 1 && this.isInlined(relation, given)) {
        this.match(open, this.body(rules[0] as Rule, given, frame), bindings, frame);
      } else this.scan(`${this.call(relation, given, { kind: "all" }, frame)}.rows`, open, bindings, frame);
    } else {
      const table =
        this.round?.tableOf(relation) ??
        (relation.dynamic ? `${source.constant(linker.queryTable(relation))}(query)` : linker.fixedTable(relation));
      if (table instanceof Table && table.rows.length === 1) {
        const row = (table.rows[0] as Row).map((constant) => ({ constant }));
        this.match(terms, row, bindings, frame);
        return;
      }
      const narrowing = given.map((operand, column) => (operand ? `.narrow(${column}, ${source.code(operand)})` : ""));
      const whole = table instanceof Table ? source.constant(table) : table;
      this.scan(`${whole}${narrowing.join("")}.rows`, terms, bindings, frame);
    }
  }

  private isInlined(relation: Relation, given: Arguments): boolean {
    if (isAlias(relation)) return true;
    return (
      relation.uses === 1 && this.depth < MAX_INLINE_DEPTH && keyColumn(relation, given.map(Boolean)) === undefined
    );
  }

  private call(relation: Relation, given: Arguments, goal: Goal, frame: Frame): string {
    const procedure = this.linker.procedure(relation, given.map(Boolean), goal, frame.repeated);
    const values = given.flatMap((operand) => (operand ? this.source.code(operand) : []));
    return `${this.source.constant(procedure)}(${["query", ...values].join(", ")})`;
  }

  private view(view: View, given: Arguments): Operand {
    const { source } = this;
    const inputs = given.slice(0, view.inputs) as Operand[];
    if (view.prepare) {
      const last = inputs.pop() as Operand;
      inputs.push(
        "constant" in last
          ? { constant: this.linker.prepared(view, last.constant) }
          : source.compute(`${source.constant(view.prepare)}(${last.code})`, [last]),
      );
    }
    const values = [...(view.readsQuery ? ["query.input"] : []), ...inputs.map((input) => source.code(input))];
    return source.compute(`${source.constant(view.run)}(${values.join(", ")}) ?? null`, inputs);
  }

  /** A long array that is searched again and again is indexed once. */
  private membership(array: Operand, value: Operand, frame: Frame): string {
    const { source } = this;
    const [items, wanted] = [source.code(array), source.code(value)];
    if (!frame.repeated) return `${items}.includes(${wanted})`;
    const index = source.code(source.compute(`${items}.length > ${FEW_ITEMS} && new Set(${items})`, [array]));
    return `${index} ? ${index}.has(${wanted}) : ${items}.includes(${wanted})`;
  }

  private scan(rows: string, terms: readonly Term[], bindings: Bindings, frame: Frame): void {
    const row = this.source.each(rows, frame);
    const columns = terms.map((_, column) => ({ code: `${row}[${column}]`, stable: false }));
    this.match(terms, columns, bindings, frame);
  }

  /** Binds each free variable to its value, and checks each other term against its own. */
  private match(terms: readonly Term[], values: Arguments, bindings: Bindings, frame: Frame): void {
    terms.forEach((term, column) => {
      const value = values[column];
      if (!value || term.kind === "wildcard") return;
      const known = operandOf(term, bindings);
      if (!known) bindings.set((term as Extract<Term, { kind: "variable" }>).name, value);
      else if (!("constant" in known && "constant" in value && known.constant === value.constant)) {
        this.source.require(`${this.source.code(known)} === ${this.source.code(value)}`, frame);
      }
    });
  }
}

function operandOf(term: Term, bindings: Bindings): Operand | undefined {
  if (term.kind === "constant") return { constant: term.value };
  return term.kind === "variable" ? bindings.get(term.name) : undefined;
}

function operandsOf(terms: readonly Term[], bindings: Bindings): Arguments {
  return terms.map((term) => operandOf(term, bindings));
}
