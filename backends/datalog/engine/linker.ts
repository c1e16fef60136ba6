import type { CodeCache, Procedure } from "./code-cache.js";
import type { Cell, Memory } from "./memory.js";
import type { Relation } from "./relations.js";
import type { Operand, Steady } from "./source.js";
import type { Rule } from "./syntax.js";
import type { Table } from "./table.js";
import type { Value, View } from "./view.js";

/** What a procedure gives: whether there is a row; a column of the first or the least row; or a table of all rows. */
export type Goal = { readonly kind: "exists" | "all" } | { readonly kind: "first" | "least"; readonly column: number };

/** An operand for each bound column. */
export type Arguments = readonly (Operand | undefined)[];

/** How generated code reaches what is compiled apart from it. */
export interface Linker {
  readonly memory: Memory;
  readonly code: CodeCache;
  relation(name: string): Relation;
  /** It takes the values of the bound columns. */
  procedure(relation: Relation, bound: readonly boolean[], goal: Goal, repeated: boolean): Procedure;
  /** Derives all rows of rules that are not recursive. */
  derivation(rules: readonly Rule[]): () => Table;
  queryTable(relation: Relation): Cell<Table>;
  /** Whether the relation has a row. */
  queryTruth(relation: Relation): Cell;
  /** Of a relation that is the same for all queries. */
  fixedTable(relation: Relation): Table;
  fixedSet(relation: Relation): ReadonlySet<Value>;
  prepared(view: View, constant: Value): Value;
  /** The same for all rules that ask with this `identity`. If `remembered`, it is evaluated once a query. */
  shared(identity: readonly Value[], write: Steady, remembered: boolean): Steady;
}
