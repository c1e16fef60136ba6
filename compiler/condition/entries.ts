import { quote } from "../../ir/print.js";
import type { WorldRecord } from "../check/records.js";
import { comparedWith } from "./literals.js";
import { mayBeMissing, referenceOf } from "./missing.js";
import { type CheckScope, fail } from "./scope.js";
import { mayAskAbout, mayReadSession } from "./session.js";
import type { Name, Syntax } from "./syntax.js";
import { boolean, INVALID, type TypedTerm } from "./term.js";
import { areComparable, BOOL, describeType, type ValueType } from "./types.js";

// Counters and records are read alike: as `section.name`, or as `section.name[key]`.

export interface EntryRead {
  readonly name: Name;
  readonly key: Syntax | null;
}

/** The name in `section.name`, unless a variable or a `let` is called as the section is. */
export function entryName(section: string, node: Syntax, { names, environment }: CheckScope): Name | undefined {
  if (node.kind !== "member" && node.kind !== "index") return undefined;
  if (node.target.kind !== "name" || node.target.name !== section) return undefined;
  if (names.has(section) || environment.lets.has(section)) return undefined;
  if (node.kind === "member") return node.member;
  return node.index.kind === "literal" ? { ...node.index, name: String(node.index.value) } : undefined;
}

export function asEntryRead(section: string, node: Syntax, scope: CheckScope): EntryRead | undefined {
  const plain = entryName(section, node, scope);
  if (plain) return { name: plain, key: null };
  const keyed = node.kind === "index" && entryName(section, node.target, scope);
  return keyed ? { name: keyed, key: node.index } : undefined;
}

/** `wanted` is unknown for an entry that no action gives, which has no type of key. */
function checkKey(key: Syntax, wanted: ValueType, scope: CheckScope): TypedTerm {
  const term = scope.check(key, scope);
  if (term.type.kind === "unknown" || wanted.kind === "unknown") return term;
  if (!areComparable(term.type, wanted))
    return fail(scope, key, `expected ${describeType(wanted)}, found ${describeType(term.type)}`);
  return mayAskAbout(term, key, scope) ? comparedWith(wanted, term, key, scope) : INVALID;
}

/** With `isPresence`, for `has(…)`: a `last` has no value before its first call. A count or a sum always has one. */
export function checkCounter({ name, key }: EntryRead, isPresence: boolean, scope: CheckScope): TypedTerm {
  if (!mayReadSession(name, scope)) return INVALID;
  const { counterTypes, world } = scope.environment;
  const types = counterTypes.get(name.name);
  world.report.checkKnown("counter", "counters", name.name, scope.path, counterTypes, name);
  if (!types) return INVALID;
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

const hasKeys = ({ name }: Name, { environment }: CheckScope): boolean =>
  environment.recordTypes.get(name)?.keyTypes.length !== 0;

/** Of a record with no key, `records.name[…]` is a field. */
export function asRecordRead(node: Syntax, scope: CheckScope): EntryRead | undefined {
  const read = asEntryRead("records", node, scope);
  return read && (!read.key || hasKeys(read.name, scope)) ? read : undefined;
}

/** `key in records.name`. Undefined if that is not what stands on the right. */
export function checkAmongRecords(key: Syntax, right: Syntax, scope: CheckScope): TypedTerm | undefined {
  const name = entryName("records", right, scope);
  return name && hasKeys(name, scope) ? (checkRecord({ name, key }, scope).presence ?? INVALID) : undefined;
}

export function checkRecord({ name, key }: EntryRead, scope: CheckScope): TypedTerm {
  if (scope.stateless && !scope.readsRecords) return fail(scope, name, `records cannot be read in ${scope.stateless}`);
  const { recordTypes, world } = scope.environment;
  const declared = recordTypes.get(name.name);
  world.report.checkKnown("record", "records", name.name, scope.path, recordTypes, name);
  if (!declared) return INVALID;
  const { record, keyTypes } = declared;
  const parts = key?.kind === "list" ? key.items : key ? [key] : [];
  if (parts.length !== keyTypes.length) {
    const [wanted, form] =
      keyTypes.length === 1
        ? ["a key", "key"]
        : [`a key of ${keyTypes.length} parts`, `[${record.key.map(() => "…").join(", ")}]`];
    return fail(
      scope,
      key ?? name,
      `the record ${quote(name.name)} needs ${wanted}`,
      `write records.${name.name}[${form}]`,
    );
  }
  const operands = parts.map((part, index) => checkKey(part, keyTypes[index] as ValueType, scope));
  if (operands.some(({ type }) => type.kind === "unknown")) return INVALID;
  const node = { kind: "record", operands, name: name.name } as const;
  const reference = `records.${name.name}[${operands.map((operand) => referenceOf(operand, scope))}]`;
  // With no declaration of its own, each of its fields is parsed only where it is read.
  const value: TypedTerm = { node, type: { kind: "dict", fields: record.fields }, reference };
  const what = `records.${name.name}${key ? `[${scope.text.slice(key.start, key.end)}]` : ""}`;
  const isPresent = boolean({ kind: "hasRecord", operands: [value] });
  return mayBeMissing(value, isPresent, { what, advice: adviceFor(record) }, scope);
}

/** The reads come first, as the agent should not make a change just to learn something. */
function adviceFor({ from }: WorldRecord): string | undefined {
  const namesOf = (isRead: boolean): string =>
    new Intl.ListFormat("en", { type: "disjunction" }).format(
      from.filter(({ document }) => (document.action_class === "read_only") === isRead).map(({ name }) => name),
    );
  const [reads, changes] = [namesOf(true), namesOf(false)];
  if (!reads) return changes ? `It comes from the result of ${changes}.` : undefined;
  return `Call ${reads} for it first.${changes ? ` It also comes from the result of ${changes}.` : ""}`;
}
