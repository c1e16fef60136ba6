import { getOrInsert, groupBy } from "../../../ir/maps.js";
import { CodeCache, type Procedure } from "./code-cache.js";
import { fixpoint, rowAddition } from "./fixpoint.js";
import { JoinWriter } from "./joins.js";
import type { BoundOperands, Linker, ProcedureGoal } from "./linker.js";
import { LazyValue, QueryMemory } from "./memory.js";
import type { Relation, Relations } from "./relations.js";
import { type Operand, SourceWriter, type Steady } from "./source.js";
import { constantAt, isFew, keyColumn, rankedBy } from "./strategy.js";
import { type DatalogRule, isFact } from "./syntax.js";
import { RowTable } from "./table.js";
import type { HostRelation, Value } from "./view.js";

const EXISTS: ProcedureGoal = { kind: "exists" };

/** Compiles each part of a program when it is first needed, and keeps what is the same for all queries. */
export class Evaluator implements Linker {
  readonly memory = new QueryMemory();
  readonly code = new CodeCache();
  private readonly known = new Map<string, unknown>();

  constructor(private readonly relations: Relations) {}

  relation(name: string): Relation {
    const relation = this.relations.get(name);
    if (!relation) throw new Error(`The program has no relation ${name}.`);
    return relation;
  }

  procedure(relation: Relation, bound: readonly boolean[], goal: ProcedureGoal, repeated: boolean): Procedure {
    return this.once([relation, JSON.stringify([bound, goal, repeated])], () => {
      const parameters = bound.flatMap((isBound, column) => (isBound ? `given${column}` : []));
      const given: BoundOperands = bound.map((isBound, column) => (isBound ? { code: `given${column}` } : undefined));
      const column = keyColumn(relation, bound);
      if (column === undefined) return this.compile(parameters, relation.rules, given, goal, repeated);

      const groups = groupBy(relation.rules, (rule) => constantAt(rule, column));
      const compiled = new Map<Value, Procedure>();
      const noRules = this.compile(parameters, [], given, goal, repeated);
      const compileGroup = (constant: Value): Procedure => {
        const rules = groups.get(constant);
        if (!rules) return noRules;
        // The program's own constant is the key, so that no string of a query is kept.
        const key = constantAt(rules[0] as DatalogRule, column);
        return getOrInsert(compiled, key, () =>
          this.compile(parameters, rules, given.with(column, { constant: key }), goal, repeated),
        );
      };
      const source = new SourceWriter(parameters);
      const group = `${source.constant(compiled)}.get(given${column}) ?? ${source.constant(compileGroup)}(given${column})`;
      source.write(`return (${group})(${parameters.join(", ")});`);
      return source.link(this.code);
    });
  }

  queryTruth(relation: Relation): LazyValue {
    return this.once(
      [relation, "truth"],
      () => new LazyValue(this.memory, this.procedure(relation, [], EXISTS, false)),
    );
  }

  queryTable(relation: Relation): LazyValue<RowTable> {
    const { cycle, rules } = relation;
    return this.once([relation, "table"], () => {
      if (!cycle) return new LazyValue(this.memory, this.derivation(rules));
      const tables = this.once([cycle], () => new LazyValue(this.memory, fixpoint(cycle, this)));
      const place = cycle.indexOf(relation);
      return new LazyValue(this.memory, () => tables.read()[place] as RowTable);
    });
  }

  fixedTable(relation: Relation): RowTable {
    const { cycle, rules } = relation;
    if (!cycle) return this.once([relation, "table"], () => this.derivation(rules)());
    return this.once([cycle], () => fixpoint(cycle, this)())[cycle.indexOf(relation)] as RowTable;
  }

  fixedSet(relation: Relation): ReadonlySet<Value> {
    return this.once([relation, "set"], () => new Set(this.fixedTable(relation).rows.map(([value]) => value)));
  }

  prepared(view: HostRelation, constant: Value): Value {
    return this.once([view.prepare, constant], () => view.prepare?.(constant as never));
  }

  shared(identity: readonly Value[], write: Steady, remembered: boolean): Steady {
    return this.once(identity, (): Steady => {
      if (!remembered) return (user) => `(${write(user)})`;
      const source = new SourceWriter();
      source.write(`return ${write(source)};`);
      const cell = new LazyValue(this.memory, source.link(this.code));
      return (user) => user.read(cell, write);
    });
  }

  derivation(rules: readonly DatalogRule[]): () => RowTable {
    const facts = rules.filter(isFact).map((fact) => fact.head.terms.map((_, column) => constantAt(fact, column)));
    const others = rules.filter((rule) => !isFact(rule));
    const derive = this.compile([], others, [], { kind: "all" }, false) as () => RowTable;
    if (facts.length === 0) return derive;
    return () => {
      const table = derive();
      for (const row of facts) table.add(row);
      return table;
    };
  }

  private compile(
    parameters: readonly string[],
    rules: readonly DatalogRule[],
    given: BoundOperands,
    goal: ProcedureGoal,
    repeated: boolean,
  ): Procedure {
    const source = new SourceWriter(parameters);
    const ordered = goal.kind === "least" ? rankedBy(rules, goal.column) : rules;
    if (goal.kind === "least" && !isFew(rules)) {
      // Long lists of rules are seldom alike, but single rules often are. So each is a procedure of its own.
      const steps = source.constant(
        ordered.flatMap((rule) => [
          this.compile(parameters, [rule], given, EXISTS, repeated),
          constantAt(rule, goal.column),
        ]),
      );
      source.write(`for (let index = 0; index < ${steps}.length; index += 2) {`);
      source.write(`const holds = ${steps}[index];`);
      source.write(`if (holds(${parameters.join(", ")})) return ${steps}[index + 1];\n}`);
      return source.link(this.code);
    }

    const writer = new JoinWriter(source, this);
    const onRow = (row: Operand[]): string => {
      if ("column" in goal) return `return ${source.code(row[goal.column] as Operand)};`;
      return goal.kind === "exists" ? "return true;" : rowAddition("table", row, source);
    };
    if (goal.kind === "all") source.write(`const table = new ${source.constant(RowTable)}();`);
    for (const rule of ordered) writer.rule(rule, given, repeated, onRow);
    if (!("column" in goal)) source.write(goal.kind === "all" ? "return table;" : "return false;");
    return source.link(this.code);
  }

  private once<Made>(identity: readonly Value[], make: () => Made): Made {
    return getOrInsert(this.known, this.code.keyOf(identity), make) as Made;
  }
}
