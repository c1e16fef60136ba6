import type { Action, Declaration } from "../../ir/action.js";
import { and, is, not, variable } from "../../ir/construct.js";
import { quote } from "../../ir/print.js";
import type { RecordChange, RecordSource, RecordType } from "../../ir/records.js";
import { requestPath } from "../../ir/traverse.js";
import type { WorldAction } from "../check/actions.js";
import { withoutUndefined } from "../check/declarations.js";
import { checkRecords, type KeyPart, type WorldRecord } from "../check/records.js";
import type { World } from "../check/world.js";
import { UNKNOWN, type ValueType } from "../condition/types.js";
import type { Compilation } from "./compilation.js";
import { compileCondition } from "./condition.js";
import { agreedType, countedKeys } from "./counters.js";
import { Needs } from "./facts.js";
import { anyMissing, denyMissing } from "./missing.js";
import { areValid } from "./schema.js";
import { assumptionsOf } from "./ungated.js";
import { scalarOf } from "./values.js";

// The `records` section: where each record comes from, and what changes it.

const ITEM = variable("item", "data");

interface DeclaredRecord {
  readonly record: WorldRecord;
  readonly keyTypes: ValueType[];
  readonly from: readonly RecordSource[];
}

/** Makes the records known to conditions. */
export function declareRecords(compilation: Compilation): DeclaredRecord[] {
  return checkRecords(compilation.world).map((record) => {
    const keyTypes = record.key.map(() => UNKNOWN);
    const from = record.from.map((action) => lowerSource(record, action, keyTypes, compilation));
    compilation.recordTypes.set(record.name, { record, keyTypes });
    return { record, keyTypes, from };
  });
}

/** After the rules, which say more than a `changed_by` where both miss a record. */
export function lowerRecord({ record, keyTypes, from }: DeclaredRecord, compilation: Compilation): RecordType {
  const { name, fields, each, keep, maxAgeSeconds } = record;
  const changedBy = record.changedBy.flatMap(({ actions, key }) =>
    actions.map((action) => lowerChange(key, action, actions, keyTypes, compilation)),
  );
  const fits = and(is(ITEM, "dict"), areValid(ITEM, fields, compilation.definitions));
  const source = compilation.world.manifest.sourceOf(record.path);
  return { name, fields, fits, each, keep, maxAgeSeconds, from, changedBy, source };
}

function agree(types: ValueType[], index: number, type: ValueType, { path }: KeyPart, { world }: Compilation): void {
  const hint = type.kind === "list" ? "write a key of several parts as a YAML list, outside any quotes" : undefined;
  types[index] = agreedType(types[index] as ValueType, type, path, world.report, hint);
}

function lowerSource(
  record: WorldRecord,
  action: WorldAction,
  keyTypes: ValueType[],
  compilation: Compilation,
): RecordSource {
  const target = { compilation, action, peers: record.from, needs: new Needs(), stateless: "the `key` of a record" };
  // An item without the field that is its key names none, so that field need not be declared as required.
  const fields = record.key.reduce((all, { text }) => {
    const [first, ...steps] = text.trim().split(".");
    return first === "item" ? withRequired(all, steps) : all;
  }, record.fields);
  const names = new Map([["item", { expression: ITEM, type: { kind: "dict", fields } as const }]]);
  const parts = record.key.map((part, index) => {
    const key = compileCondition(part.text, part.path, target, { expects: "value", names });
    agree(keyTypes, index, key.type, part, compilation);
    return key;
  });
  const keys = parts.map((part) => scalarOf(part));
  const isWhole = and(...parts.map((part) => not(anyMissing(part))));
  const { definitions } = compilation;
  const read = new Set(
    definitions.nodesIn([...keys, isWhole]).flatMap((node) => (node.op === "field" ? node.name : [])),
  );
  const assumed = assumptionsOf(target.needs, compilation);
  const when = and(assumed, areValid(ITEM, onlyNamed(fields, read), definitions), isWhole);
  const args = definitions.nodesIn([when, ...keys]).flatMap((node) => {
    const [root, name] = requestPath(node) ?? [];
    return root === "args" && name !== undefined ? name : [];
  });
  return { action: action.name, when, keys, args: [...new Set(args)] };
}

function withRequired(fields: readonly Declaration[], [name, ...rest]: readonly string[]): readonly Declaration[] {
  return fields.map((field) =>
    field.name === name
      ? withoutUndefined({ ...field, required: true, fields: field.fields && withRequired(field.fields, rest) })
      : field,
  );
}

/** An item names its key whatever is wrong with its other fields. */
function onlyNamed(fields: readonly Declaration[], names: ReadonlySet<string>): Declaration[] {
  return fields
    .filter(({ name }) => names.has(name))
    .map((field) => withoutUndefined({ ...field, open: true, fields: field.fields && onlyNamed(field.fields, names) }));
}

function lowerChange(
  key: readonly KeyPart[],
  action: WorldAction,
  peers: readonly WorldAction[],
  keyTypes: ValueType[],
  compilation: Compilation,
): RecordChange {
  const builder = compilation.builderOf(action);
  const { needs } = builder;
  const target = { compilation, action, peers, needs, stateless: "`changed_by`", readsRecords: true } as const;
  const parts = key.map((part, index) => {
    const value = compileCondition(part.text, part.path, target, { expects: "value" });
    // A call whose change cannot be told must not pass, and leave a stale record.
    const source = compilation.world.manifest.sourceOf(part.path);
    denyMissing(builder, value.missing, `The record ${quote(part.path[1])}`, { source });
    // As with a counter's `by`, a list stands for each of its items.
    const { keys, type } =
      key.length === 1 ? countedKeys(value) : { keys: { bindings: [], value: scalarOf(value) }, type: value.type };
    agree(keyTypes, index, type, part, compilation);
    return keys;
  });
  return { action: action.name, bindings: parts[0]?.bindings ?? [], keys: parts.map(({ value }) => value) };
}

/** Those that some action reads. No other is kept. */
export function recordsInUse(
  types: readonly RecordType[],
  actions: readonly Action[],
  { report }: World,
): RecordType[] {
  const read = new Set(
    actions.flatMap(({ facts }) => facts.flatMap((query) => ("record" in query ? query.record : []))),
  );
  const untrusted = new Set(actions.filter(({ output }) => output.trust === "untrusted").map(({ name }) => name));
  for (const { name, from } of types) {
    const path = ["records", name];
    const doubtful = from.map(({ action }) => action).filter((action) => untrusted.has(action));
    if (doubtful.length > 0)
      report.warn(
        [...path, "from"],
        `the record ${quote(name)} comes from the untrusted output of ${doubtful.map(quote).join(", ")}`,
        {
          hint: "whoever writes that output decides what rules read: keep only fields that they cannot set, or, if it is your own system's, give it `output: neutral`",
        },
      );
    if (!read.has(name)) report.unused(path, `no rule reads the record ${quote(name)}`, { part: "key" });
  }
  return types.filter(({ name }) => read.has(name));
}
