import type { Declaration, FactQuery } from "../../ir/action.js";
import { and, at, equals, field, filter, literal, variable } from "../../ir/construct.js";
import { type Expression, typeOf } from "../../ir/expression.js";
import { keyMember, RECORD_FACT } from "../../ir/records.js";
import { addFact, factId } from "./facts.js";
import { freshVariable, type Lowering } from "./lowering.js";
import { ANSWERS, HAS_ANSWERS } from "./request.js";
import { isInvalidMember } from "./schema.js";
import { candidatesOf } from "./session-reads.js";

const KEY_TYPES: Readonly<Record<string, Declaration["type"]>> = { number: "float", bool: "bool", string: "str" };

/** The record under the key that has these parts, as data that is absent where there is none. */
export function lowerRecordRead(record: string, keys: readonly Expression[], lowering: Lowering): Expression {
  const fields = lowering.compilation.recordTypes.get(record)?.record.fields;
  const value: Declaration = { name: "value", type: "dict", required: true, open: true, fields };
  const { bindings } = candidatesOf({ op: "list", operands: keys, type: { list: "data" } }, lowering);
  if (bindings.length === 0)
    return askFor({ id: factId(RECORD_FACT + record, keys), kind: "record", record, keys }, value, lowering);

  // Under a quantifier the answer is a list of entries, in which each item finds its own.
  const id = factId(`each ${RECORD_FACT}${record}`, [bindings, keys]);
  const parts = keys.map((key, index): Declaration => {
    return { name: keyMember(index), type: KEY_TYPES[typeOf(key) as string] ?? "any", required: true };
  });
  const shape: Declaration = {
    ...value,
    type: "list",
    items: { ...value, fields: [...parts, value] },
    fields: undefined,
  };
  const entries = askFor({ id, kind: "recordEach", record, bindings, keys }, shape, lowering);
  const name = freshVariable(lowering, "entry");
  const isOwn = keys.map((key, index) => equals(field(variable(name, "data"), keyMember(index), typeOf(key)), key));
  return field(at(filter(entries, name, and(...isOwn)), literal(0)), "value");
}

/** Rules rely on a record's declared fields as they do on params, so an answer that does not fit counts as none. */
function askFor(query: FactQuery, shape: Declaration, { needs, compilation }: Lowering): Expression {
  const isList = shape.type === "list";
  const isUnfit = isInvalidMember(ANSWERS, { ...shape, name: query.id, required: isList }, compilation.definitions);
  addFact(needs, query, isList ? and(HAS_ANSWERS, isUnfit) : isUnfit);
  return field(ANSWERS, query.id, isList ? { list: "data" } : "data", true);
}
