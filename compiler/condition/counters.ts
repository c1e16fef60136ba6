import { quote } from "../../ir/print.js";
import { comparedWith } from "./literals.js";
import { type CheckScope, fail } from "./scope.js";
import { mayAskAbout, mayReadSession } from "./session.js";
import type { Name, Syntax } from "./syntax.js";
import { INVALID, type TypedTerm } from "./term.js";
import { areComparable, BOOL, describeType } from "./types.js";

/** `counters.name` or `counters.name[key]`. */
export interface CounterRead {
  readonly name: Name;
  readonly key: Syntax | null;
}

export function asCounterRead(node: Syntax, scope: CheckScope): CounterRead | undefined {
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

/** With `isPresence`, for `has(…)`: a `last` has no value before its first call. A count or a sum always has one. */
export function checkCounter({ name, key }: CounterRead, isPresence: boolean, scope: CheckScope): TypedTerm {
  if (!mayReadSession(name, scope)) return INVALID;
  const { counterTypes, world } = scope.environment;
  const types = counterTypes.get(name.name);
  if (!types) {
    world.report.unknown("counter", name.name, scope.path, counterTypes.keys(), { section: "counters", part: name });
    return INVALID;
  }
  const { keyType, valueType } = types;
  if (key && !keyType) return fail(scope, name, `the counter ${quote(name.name)} has no keys`, "give it a `by`");
  if (keyType && !key)
    return fail(scope, name, `the counter ${quote(name.name)} needs a key`, `write counters.${name.name}[key]`);
  const read = (...operands: [] | [TypedTerm]): TypedTerm => ({
    node: { kind: "counter", operands, name: name.name, isPresence },
    type: isPresence ? BOOL : valueType,
  });
  if (!key || !keyType) return read();

  const value = scope.check(key, scope);
  // A counter of no action has no type of key, and stays fresh under any.
  if (keyType.kind === "unknown") return read();
  if (value.type.kind === "unknown") return INVALID;
  if (!areComparable(value.type, keyType))
    return fail(scope, key, `expected ${describeType(keyType)}, found ${describeType(value.type)}`);
  return mayAskAbout(value, key, scope) ? read(comparedWith(keyType, value, key, scope)) : INVALID;
}
