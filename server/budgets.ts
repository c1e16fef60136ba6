import { definitionsOf } from "../ir/policy.js";
import { limitsFor } from "../runtime/cost/estimate.js";
import { decimalToText } from "../runtime/decimal.js";
import { secondsNow } from "../runtime/facilities.js";
import { cellNamer, readCell } from "../runtime/ledger/cells.js";
import { readTally } from "../runtime/ledger/tally.js";
import { readContext, StoredSession } from "../runtime/registry.js";
import type { Service } from "./service.js";

export interface BudgetUse {
  readonly rule: string;
  readonly unit: "calls" | "tokens" | "seconds" | "dollars";
  readonly used: number;
  readonly limit: number;
}

/** How much of each of its budgets a session has used, by the policy in force. */
export async function budgetsOf({ runtime: { policy }, facilities }: Service, id: string): Promise<BudgetUse[]> {
  const now = secondsNow(facilities);
  return facilities.store.read((transaction) => {
    const stored = StoredSession.find(transaction, id);
    const state = stored.enter(transaction, now);
    const { tokens, spent, taint } = readTally(state);
    const { began, callers } = stored.identity;
    const guards = policy.tools.flatMap((tool) => tool.guards);
    const caps = new Map(
      guards.flatMap(({ decision, written }) => (written?.cap ? [[decision.rule as string, written.cap]] : [])),
    );
    const capped = Array.from(caps, ([rule, { limit, unit, counter: name }]): BudgetUse => {
      const counter = policy.counters.find((each) => each.id === name);
      const calls = counter && Number(readCell(state, counter, cellNamer(counter)(null), now).value);
      return { rule, unit, used: calls ?? (unit === "tokens" ? tokens : now - began), limit };
    });
    const request = { tool: "", ...callers[0], taint, context: readContext(state) };
    const costs = policy.economics ? limitsFor(policy.economics, { request, definitions: definitionsOf(policy) }) : [];
    const used = Number(decimalToText(spent));
    const priced = costs
      .filter(({ per }) => per === "session")
      .map(({ id: rule, amount }): BudgetUse => ({ rule, unit: "dollars", used, limit: Number(amount) }));
    return [...capped, ...priced];
  });
}
