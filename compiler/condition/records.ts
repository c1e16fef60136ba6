import { quote } from "../../ir/print.js";
import type { WorldRecord } from "../check/records.js";
import { asEntryRead, checkKey, type EntryRead, entryName } from "./entries.js";
import { mayBeMissing, referenceOf } from "./missing.js";
import { type CheckScope, fail } from "./scope.js";
import type { Name, Syntax } from "./syntax.js";
import { boolean, INVALID, type TypedTerm } from "./term.js";
import type { ValueType } from "./types.js";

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
  if (!declared) {
    world.report.unknown("record", name.name, scope.path, recordTypes.keys(), { section: "records", part: name });
    return INVALID;
  }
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
