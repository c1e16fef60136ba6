import type { CodeCache, Procedure } from "./code-cache.js";
import type { LazyValue, QueryMemory } from "./memory.js";
import type { Relation } from "./relations.js";
import type { Operand, Steady } from "./source.js";
import type { DatalogRule } from "./syntax.js";
import type { RowTable } from "./table.js";
import type { HostRelation, Value } from "./view.js";

/** What a procedure gives: whether there is a row; a column of the first or the least row; or a table of all rows. */
export type ProcedureGoal =
  { readonly kind: "exists" | "all" } | { readonly kind: "first" | "least"; readonly column: number };

/** An operand for each bound column. */
export type BoundOperands = readonly (Operand | undefined)[];

/** How generated code reaches what is compiled apart from it. */
export interface Linker {
  readonly memory: QueryMemory;
  readonly code: CodeCache;
  relation(name: string): Relation;
  /** It takes the values of the bound columns. */
  procedure(relation: Relation, bound: readonly boolean[], goal: ProcedureGoal, repeated: boolean): Procedure;
  /** Derives all rows of rules that are not recursive. */
  derivation(rules: readonly DatalogRule[]): () => RowTable;
  queryTable(relation: Relation): LazyValue<RowTable>;
  /** Whether the relation has a row. */
  queryTruth(relation: Relation): LazyValue;
  /** Of a relation that is the same for all queries. */
  fixedTable(relation: Relation): RowTable;
  fixedSet(relation: Relation): ReadonlySet<Value>;
  prepared(view: HostRelation, constant: Value): Value;
  /** The same for all rules that ask with this `identity`. If `remembered`, it is evaluated once a query. */
  shared(identity: readonly Value[], write: Steady, remembered: boolean): Steady;
}
