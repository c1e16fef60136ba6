import { type Expression, type Scalar, typeOf } from "../../ir/expression.js";
import { getOrInsert } from "../../ir/maps.js";
import type { Definition } from "../../ir/policy.js";
import { freeVariables, nodesOf, visitThrough } from "../../ir/traverse.js";

/** A shorter list, or a lighter expression, reads better where it is used. */
const MIN_SHARED_ITEMS = 9;
const MIN_SHARED_WEIGHT = 12;

/** The expressions that guards share, each under a readable name. */
export class Definitions {
  private readonly values = new Map<string, Expression>();
  private readonly byContent = new Map<string, Expression>();
  private readonly shared = new WeakMap<Expression, Expression>();
  private readonly byList = new WeakMap<readonly Scalar[], Expression>();
  private readonly listNames = new WeakMap<readonly Scalar[], string>();
  private readonly weights = new WeakMap<Expression, number>();
  private readonly nameCounts = new Map<string, number>();

  /** A reference to the expression, which must have no free variable. Equal expressions get the same one. */
  define(wanted: string, value: Expression): Expression {
    const content = JSON.stringify(value);
    const known = this.byContent.get(content);
    if (known) return known;
    const stem = wanted
      .replace(/\W+/g, "_")
      .replace(/^(?![A-Za-z])/, "the_")
      .slice(0, 60);
    let name = stem;
    let count = this.nameCounts.get(stem) ?? 1;
    while (this.values.has(name)) name = `${stem}_${++count}`;
    this.nameCounts.set(stem, count);
    const reference: Expression = { op: "definition", operands: [], name, type: typeOf(value) };
    this.values.set(name, value);
    this.byContent.set(content, reference);
    this.weights.set(reference, this.weigh(value));
    return reference;
  }

  /** Defines the expression if that is worth it and can be done. */
  share(wanted: string, value: Expression): Expression {
    if (value.op === "definition" || this.weigh(value) < MIN_SHARED_WEIGHT) return value;
    return getOrInsert(this.shared, value, () =>
      freeVariables(value).length > 0 ? value : this.define(wanted, value),
    );
  }

  /** Defines a long literal list, named after the `let` that holds it, without reading it again each time. */
  shareList(list: Expression): Expression {
    if (list.op !== "literal" || typeof list.value !== "object" || list.value.length < MIN_SHARED_ITEMS) return list;
    const name = this.listNames.get(list.value) ?? "list";
    return getOrInsert(this.byList, list.value, () => this.define(name, list));
  }

  suggestName(list: readonly Scalar[], name: string): void {
    this.listNames.set(list, name);
  }

  /** The number of nodes, with definitions written out. */
  private weigh(expression: Expression): number {
    const operands: readonly Expression[] = expression.operands;
    return getOrInsert(this.weights, expression, () => operands.reduce((sum, each) => sum + this.weigh(each), 1));
  }

  /** Every node of the expressions, and of the definitions that they use. */
  nodesIn(expressions: readonly Expression[]): Expression[] {
    return nodesOf(expressions, this.values);
  }

  /** Those that the expressions use, each after the ones that it uses. */
  usedBy(expressions: Iterable<Expression>): Definition[] {
    const used = visitThrough(expressions, this.values);
    return [...this.values].filter(([name]) => used.has(name)).map(([name, value]) => ({ name, value }));
  }
}
