import type { Expression } from "../ir/expression.js";
import { getOrInsert } from "../ir/maps.js";
import { definitionsOf, type Policy } from "../ir/policy.js";
import { mapOperands } from "../ir/traverse.js";

interface Interned {
  readonly id: number;
  readonly free: readonly string[];
  /** How deep its quantifiers are nested. */
  readonly depth: number;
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
      return getOrInsert(seen, node, () =>
        node.op === "definition"
          ? intern(definitions.get(node.name) as Expression)
          : this.#unique(this.#withPlainVariable(mapOperands(node, intern))),
      );
    };
    return intern;
  }

  /** A bound variable is named after its depth, so that conditions which differ only in such names are one. */
  #withPlainVariable(node: Expression): Expression {
    if (!("variable" in node)) return node;
    const [list, body] = node.operands;
    const name = `#${this.entry(body).depth}`;
    const renamed = new Map<Expression, Expression>();
    const rename = (part: Expression): Expression => {
      if (!this.entry(part).free.includes(node.variable)) return part;
      return getOrInsert(renamed, part, () =>
        this.#unique(part.op === "variable" ? { ...part, name } : mapOperands(part, rename)),
      );
    };
    return { ...node, variable: name, operands: [list, rename(body)] };
  }

  #unique(node: Expression): Expression {
    const inner = node.operands.map((operand) => this.entry(operand));
    const key = JSON.stringify({ ...node, optional: undefined, operands: inner.map(({ id }) => id) });
    const known = this.#byKey.get(key);
    if (known) return known;
    const free = new Set(node.op === "variable" ? [node.name] : inner.flatMap((entry) => entry.free));
    if ("variable" in node && !inner[0]?.free.includes(node.variable)) free.delete(node.variable);
    const depth = inner.reduce((most, entry) => Math.max(most, entry.depth), 0) + ("variable" in node ? 1 : 0);
    this.#byKey.set(key, node);
    this.#entries.set(node, { id: this.#entries.size, free: [...free], depth });
    return node;
  }
}
