import { type Arguments, type Goal, JoinWriter, type Linker } from "./joins.js";
import type { Relation, Relations } from "./relations.js";
import { type CodeCache, type Operand, type Procedure, type Query, Source } from "./source.js";
import { constantAt, groupedBy, keyColumn, rankedBy } from "./strategy.js";
import { type Atom, isFact, type Rule } from "./syntax.js";
import { type Row, Table } from "./table.js";
import type { Value, View } from "./view.js";

/** For relations that read no input. */
const NO_QUERY: Query = { input: undefined };

/** Compiles each part of a program when it is first needed, and keeps what is the same for all queries. */
export class Evaluator implements Linker {
  private readonly code: CodeCache = new Map();
  private readonly procedures = new Map<string, Procedure>();
  private readonly cycles = new Map<readonly Relation[], (query: Query) => Table[]>();
  private readonly sets = new Map<Relation, ReadonlySet<Value>>();
  private readonly preparations = new Map<View, Map<Value, Value>>();

  constructor(private readonly relations: Relations) {}

  relation(name: string): Relation {
    const relation = this.relations.get(name);
    if (!relation) throw new Error(`The program has no relation ${name}.`);
    return relation;
  }

  procedure(relation: Relation, bound: readonly boolean[], goal: Goal, repeated: boolean): Procedure {
    return cached(this.procedures, JSON.stringify([relation.name, bound, goal, repeated]), () => {
      const parameters = bound.flatMap((isBound, column) => (isBound ? `given${column}` : []));
      const given = bound.map((isBound, column) => (isBound ? { code: `given${column}`, stable: true } : undefined));
      const compile = (rules: readonly Rule[], known: Arguments): Procedure =>
        this.compile(new Source(parameters), rules, known, goal, repeated);
      const column = keyColumn(relation, bound);
      if (column === undefined) return compile(relation.rules, given);

      const groups = groupedBy(relation.rules, column);
      const compiled = new Map<Value, Procedure>();
      const noRules = compile([], given);
      const compileGroup = (constant: Value): Procedure => {
        const rules = groups.get(constant);
        if (!rules) return noRules;
        return cached(compiled, constant, () => compile(rules, (given as Arguments).with(column, { constant })));
      };
      const source = new Source(parameters);
      const key = `given${column}`;
      const group = `${source.constant(compiled)}.get(${key}) ?? ${source.constant(compileGroup)}(${key})`;
      source.write(`return (${group})(query, ${parameters.join(", ")});`);
      return source.link(this.code);
    });
  }

  queryTruth(relation: Relation): Procedure {
    return cached(this.procedures, `truth ${relation.name}`, () =>
      oncePerQuery(() => this.procedure(relation, [], { kind: "exists" }, false)),
    );
  }

  queryTable(relation: Relation): (query: Query) => Table {
    const { cycle } = relation;
    return cached(this.procedures, `table ${relation.name}`, () => {
      if (!cycle) return oncePerQuery(() => this.derivation(relation.rules));
      const tables = cached(this.cycles, cycle, () => oncePerQuery(() => this.fixpoint(cycle)));
      const place = cycle.indexOf(relation);
      return (query) => tables(query)[place];
    }) as (query: Query) => Table;
  }

  fixedTable(relation: Relation): Table {
    return this.queryTable(relation)(NO_QUERY);
  }

  fixedSet(relation: Relation): ReadonlySet<Value> {
    return cached(this.sets, relation, () => new Set(this.fixedTable(relation).rows.map(([value]) => value)));
  }

  prepared(view: View, constant: Value): Value {
    const known = cached(this.preparations, view, () => new Map<Value, Value>());
    return cached(known, constant, () => view.prepare?.(constant as never));
  }

  private compile(source: Source, rules: readonly Rule[], given: Arguments, goal: Goal, repeated: boolean): Procedure {
    const writer = new JoinWriter(source, this);
    const onRow = (row: Operand[]): string => {
      if ("column" in goal) return `return ${source.code(row[goal.column] as Operand)};`;
      return goal.kind === "exists" ? "return true;" : addition("table", row, source);
    };
    if (goal.kind === "all") source.write(`const table = new ${source.constant(Table)}();`);
    for (const rule of goal.kind === "least" ? rankedBy(rules, goal.column) : rules) {
      writer.rule(rule, given, repeated, onRow);
    }
    if (goal.kind === "all") source.write("return table;");
    return source.link(this.code);
  }

  /** All rows of rules that are not recursive. Facts need no code. */
  private derivation(rules: readonly Rule[]): (query: Query) => Table {
    const facts = rules.filter(isFact).map((fact) => fact.head.terms.map((_, column) => constantAt(fact, column)));
    const others = rules.filter((rule) => !isFact(rule));
    const derive = this.compile(new Source([]), others, [], { kind: "all" }, false) as (query: Query) => Table;
    if (facts.length === 0) return derive;
    return (query) => {
      const table = derive(query);
      for (const row of facts) table.add(row);
      return table;
    };
  }

  /** Semi-naive evaluation: each round joins only the rows that are new since the last, so none is joined twice. */
  private fixpoint(cycle: readonly Relation[]): (query: Query) => Table[] {
    const recursiveAtoms = ({ body }: Rule): Atom[] =>
      body.flatMap((literal) =>
        literal.kind === "atom" && this.relation(literal.atom.relation).cycle === cycle ? literal.atom : [],
      );
    const seeds = cycle.map(({ rules }) => this.derivation(rules.filter((rule) => recursiveAtoms(rule).length === 0)));

    const source = new Source(["tables", "news"]);
    const places = new Map(cycle.map((relation, place) => [relation, place]));
    const tableOf = (relation: Relation): string | undefined =>
      places.has(relation) ? `tables[${places.get(relation)}]` : undefined;
    for (const relation of cycle) {
      for (const rule of relation.rules) {
        for (const delta of recursiveAtoms(rule)) {
          const rows = `news[${places.get(this.relation(delta.relation))}]`;
          const writer = new JoinWriter(source, this, { delta, rows, tableOf });
          writer.rule(rule, [], true, (row) => addition(tableOf(relation) as string, row, source));
        }
      }
    }
    const round = source.link(this.code);

    return (query) => {
      const tables = seeds.map((seed) => seed(query));
      for (let joined = tables.map(() => 0); ; ) {
        const news = tables.map((table, place): Row[] => table.rows.slice(joined[place]));
        if (news.every((rows) => rows.length === 0)) return tables;
        joined = tables.map((table) => table.rows.length);
        round(query, tables, news);
      }
    };
  }
}

function addition(table: string, row: readonly Operand[], source: Source): string {
  return `${table}.add([${row.map((operand) => source.code(operand)).join(", ")}]);`;
}

function cached<Key, Item>(cache: Map<Key, Item>, key: Key, make: () => Item): Item {
  if (!cache.has(key)) cache.set(key, make());
  return cache.get(key) as Item;
}

/** Compiles at the first call, and computes at the first call of each query. */
function oncePerQuery<Result>(compile: () => (query: Query) => Result): (query: Query) => Result {
  let compute: ((query: Query) => Result) | undefined;
  let owner: Query | undefined;
  let result: Result;
  return (query) => {
    if (owner !== query) {
      compute ??= compile();
      result = compute(query);
      owner = query;
    }
    return result;
  };
}
