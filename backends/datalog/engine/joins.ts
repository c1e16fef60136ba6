import type { BoundOperands, Linker, ProcedureGoal } from "./linker.js";
import { planBody } from "./plan.js";
import type { Relation } from "./relations.js";
import type { JoinFrame, Operand, SourceWriter } from "./source.js";
import { isAlias, isOnDemand, isRanked, keyColumn } from "./strategy.js";
import type { Atom, DatalogRule, DatalogTerm, Literal, LiteralOf } from "./syntax.js";
import type { Row } from "./table.js";
import type { HostRelation } from "./view.js";

/** In a round of semi-naive evaluation: the atom that ranges over the new rows, and the code for the cycle's tables. */
export interface DeltaRound {
  readonly delta: Atom;
  readonly rows: string;
  readonly tableOf: (relation: string) => string | undefined;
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
    private readonly source: SourceWriter,
    private readonly linker: Linker,
    private readonly round?: DeltaRound,
  ) {}

  /** Writes a block that runs the statement of `onRow` for each row that the rule derives. */
  rule(rule: DatalogRule, given: BoundOperands, repeated: boolean, onRow: (row: Operand[]) => string): void {
    this.source.block(repeated, (frame) => this.source.write(onRow(this.body(rule, given, frame))));
  }

  /** Continues the frame with the rule's body, and gives its head. */
  private body({ head, body }: DatalogRule, given: BoundOperands, frame: JoinFrame): Operand[] {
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

  private literal(literal: Literal, bindings: Bindings, frame: JoinFrame): void {
    if (literal.kind === "comparison") this.comparison(literal, bindings, frame);
    else if (literal.kind === "min") this.minimum(literal, bindings, frame);
    else if (literal.negated) this.source.require(`!(${this.test(literal.atom, bindings, frame)})`, frame);
    else if (literal.atom.terms.some((term) => term.kind === "variable" && !bindings.has(term.name))) {
      this.join(literal.atom, bindings, frame);
    } else this.source.require(this.test(literal.atom, bindings, frame), frame);
  }

  private comparison(literal: LiteralOf<"comparison">, bindings: Bindings, frame: JoinFrame): void {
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

  private minimum({ result, column, atom }: LiteralOf<"min">, bindings: Bindings, frame: JoinFrame): void {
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
    this.match([result], [{ code: least }], bindings, frame);
  }

  /** Gives a condition: whether the atom, which binds nothing, has a row. The search stops at the first. */
  private test(atom: Atom, bindings: Bindings, frame: JoinFrame): string {
    const { source, linker } = this;
    const relation = linker.relation(atom.relation);
    const given = operandsOf(atom.terms, bindings);
    const { view } = relation;
    const last = given.at(-1);
    if (view?.kind === "test") return source.code(this.view(relation, given, frame));
    if (view?.kind === "generator" && last) return this.membership(this.view(relation, given, frame), last, frame);

    const onDemand = !view && isOnDemand(relation, frame.repeated);
    const stored = !view && !onDemand && !this.round?.tableOf(relation.name);
    if (onDemand && !this.isInlined(relation, given)) return this.call(relation, given, { kind: "exists" }, frame);
    if (stored && relation.dynamic && !relation.cycle && !given.some(Boolean)) {
      return source.read(linker.queryTruth(relation));
    }
    if (stored && !relation.dynamic && last && given.length === 1) {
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
  private join({ relation: name, terms }: Atom, bindings: Bindings, frame: JoinFrame): void {
    const { source, linker } = this;
    const relation = linker.relation(name);
    const given = operandsOf(terms, bindings);
    const { view, rules } = relation;
    if (view) {
      const value = this.view(relation, given, frame);
      const row = view.kind === "generator" ? { code: source.each(source.code(value), frame) } : value;
      this.match(terms.slice(-1), [row], bindings, frame);
    } else if (isOnDemand(relation, frame.repeated)) {
      const open = terms.map((term, column): DatalogTerm => (given[column] ? { kind: "wildcard" } : term));
      if (rules.length === 1 && this.isInlined(relation, given)) {
        this.match(open, this.body(rules[0] as DatalogRule, given, frame), bindings, frame);
      } else this.scan(`${this.call(relation, given, { kind: "all" }, frame)}.rows`, open, bindings, frame);
    } else {
      const growing = this.round?.tableOf(name);
      const fixed = growing || relation.dynamic ? undefined : linker.fixedTable(relation);
      if (fixed?.rows.length === 1) {
        const row = (fixed.rows[0] as Row).map((constant) => ({ constant }));
        this.match(terms, row, bindings, frame);
        return;
      }
      const whole = growing ?? (fixed ? source.constant(fixed) : source.read(linker.queryTable(relation)));
      const narrowing = given.map((operand, column) => (operand ? `.narrow(${column}, ${source.code(operand)})` : ""));
      this.scan(`${whole}${narrowing.join("")}.rows`, terms, bindings, frame);
    }
  }

  private isInlined(relation: Relation, given: BoundOperands): boolean {
    if (isAlias(relation)) return true;
    return (
      relation.uses === 1 && this.depth < MAX_INLINE_DEPTH && keyColumn(relation, given.map(Boolean)) === undefined
    );
  }

  private call(relation: Relation, given: BoundOperands, goal: ProcedureGoal, frame: JoinFrame): string {
    const procedure = this.linker.procedure(relation, given.map(Boolean), goal, frame.repeated);
    const values = given.flatMap((operand) => (operand ? this.source.code(operand) : []));
    return `${this.source.constant(procedure)}(${values.join(", ")})`;
  }

  /** What a view gives. If its inputs stay the same through the query, all rules share one evaluation. */
  private view(relation: Relation, given: BoundOperands, frame: JoinFrame): Operand {
    const { linker } = this;
    const view = relation.view as HostRelation;
    const inputs = given.slice(0, view.inputs) as Operand[];
    const write = (source: SourceWriter): string => {
      const values = inputs.map((input, column) => {
        if (!view.prepare || column < view.inputs - 1) return source.code(input);
        if ("constant" in input) return source.constant(linker.prepared(view, input.constant));
        return `${source.constant(view.prepare)}(${source.code(input)})`;
      });
      if (view.readsQuery) values.unshift(`${source.constant(linker.memory)}.input`);
      // The name keeps the code of different views apart, so that JavaScript can inline each.
      return `/* ${relation.name} */ ${source.constant(view.run)}(${values.join(", ")}) ?? null`;
    };
    if (inputs.some((input) => "code" in input) || (view.kind === "test" && !frame.repeated)) {
      return this.source.compute(write(this.source), inputs, frame);
    }
    return { steady: linker.shared([view, ...inputs.flatMap(Object.values)], write, !view.trivial) };
  }

  /** A long array that is searched again and again is indexed once. */
  private membership(array: Operand, value: Operand, frame: JoinFrame): string {
    const { source } = this;
    const [items, wanted] = [source.code(array), source.code(value)];
    if (!frame.repeated) return `${items}.includes(${wanted})`;
    const write = (user: SourceWriter): string =>
      `${user.code(array)}.length > ${FEW_ITEMS} && new Set(${user.code(array)})`;
    const index = source.code(
      "steady" in array
        ? { steady: this.linker.shared([Set, array.steady], write, true) }
        : source.compute(write(source), [array], frame),
    );
    return `${index} ? ${index}.has(${wanted}) : ${items}.includes(${wanted})`;
  }

  private scan(rows: string, terms: readonly DatalogTerm[], bindings: Bindings, frame: JoinFrame): void {
    const row = this.source.each(rows, frame);
    const columns = terms.map((_, column) => ({ code: `${row}[${column}]` }));
    this.match(terms, columns, bindings, frame);
  }

  /** Binds each free variable to its value, and checks each other term against its own. */
  private match(terms: readonly DatalogTerm[], values: BoundOperands, bindings: Bindings, frame: JoinFrame): void {
    terms.forEach((term, column) => {
      const value = values[column];
      if (!value || term.kind === "wildcard") return;
      const known = operandOf(term, bindings);
      if (!known) bindings.set((term as Extract<DatalogTerm, { kind: "variable" }>).name, value);
      else if (!("constant" in known && "constant" in value && known.constant === value.constant)) {
        this.source.require(`${this.source.code(known)} === ${this.source.code(value)}`, frame);
      }
    });
  }
}

function operandOf(term: DatalogTerm, bindings: Bindings): Operand | undefined {
  if (term.kind === "constant") return { constant: term.value };
  return term.kind === "variable" ? bindings.get(term.name) : undefined;
}

function operandsOf(terms: readonly DatalogTerm[], bindings: Bindings): BoundOperands {
  return terms.map((term) => operandOf(term, bindings));
}
