import { field } from "../ir/construct.js";
import { isDict, member } from "../ir/data.js";
import { evaluate, type Scope } from "../ir/evaluate.js";
import { type Expression, type ExpressionOf, typeOf } from "../ir/expression.js";
import { PARSERS } from "../ir/parsed/parsers.js";
import { isWhollyParsed, parseShape } from "../ir/parsed/shape.js";
import { freeVariables, mapOperands } from "../ir/traverse.js";
import type { DerivedFact } from "./backend.js";

/** Null where the fact is absent. Undefined where it cannot be computed, so that only a guard that needs it fails. */
export type FactValues = (fact: DerivedFact) => unknown;

type Work = (scope: Scope) => unknown;

function constant(value: unknown): Expression {
  return { op: "literal", operands: [], value, type: "data" } as Expression;
}

/** One decision's definitions. Each is worked out when first read, and from then on stands for its value. */
class Known extends Map<string, Expression> {
  readonly scope: Scope;
  readonly #work: (name: string) => Work;

  constructor(request: unknown, work: (name: string) => Work) {
    super();
    this.scope = { request, definitions: this };
    this.#work = work;
  }

  override get(name: string): Expression {
    const known = super.get(name) ?? constant(this.#work(name)(this.scope));
    this.set(name, known);
    return known;
  }
}

/** Gives the derived facts of a request. However many of them read a definition or a parsed value, it is made once. */
export function factValues(definitions: ReadonlyMap<string, Expression>): (request: unknown) => FactValues {
  const works = new Map<string, Work>();
  const parsings = new Map<string, Expression>();
  const prepared = new Map<Expression, Expression>();
  const indexes = new Map<unknown, Expression>();

  const parsing = ({ operands: [operand], shape }: ExpressionOf<"parse" | "parses">): Expression => {
    const key = JSON.stringify([operand, shape]);
    const known = parsings.get(key);
    if (known) return known;
    // No definition's name starts with a digit.
    const reference: Expression = { op: "definition", operands: [], name: String(parsings.size), type: "data" };
    parsings.set(key, reference);
    const source = prepare(operand);
    works.set(reference.name, (scope) => {
      const value = evaluate(source, scope);
      const context = member(scope.request, "context");
      const parse = parseShape(value, shape, isDict(context) ? context : undefined, PARSERS);
      return { parse, parses: isWhollyParsed(value, parse, shape) };
    });
    return reference;
  };

  /** A written list that answers `includes` from a set, as it may be searched for each item of another. */
  const indexed = (list: Expression): Expression => {
    const node = list.op === "definition" ? (definitions.get(list.name) as Expression) : list;
    if (node.op !== "literal") return prepare(list);
    if (!indexes.has(node.value)) {
      const entries = new Set(node.value as readonly unknown[]);
      indexes.set(node.value, constant({ includes: (item: unknown): boolean => entries.has(item) }));
    }
    return indexes.get(node.value) as Expression;
  };

  const prepare = (node: Expression): Expression => {
    if (node.op === "in") return { ...node, operands: [prepare(node.operands[0]), indexed(node.operands[1])] };
    const isClosedParse = (node.op === "parse" || node.op === "parses") && freeVariables(node).length === 0;
    return isClosedParse ? field(parsing(node), node.op, typeOf(node)) : mapOperands(node, prepare);
  };

  const run = (expression: Expression, scope: Scope): unknown => {
    if (!prepared.has(expression)) prepared.set(expression, prepare(expression));
    return evaluate(prepared.get(expression) as Expression, scope);
  };

  const work = (name: string): Work => works.get(name) ?? ((scope) => run(definitions.get(name) as Expression, scope));

  return (request) => {
    const { scope } = new Known(request, work);
    return ({ expression }) => {
      try {
        return run(expression, scope) ?? null;
      } catch {
        return undefined;
      }
    };
  };
}
