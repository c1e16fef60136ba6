import { Evaluator } from "./evaluator.js";
import { parseProgram } from "./parser.js";
import { analyse, type Relation } from "./relations.js";
import type { Row, RowTable } from "./table.js";
import type { Value, Views } from "./view.js";

/** A checked Datalog program, ready for queries. Each query has one input, which its views read. */
export class Database {
  private readonly evaluator: Evaluator;

  /** Throws a `DatalogError` for a program that does not parse, is unsafe or is not stratified. */
  constructor(text: string, views: Views = new Map()) {
    this.evaluator = new Evaluator(analyse(parseProgram(text), views));
  }

  /** Every row of a relation. */
  rows(name: string, input?: unknown): readonly Row[] {
    const { evaluator } = this;
    const relation = this.derivable(name);
    const derive = (): RowTable =>
      relation.dynamic ? evaluator.queryTable(relation).read() : evaluator.fixedTable(relation);
    return evaluator.memory.query(input, derive).rows;
  }

  /** Gives the query for one value of a relation's first column, or undefined if it has no row. It derives no more. */
  first(name: string): (input: unknown) => Value | undefined {
    const relation = this.derivable(name);
    if (relation.arity === 0) throw new Error(`${name} has no column.`);
    const find = this.evaluator.procedure(relation, [], { kind: "first", column: 0 }, false);
    const { memory } = this.evaluator;
    return (input) => memory.query(input, find);
  }

  private derivable(name: string): Relation {
    const relation = this.evaluator.relation(name);
    if (relation.view || relation.modes?.includes("+"))
      throw new Error(`${name} cannot be listed: it needs arguments.`);
    return relation;
  }
}
