import type { Expression } from "../ir/expression.js";
import { definitionsOf, type Policy } from "../ir/policy.js";
import { mapOperands } from "../ir/traverse.js";

interface Interned {
  readonly id: number;
  readonly free: readonly string[];
}

/** Makes equal expressions one object, with definitions written out, so that two policies can be compared by `===`. */
export class Interner {
  readonly #byKey = new Map<string, Expression>();
  readonly #entries = new Map<Expression, Interned>();

  /** For an expression that names no definition. */
  readonly intern: (expression: Expression) => Expression = this.#interning(new Map());

  /** Gives the function that interns the policy's expressions. */
  of(policy: Policy): (expression: Expression) => Expression {
    return this.#interning(definitionsOf(policy));
  }

  /** The number and free variables of an interned expression. */
  entry(expression: Expression): Interned {
    return this.#entries.get(expression) as Interned;
  }

  #interning(definitions: ReadonlyMap<string, Expression>): (expression: Expression) => Expression {
    const seen = new WeakMap<Expression, Expression>();
    const intern = (node: Expression): Expression => {
      if (this.#entries.has(node)) return node;
      const result =
        seen.get(node) ??
        (node.op === "definition"
          ? intern(definitions.get(node.name) as Expression)
          : this.#unique(mapOperands(node, intern)));
      seen.set(node, result);
      return result;
    };
    return intern;
  }

  #unique(node: Expression): Expression {
    const inner = node.operands.map((operand) => this.entry(operand));
    const key = JSON.stringify({ ...node, optional: undefined, operands: inner.map(({ id }) => id) });
    const known = this.#byKey.get(key);
    if (known) return known;
    const free = new Set(node.op === "variable" ? [node.name] : inner.flatMap((entry) => entry.free));
    if ("variable" in node && !inner[0]?.free.includes(node.variable)) free.delete(node.variable);
    this.#byKey.set(key, node);
    this.#entries.set(node, { id: this.#entries.size, free: [...free] });
    return node;
  }
}
