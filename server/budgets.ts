import type * as z from "zod";
import { definitionsOf } from "../ir/policy.js";
import { limitsFor } from "../runtime/cost/estimate.js";
import { decimalToText } from "../runtime/decimal.js";
import { secondsNow } from "../runtime/facilities.js";
import { cellNamer, readCell } from "../runtime/ledger/cells.js";
import { readTally } from "../runtime/ledger/tally.js";
import { readContext, StoredSession } from "../runtime/registry.js";
import type { Budgets } from "./schemas.js";
import type { Service } from "./service.js";

type BudgetUse = z.output<typeof Budgets>["budgets"][number];

/** How much of each of its budgets a session has used, by the policy in force. */
export async function budgetsOf({ runtime: { policy }, facilities }: Service, id: string): Promise<BudgetUse[]> {
  const now = secondsNow(facilities);
  return facilities.store.read((transaction) => {
    const stored = StoredSession.find(transaction, id);
    const state = stored.enter(transaction, now);
    const { tokens, spent, taint } = readTally(state);
    const { began, callers } = stored.identity;
    const capped = (policy.caps ?? []).map(({ rule, limit, unit, counter: name }): BudgetUse => {
      const counter = policy.counters.find((each) => each.id === name);
      const calls = counter && Number(readCell(state, counter, cellNamer(counter)(state, null), now).value);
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
