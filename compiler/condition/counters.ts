import { quote } from "../../ir/print.js";
import { checkKey, type EntryRead } from "./entries.js";
import { type CheckScope, fail } from "./scope.js";
import { mayReadSession } from "./session.js";
import { INVALID, type TypedTerm } from "./term.js";
import { BOOL } from "./types.js";

/** With `isPresence`, for `has(…)`: a `last` has no value before its first call. A count or a sum always has one. */
export function checkCounter({ name, key }: EntryRead, isPresence: boolean, scope: CheckScope): TypedTerm {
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

  const value = checkKey(key, keyType, scope);
  // A counter of no action stays fresh under any key.
  if (keyType.kind === "unknown") return read();
  return value.type.kind === "unknown" ? INVALID : read(value);
}
