import { field } from "../ir/construct.js";
import { isDict, member } from "../ir/data.js";
import { bind, evaluate, type Scope } from "../ir/evaluate.js";
import { type Expression, type ExpressionOf, typeOf } from "../ir/expression.js";
import { PARSERS } from "../ir/parsers.js";
import { isWhollyParsed, parseShape } from "../ir/shape.js";
import { freeVariables, mapOperands } from "../ir/traverse.js";
import type { DerivedFact } from "./backend.js";

/** Null where the fact is absent. Undefined where it cannot be computed, so that only a guard that needs it fails. */
export type FactValues = (fact: DerivedFact) => unknown;

type Work = (scope: Scope) => unknown;

function constant(value: unknown): Expression {
  return { op: "literal", operands: [], value, type: "data" } as Expression;
}

/** All that `in` asks of a list, answered from a set. */
function searchable(list: unknown): Pick<readonly unknown[], "includes"> {
  const items = new Set(list as readonly unknown[]);
  return { includes: (item) => items.has(item) };
}

/** Stands as the left of a `concat` whose right is a key, and gives the items that have it. */
function grouped(items: readonly unknown[], keyOf: (item: unknown) => unknown): { concat(key: unknown): unknown[] } {
  const groups = new Map<unknown, unknown[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return { concat: (key) => groups.get(key) ?? [] };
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
  const names = new Map<string, string>();
  const prepared = new Map<Expression, Expression>();

  /** A definition for work that facts share. No name of the policy's own starts with a digit. */
  const once = (subject: readonly unknown[], make: () => Work): Expression => {
    const key = JSON.stringify(subject);
    const name = names.get(key) ?? String(names.size);
    if (!names.has(key)) works.set(name, make());
    names.set(key, name);
    return { op: "definition", operands: [], name, type: "data" };
  };

  const parsing = ({ operands: [operand], shape }: ExpressionOf<"parse" | "parses">): Expression =>
    once([operand, shape], () => (scope) => {
      const value = run(operand, scope);
      const context = member(scope.request, "context");
      const parse = parseShape(value, shape, isDict(context) ? context : undefined, PARSERS);
      return { parse, parses: isWhollyParsed(value, parse, shape) };
    });

  /** The list of an `in`, which may be searched for each item of another. */
  const indexed = (list: Expression): Expression => {
    if (freeVariables(list).length > 0) return prepare(list);
    return once([list], () => {
      const written = list.op === "definition" ? (definitions.get(list.name) as Expression) : list;
      const fixed = written.op === "literal" ? searchable(written.value) : undefined;
      return (scope) => fixed ?? searchable(run(list, scope));
    });
  };

  /** Of `list.exists(x, x.key == sought && …)`, the items with that key: one lookup for each item of an outer list. */
  const candidates = ({ variable, operands: [list, body] }: ExpressionOf<"exists">): Expression => {
    const test = body.op === "and" ? body.operands[0] : body;
    if (test?.op !== "equals" || freeVariables(list).length > 0) return prepare(list);
    const [key, sought] = test.operands;
    const [inKey, inSought] = [freeVariables(key), freeVariables(sought)];
    const isJoin = inKey.every((name) => name === variable) && inSought.length > 0 && !inSought.includes(variable);
    if (!isJoin) return prepare(list);
    const groups = once([list, key], () => (scope) => {
      return grouped(run(list, scope) as unknown[], (item) => run(key, bind(scope, variable, item)));
    });
    return { op: "concat", operands: [groups, prepare(sought)] };
  };

  const prepare = (node: Expression): Expression => {
    if (node.op === "exists") return { ...node, operands: [candidates(node), prepare(node.operands[1])] };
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
