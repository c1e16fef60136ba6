import { literal, literalList } from "../../ir/construct.js";
import { isNumber } from "../../ir/data.js";
import type { Expression, Scalar } from "../../ir/expression.js";
import { fail, type Scope } from "./scope.js";
import type { Range, SyntaxOf } from "./syntax.js";
import {
  BOOL,
  describeType,
  isScalar,
  listOf,
  literalIn,
  NUMBER,
  STRING,
  scalarOf,
  scalarTypeOf,
  storedType,
  UNKNOWN,
  type Value,
  type ValueType,
} from "./values.js";
import type { Complaint, Vocabulary } from "./vocabulary.js";

export function constant(value: Scalar): Value {
  const type = typeof value === "string" ? STRING : typeof value === "number" ? NUMBER : BOOL;
  // JSON cannot hold a negative zero.
  return { expression: literal(value === 0 ? 0 : value), type };
}

export function checkLiteral(node: SyntaxOf<"literal">, scope: Scope): Value {
  if (typeof node.value === "number" && !isNumber(node.value)) return fail(scope, node, "the number is beyond ±2^53");
  return constant(node.value);
}

/** A long list is checked once, however many actions its rule has. */
const constantLists = new WeakMap<SyntaxOf<"list">, Value>();

export function checkList(node: SyntaxOf<"list">, scope: Scope): Value {
  const known = constantLists.get(node);
  if (known) return known;
  const items = node.items.map((item) => scope.check(item, scope));
  if (items.some(({ type }) => type.kind === "unknown")) return UNKNOWN;
  const first = items[0]?.type ?? UNKNOWN.type;
  const odd = items.findIndex(({ type }) => !isScalar(type) || scalarTypeOf(type) !== scalarTypeOf(first));
  if (odd >= 0) {
    const wanted = isScalar(first) ? `${describeType(first)} like the first item` : "a string, number or boolean";
    return fail(
      scope,
      node.items[odd] as Range,
      `expected ${wanted}, found ${describeType((items[odd] as Value).type)}`,
    );
  }
  if (items.every((item) => literalIn(item) !== undefined)) {
    const value = constantList(items.map(literalIn) as Scalar[]);
    if (node.items.every(({ kind }) => kind === "literal")) constantLists.set(node, value);
    return value;
  }
  const alike = items.every(({ type }) => type.kind === first.kind);
  const type = listOf(alike ? ({ kind: first.kind } as ValueType) : STRING);
  const operands = items.map((item) => (alike ? item.expression : scalarOf(item)));
  const isOneByOne = items.some((item) => item.factors !== undefined || typeof literalIn(item) === "string");
  return { expression: { op: "list", operands, type: storedType(type) }, type, items: isOneByOne ? items : undefined };
}

/** The scalars must be of one type. */
export function constantList(values: readonly Scalar[]): Value {
  const item = values[0] === undefined ? UNKNOWN.type : constant(values[0]).type;
  return { expression: literalList(values, values.length > 0 ? storedType(item) : "string"), type: listOf(item) };
}

const normalLists = new WeakMap<Vocabulary, WeakMap<readonly Scalar[], readonly Scalar[]>>();

/** A literal, or a list of them, in the normal form of what it is compared with. Anything else stays as it is. */
export function normalised(expression: Expression, { vocabulary }: ValueType, range: Range, scope: Scope): Expression {
  if (expression.op !== "literal" || !vocabulary) return expression;
  const word = (text: Scalar): Scalar => {
    const normal = typeof text === "string" ? vocabulary.word(text) : text;
    if (typeof normal !== "object") return normal;
    complain(normal, range, scope);
    return text;
  };
  const { value } = expression;
  if (typeof value !== "object") return literal(word(value));
  const lists = normalLists.get(vocabulary) ?? new WeakMap();
  normalLists.set(vocabulary, lists);
  if (!lists.has(value)) lists.set(value, value.map(word));
  return { ...expression, value: lists.get(value) as readonly Scalar[] };
}

function complain({ severity, message, hint }: Complaint, part: Range, { compilation, path }: Scope): void {
  compilation.world.report[severity === "error" ? "error" : "warn"](path, message, { part, hint });
}
