import type { Counter, CounterUpdate } from "../../ir/action.js";
import { TRUE } from "../../ir/construct.js";
import { quote } from "../../ir/print.js";
import type { WorldAction } from "../check/actions.js";
import { checkWindow, checkZone } from "../check/time.js";
import { isText, NUMBER, STRING, UNKNOWN, type ValueType } from "../condition/types.js";
import type { CounterDocument } from "../document/rules.js";
import type { Compilation } from "./compilation.js";
import { compileCondition, type LoweredCondition } from "./condition.js";
import { agreedType, type CounterPlan, countedKeys, counterUpdate } from "./counters.js";
import { denyMissing, missingIf } from "./missing.js";
import { scalarOf } from "./values.js";

export function lowerDeclaredCounters(compilation: Compilation): void {
  for (const [name, document] of Object.entries(compilation.world.document.counters ?? {})) {
    const plan = planCounter(name, document, compilation);
    compilation.counterTypes.set(name, plan);
    compilation.counters.set(plan.counter.id, plan);
  }
}

function planCounter(name: string, document: CounterDocument, compilation: Compilation): CounterPlan {
  const { report, select } = compilation.world;
  const path = ["counters", name];
  report.checkName(name, path, "key");
  if (document.sum !== undefined && document.last !== undefined)
    report.error([...path, "last"], "a counter has `sum` or `last`, not both", { part: "key" });
  const { window: written } = document;
  const windowSeconds = (typeof written === "string" && checkWindow(written, [...path, "window"], report)) || null;
  const period = typeof written === "object" ? { every: written.every, zone: written.zone } : undefined;
  if (period) checkZone(period.zone, [...path, "window", "zone"], report);
  const measure = document.sum !== undefined ? "sum" : document.last !== undefined ? "last" : "count";
  const window = period ? `, every ${period.every} in ${period.zone}` : windowSeconds ? `, ${windowSeconds}s` : "";
  const id = `counters.${name}(${measure}${window})`;
  const counter: Counter = {
    id,
    measure,
    windowSeconds,
    ...(period && { period }),
    scope: document.scope ?? "session",
    ...(document.refund_failed && { refundFailed: true }),
  };

  let keyType = UNKNOWN;
  let keptType = measure === "sum" ? NUMBER : UNKNOWN;
  const peers = select(document.actions, [...path, "actions"]);
  const updateOf = (action: WorldAction): CounterUpdate => {
    const builder = compilation.builderOf(action);
    const { needs } = builder;
    const subject = { compilation, action, peers, needs, stateless: "a counter", readsRecords: true } as const;
    const when = document.when === undefined ? undefined : compileCondition(document.when, [...path, "when"], subject);
    const read = (key: "by" | "sum" | "last"): LoweredCondition =>
      compileCondition(document[key] as string, [...path, key], subject, { expects: "value", present: when?.present });
    const list = document.by === undefined ? null : read("by");
    const by = list && countedKeys(list);
    if (by) keyType = agreedType(keyType, by.type, [...path, "by"], report);
    const value = measure === "count" ? null : read(measure);
    if (value) keptType = agreedType(keptType, value.type, [...path, measure], report);
    // A call that cannot be counted must not pass uncounted.
    const isCounted = when?.expression ?? TRUE;
    const ofCounted = missingIf(isCounted, [...(list?.missing ?? []), ...(value?.missing ?? [])]);
    const source = compilation.world.manifest.sourceOf(path);
    denyMissing(builder, [...(when?.missing ?? []), ...ofCounted], `The counter ${quote(name)}`, { source });
    return counterUpdate(id, { when: isCounted, keys: by?.keys ?? null, value: value && scalarOf(value) });
  };
  const updates = new Map(peers.map((action) => [action, [updateOf(action)]]));
  const valueType = measure !== "last" ? NUMBER : isText(keptType) ? textOrEmpty(keptType) : keptType;
  return { counter, keyType: document.by === undefined ? null : keyType, valueType, updates };
}

/** Before its first call, a `last` reads as the empty string. */
function textOrEmpty({ vocabulary }: ValueType): ValueType {
  return vocabulary
    ? { ...STRING, vocabulary: { ...vocabulary, word: (text) => text && vocabulary.word(text) } }
    : STRING;
}
