import { quote } from "../../ir/print.js";
import type { WorldRecord } from "../check/records.js";
import { comparedWith } from "./literals.js";
import { mayBeMissing, presenceOf, referenceOf } from "./missing.js";
import { type CheckScope, fail } from "./scope.js";
import { mayAskAbout } from "./session.js";
import type { Name, Syntax } from "./syntax.js";
import { boolean, INVALID, type TypedTerm } from "./term.js";
import { areComparable, describeType, type ValueType } from "./types.js";

/** `records.name` or `records.name[key]`. */
export interface RecordRead {
  readonly name: Name;
  readonly key: Syntax | null;
}

/** The name in `records.name`, unless a variable or a `let` is called `records`. */
function nameIn(node: Syntax, { names, environment }: CheckScope): Name | undefined {
  if (node.kind !== "member" && node.kind !== "index") return undefined;
  if (node.target.kind !== "name" || node.target.name !== "records") return undefined;
  if (names.has("records") || environment.lets.has("records")) return undefined;
  if (node.kind === "member") return node.member;
  return node.index.kind === "literal" ? { ...node.index, name: String(node.index.value) } : undefined;
}

function keyedNameIn(node: Syntax, scope: CheckScope): Name | undefined {
  const name = nameIn(node, scope);
  return name && scope.environment.recordTypes.get(name.name)?.keyTypes.length !== 0 ? name : undefined;
}

export function asRecordRead(node: Syntax, scope: CheckScope): RecordRead | undefined {
  const plain = nameIn(node, scope);
  if (plain) return { name: plain, key: null };
  const keyed = node.kind === "index" && keyedNameIn(node.target, scope);
  return keyed ? { name: keyed, key: node.index } : undefined;
}

/** `key in records.name`. Undefined if that is not what stands on the right. */
export function checkAmongRecords(key: Syntax, right: Syntax, scope: CheckScope): TypedTerm | undefined {
  const name = keyedNameIn(right, scope);
  const record = name && checkRecord({ name, key }, scope);
  return record && (record.presence ? presenceOf(record) : INVALID);
}

export function checkRecord({ name, key }: RecordRead, scope: CheckScope): TypedTerm {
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
  const operands = parts.map((part, index) => checkKeyPart(part, keyTypes[index] as ValueType, scope));
  if (operands.some(({ type }) => type.kind === "unknown")) return INVALID;
  const node = { kind: "record", operands, name: name.name } as const;
  const reference = `records.${name.name}[${operands.map((operand) => referenceOf(operand, scope))}]`;
  // With no declaration of its own, each of its fields is parsed only where it is read.
  const value: TypedTerm = { node, type: { kind: "dict", fields: record.fields }, reference };
  const what = `records.${name.name}${key ? `[${scope.text.slice(key.start, key.end)}]` : ""}`;
  const isPresent = boolean({ kind: "hasRecord", operands: [value] });
  return mayBeMissing(value, isPresent, { what, advice: adviceFor(record) }, scope);
}

function checkKeyPart(part: Syntax, wanted: ValueType, scope: CheckScope): TypedTerm {
  const term = scope.check(part, scope);
  // A record that no action gives has no type of key.
  if (term.type.kind === "unknown" || wanted.kind === "unknown") return term;
  if (!areComparable(term.type, wanted))
    return fail(scope, part, `expected ${describeType(wanted)}, found ${describeType(term.type)}`);
  return mayAskAbout(term, part, scope) ? comparedWith(wanted, term, part, scope) : INVALID;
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
