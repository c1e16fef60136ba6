import type { Candidates, Counter, CounterUpdate, Declaration } from "../../ir/action.js";
import { field, has, TRUE, variable } from "../../ir/construct.js";
import { quote } from "../../ir/print.js";
import type { WorldAction } from "../check/actions.js";
import type { Reporter } from "../check/reporter.js";
import type { CounterType } from "../condition/scope.js";
import type { ActionSelection } from "../condition/term.js";
import { areComparable, describeType, isScalar, NUMBER, storedType, type ValueType } from "../condition/types.js";
import type { Path } from "../document/manifest.js";
import { ARGS } from "./request.js";
import { declaredValue, scalarOf, type TypedExpression } from "./values.js";

export interface CounterPlan extends CounterType {
  readonly counter: Counter;
  readonly updates: ReadonlyMap<WorldAction, readonly CounterUpdate[]>;
}

type Update = Partial<Omit<CounterUpdate, "counter">>;

/** A scalar is one key, and a list a key for each item. */
export function keysOf(value: TypedExpression): { keys: Candidates; type: ValueType } {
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

/** The counters that a manifest declares, and those behind its history conditions and caps. */
export class CounterTable {
  /** By id. */
  readonly all = new Map<string, CounterPlan>();

  count(calls: ActionSelection, windowSeconds: number | null): CounterPlan {
    return this.plan("count", [calls.name], "count", windowSeconds, () => calls.actions.map((action) => [action, {}]));
  }

  total(calls: ActionSelection, param: string, windowSeconds: number | null): CounterPlan {
    const value = field(ARGS, param, "number", true);
    return this.plan("total", [calls.name, param], "sum", windowSeconds, () =>
      calls.actions.map((action) => [action, { value }]),
    );
  }

  called(calls: ActionSelection, since: ActionSelection | null): CounterPlan {
    return this.plan(
      since ? "calledSince" : "called",
      since ? [calls.name, since.name] : [calls.name],
      "count",
      null,
      () => [
        ...(since?.actions ?? []).map((action): [WorldAction, Update] => [action, { effect: "reset" }]),
        ...calls.actions.map((action): [WorldAction, Update] => [action, { on: "succeeded" }]),
      ],
    );
  }

  seen(calls: ActionSelection, param: string): CounterPlan {
    const keysIn = ({ params }: WorldAction): ReturnType<typeof keysOf> => {
      const declaration = params.find(({ name }) => name === param) as Declaration;
      return keysOf(declaredValue(declaration, (type) => field(ARGS, param, type, true)));
    };
    const when = has(field(ARGS, param));
    const updates = (): [WorldAction, Update][] =>
      calls.actions.map((action) => [action, { on: "succeeded", when, keys: keysIn(action).keys }]);
    return this.plan("seen", [calls.name, param], "count", null, updates);
  }

  private plan(
    name: string,
    about: readonly string[],
    measure: Counter["measure"],
    windowSeconds: number | null,
    list: () => [WorldAction, Update][],
  ): CounterPlan {
    const id = `${name}(${[...about.map((text) => (/^@?[\w.-]+$/.test(text) ? text : quote(text))), ...(windowSeconds ? [`${windowSeconds}s`] : [])].join(", ")})`;
    const known = this.all.get(id);
    if (known) return known;
    const updates = new Map<WorldAction, CounterUpdate[]>();
    for (const [action, update] of list()) {
      const full: CounterUpdate = {
        counter: id,
        on: "allowed",
        effect: "add",
        when: TRUE,
        keys: null,
        value: null,
        ...update,
      };
      updates.set(action, [...(updates.get(action) ?? []), full]);
    }
    const plan = {
      counter: { id, measure, windowSeconds, scope: "session" as const },
      keyType: null,
      valueType: NUMBER,
      updates,
    };
    this.all.set(id, plan);
    return plan;
  }
}
