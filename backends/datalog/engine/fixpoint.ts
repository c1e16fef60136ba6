import { JoinWriter } from "./joins.js";
import type { Linker } from "./linker.js";
import type { Relation } from "./relations.js";
import { type Operand, SourceWriter } from "./source.js";
import type { Atom, DatalogRule } from "./syntax.js";
import type { RowTable } from "./table.js";

export function rowAddition(table: string, row: readonly Operand[], source: SourceWriter): string {
  return `${table}.add([${row.map((operand) => source.code(operand)).join(", ")}]);`;
}

/**
 * Derives the tables of relations that are defined by each other. It is semi-naive: in a round, each rule runs once for
 * each of its recursive atoms, which then ranges only over the rows that the last round added.
 */
export function fixpoint(cycle: readonly Relation[], linker: Linker): () => RowTable[] {
  const places = new Map(cycle.map(({ name }, place) => [name, place]));
  const tableOf = (name: string): string | undefined => (places.has(name) ? `tables[${places.get(name)}]` : undefined);
  const recursiveAtoms = ({ body }: DatalogRule): Atom[] =>
    body.flatMap((literal) => (literal.kind === "atom" && places.has(literal.atom.relation) ? literal.atom : []));

  const seeds = cycle.map(({ rules }) => linker.derivation(rules.filter((rule) => recursiveAtoms(rule).length === 0)));
  const source = new SourceWriter(["tables", "added"]);
  for (const rule of cycle.flatMap(({ rules }) => rules)) {
    for (const delta of recursiveAtoms(rule)) {
      const writer = new JoinWriter(source, linker, { delta, rows: `added[${places.get(delta.relation)}]`, tableOf });
      writer.rule(rule, [], true, (row) => rowAddition(tableOf(rule.head.relation) as string, row, source));
    }
  }
  const round = source.link(linker.code);

  return () => {
    const tables = seeds.map((seed) => seed());
    for (let joined = tables.map(() => 0); ; ) {
      const added = tables.map((table, place) => table.rows.slice(joined[place]));
      if (added.every((rows) => rows.length === 0)) return tables;
      joined = tables.map((table) => table.rows.length);
      round(tables, added);
    }
  };
}
