import type { Candidates } from "../../ir/action.js";
import { and, choose, equals, exists, FALSE, field, has, literal, variable } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import { quote } from "../../ir/print.js";
import { substitute } from "../../ir/traverse.js";
import type { CounterPlan } from "../lower/counters.js";
import { ask, askCounter, factId, freshFigure } from "../lower/facts.js";
import { HAS_ANSWERS } from "../lower/request.js";
import { areComparable, comparedWith } from "./comparison.js";
import { candidatesOf, mayReadSession } from "./facts.js";
import { fail, freshVariable, type Scope } from "./scope.js";
import type { Name, Syntax } from "./syntax.js";
import { boolean, describeType, scalarTypeOf, UNKNOWN, type Value, type ValueType } from "./values.js";

/** `counters.name` or `counters.name[key]`. */
export interface CounterRead {
  readonly name: Name;
  readonly key: Syntax | null;
}

export function asCounterRead(node: Syntax, scope: Scope): CounterRead | undefined {
  const nameIn = (inner: Syntax): Name | undefined => {
    if (inner.kind !== "member" && inner.kind !== "index") return undefined;
    if (inner.target.kind !== "name" || inner.target.name !== "counters" || scope.names.has("counters"))
      return undefined;
    if (inner.kind === "member") return inner.member;
    return inner.index.kind === "literal" ? { ...inner.index, name: String(inner.index.value) } : undefined;
  };
  const plain = nameIn(node);
  if (plain) return { name: plain, key: null };
  const keyed = node.kind === "index" && nameIn(node.target);
  return keyed ? { name: keyed, key: node.index } : undefined;
}

export function checkCounter(read: CounterRead, scope: Scope): Value {
  return readCounter(read, scope) ?? UNKNOWN;
}

/** A `last` has no value before its first call. A count or a sum always has one. */
export function checkCounterPresence(read: CounterRead, scope: Scope): Value {
  const value = readCounter(read, scope);
  if (!value) return UNKNOWN;
  const { expression } = value;
  const isLast = scope.compilation.counters.declared.get(read.name.name)?.counter.measure === "last";
  return boolean(
    isLast && expression.op === "field" ? has(field(expression.operands[0], expression.name)) : literal(true),
  );
}

function readCounter({ name, key }: CounterRead, scope: Scope): Value | undefined {
  if (!mayReadSession(name, scope)) return undefined;
  const { counters, world } = scope.compilation;
  const plan = counters.declared.get(name.name);
  if (!plan) {
    world.report.unknown("counter", name.name, scope.path, counters.declared.keys(), {
      section: "counters",
      part: name,
    });
    return undefined;
  }
  const { keyType, valueType } = plan;
  if (!key !== !keyType)
    return fail(
      scope,
      name,
      `the counter ${quote(name.name)} ${keyType ? "needs a key" : "has no keys"}`,
      keyType ? `write counters.${name.name}[key]` : "give it a `by`",
    );
  if (!key || !keyType) return { expression: askCounter(plan, null, scope), type: valueType };

  const value = scope.check(key, scope);
  if (plan.updates.size === 0) return { expression: freshFigure(plan, null, scope), type: valueType };
  if (value.type.kind === "unknown" || keyType.kind === "unknown") return undefined;
  if (!areComparable(value.type, keyType))
    return fail(scope, key, `expected ${describeType(keyType)}, found ${describeType(value.type)}`);
  const keys = candidatesOf(comparedWith(keyType, value, key, scope), key, scope);
  if (!keys) return undefined;
  const expression = keys.bindings.length === 0 ? askCounter(plan, keys, scope) : lookUpEach(plan, keys, scope);
  return { expression, type: valueType };
}

/** Under a quantifier the answer is a list of entries. The quantifier's condition is made to find its own. */
function lookUpEach(plan: CounterPlan, keys: Candidates, scope: Scope): Expression {
  const { counter, keyType, valueType } = plan;
  const query = { id: factId(`each ${counter.id}`, keys), kind: "counterEach", counter: counter.id, keys } as const;
  const entries = ask(scope.needs, query, { list: "data" });
  const name = freshVariable(scope, "entry");
  const entry = variable(name, "data");
  const figure = field(entry, "value", scalarTypeOf(valueType), true);
  const isOwn = equals(field(entry, "key", scalarTypeOf(keyType as ValueType)), keys.value);
  const fresh = freshFigure(plan, keys.value, scope);
  scope.bindings.at(-1)?.lookups.push({ variable: name, entries, key: keys.value, fresh });
  const whenFresh = (node: Expression): Expression | undefined => {
    if (node === figure) return fresh;
    const [member] = node.operands;
    return node.op === "has" && member?.operands[0] === entry ? FALSE : undefined;
  };
  scope.bindings
    .at(-1)
    ?.wrappers.push((body) =>
      choose(HAS_ANSWERS, exists(entries, name, and(isOwn, body)), substitute(body, whenFresh)),
    );
  return figure;
}
