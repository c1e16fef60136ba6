import type { Action, Declaration } from "../../ir/action.js";
import { and, is, not, variable } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import { quote } from "../../ir/print.js";
import type { RecordChange, RecordSource, RecordType } from "../../ir/records.js";
import { requestPath, visit } from "../../ir/traverse.js";
import type { WorldAction } from "../check/actions.js";
import { withoutUndefined } from "../check/declarations.js";
import { checkRecords, type KeyPart, type WorldRecord } from "../check/records.js";
import { areComparable, describeType, isScalar, UNKNOWN, type ValueType } from "../condition/types.js";
import type { Compilation } from "./compilation.js";
import { compileCondition } from "./condition.js";
import { keysOf } from "./counters.js";
import { Needs } from "./facts.js";
import { anyMissing, denyMissing } from "./missing.js";
import { assumptionsOf } from "./rules.js";
import { isInvalidMember } from "./schema.js";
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
  const fits = and(is(ITEM, "dict"), areValid(fields, compilation));
  const source = compilation.world.manifest.sourceOf(record.path);
  return { name, fields, fits, each, keep, maxAgeSeconds, from, changedBy, source };
}

function areValid(fields: readonly Declaration[], { definitions }: Compilation): Expression {
  return and(...fields.map((field) => not(isInvalidMember(ITEM, field, definitions))));
}

/** Each part of a key has one type for all the actions. The first to give it one settles it in `types`. */
function agree(types: ValueType[], index: number, type: ValueType, { path }: KeyPart, { world }: Compilation): void {
  const known = types[index] as ValueType;
  const wanted = known.kind === "unknown" ? type : known;
  if (type.kind === "unknown") return;
  if (areComparable(type, wanted)) types[index] = wanted;
  else {
    const expected = isScalar(wanted) ? describeType(wanted) : "a string, a number or a boolean";
    const hint = type.kind === "list" ? "write a key of several parts as a YAML list, outside any quotes" : undefined;
    world.report.error(path, `expected ${expected}, found ${describeType(type)}`, { hint });
  }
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
  const read = new Set(
    nodesOf([...keys, isWhole], compilation).flatMap((node) => (node.op === "field" ? node.name : [])),
  );
  const when = and(assumptionsOf(target.needs, compilation), areValid(onlyNamed(fields, read), compilation), isWhole);
  const args = nodesOf([when, ...keys], compilation).flatMap((node) => {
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

function nodesOf(expressions: readonly Expression[], { definitions }: Compilation): Expression[] {
  const nodes: Expression[] = [];
  for (const root of [...expressions, ...definitions.usedBy(expressions).map(({ value }) => value)])
    visit(root, (node) => nodes.push(node));
  return nodes;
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
      key.length === 1 ? keysOf(value) : { keys: { bindings: [], value: scalarOf(value) }, type: value.type };
    agree(keyTypes, index, type, part, compilation);
    return keys;
  });
  return { action: action.name, bindings: parts[0]?.bindings ?? [], keys: parts.map(({ value }) => value) };
}

/** Those that some action reads. No other is kept. */
export function recordsInUse(
  types: readonly RecordType[],
  actions: readonly Action[],
  { world }: Compilation,
): RecordType[] {
  const { manifest, report } = world;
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
    if (!read.has(name) && manifest.dropped.length === 0 && !manifest.isIncluded(path))
      report.warn(path, `no rule reads the record ${quote(name)}`, { part: "key" });
  }
  return types.filter(({ name }) => read.has(name));
}
