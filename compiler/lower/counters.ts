import type { Candidates, Counter, CounterUpdate, Declaration } from "../../ir/action.js";
import { field, has, TRUE, variable } from "../../ir/construct.js";
import { getOrInsert } from "../../ir/maps.js";
import { quote } from "../../ir/print.js";
import type { WorldAction } from "../check/actions.js";
import type { Reporter } from "../check/reporter.js";
import type { CounterType } from "../condition/scope.js";
import type { HistoryQuestion } from "../condition/term.js";
import { areComparable, describeType, isScalar, NUMBER, storedType, type ValueType } from "../condition/types.js";
import type { Path } from "../document/manifest.js";
import { ARGS } from "./request.js";
import { declaredValue, scalarOf, type TypedExpression } from "./values.js";

export interface CounterPlan extends CounterType {
  readonly counter: Counter;
  readonly updates: ReadonlyMap<WorldAction, readonly CounterUpdate[]>;
}

/** A scalar is one key, and a list a key for each item. */
export function countedKeys(value: TypedExpression): { keys: Candidates; type: ValueType } {
  if (value.type.kind !== "list") return { keys: { bindings: [], value: scalarOf(value) }, type: value.type };
  const type = value.type.item;
  const item = scalarOf({ expression: variable("counted_key", storedType(type)), type });
  return { keys: { bindings: [{ variable: "counted_key", list: value.expression }], value: item }, type };
}

/** A key, or a value that is kept, has one type for all the actions. The first to give it one settles it. */
export function agreedType(known: ValueType, type: ValueType, path: Path, report: Reporter, hint?: string): ValueType {
  const wanted = known.kind === "unknown" ? type : known;
  if (type.kind === "unknown" || areComparable(type, wanted)) return wanted;
  const expected = isScalar(wanted) ? describeType(wanted) : "a string, a number or a boolean";
  report.error(path, `expected ${expected}, found ${describeType(type)}`, { hint });
  return known;
}

/** A call that is let through counts once, under no key, unless `changes` says otherwise. */
export function counterUpdate(counter: string, changes?: Partial<CounterUpdate>): CounterUpdate {
  return { counter, on: "allowed", effect: "add", when: TRUE, keys: null, value: null, ...changes };
}

function howCounted({ name, param = "" }: HistoryQuestion, { params }: WorldAction): Partial<CounterUpdate> {
  if (name === "count") return {};
  if (name === "total") return { value: field(ARGS, param, "number", true) };
  if (name !== "seen") return { on: "succeeded" };
  const declaration = params.find((each) => each.name === param) as Declaration;
  const { keys } = countedKeys(declaredValue(declaration, (type) => field(ARGS, param, type, true)));
  return { on: "succeeded", when: has(field(ARGS, param)), keys };
}

/** The counter behind a history condition or a cap. It is added to `counters` on first use. */
export function historyCounter(question: HistoryQuestion, counters: Map<string, CounterPlan>): CounterPlan {
  const { name, calls, since, param, windowSeconds = null } = question;
  const subjects = [calls.name, since?.name ?? param ?? []].flat();
  const written = subjects.map((text) => (/^@?[\w.-]+$/.test(text) ? text : quote(text)));
  const id = `${name}(${written.join(", ")}${windowSeconds ? `, ${windowSeconds}s` : ""})`;
  return getOrInsert(counters, id, () => {
    const updates = new Map(since?.actions.map((action) => [action, [counterUpdate(id, { effect: "reset" })]]));
    for (const action of calls.actions)
      getOrInsert(updates, action, () => []).push(counterUpdate(id, howCounted(question, action)));
    const counter: Counter = { id, measure: name === "total" ? "sum" : "count", windowSeconds, scope: "session" };
    return { counter, keyType: null, valueType: NUMBER, updates };
  });
}
