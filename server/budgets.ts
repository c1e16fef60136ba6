import type { FactQuery } from "../ir/action.js";
import { definitionsOf, type Policy } from "../ir/policy.js";
import { visit } from "../ir/traverse.js";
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

interface Cap {
  readonly rule: string;
  readonly fact: FactQuery;
  readonly limit: number;
}

/** The IR keeps a cap only as a guard, which compares one of the session's facts with a number. */
function capsOf({ tools, actions }: Policy): Cap[] {
  const caps = new Map<string, Cap>();
  for (const { when, decision } of tools.flatMap(({ guards }) => guards)) {
    const { reason, rule, action } = decision;
    if (reason !== "BUDGET_EXCEEDED" || !rule || caps.has(rule)) continue;
    const facts = actions.find(({ name }) => name === action)?.facts ?? [];
    visit(when, ({ op, operands }) => {
      const limit = op === "less" && operands.find((operand) => operand.op === "literal");
      if (!limit) return;
      for (const operand of operands) {
        visit(operand, (node) => {
          const fact = node.op === "field" && facts.find(({ id }) => id === node.name);
          if (fact) caps.set(rule, { rule, fact, limit: Number(limit.value) });
        });
      }
    });
  }
  return [...caps.values()];
}

/** How much of each of its budgets a session has used, by the policy in force. */
export async function budgetsOf({ runtime: { policy }, facilities }: Service, id: string): Promise<BudgetUse[]> {
  const now = secondsNow(facilities);
  return facilities.store.read((transaction) => {
    const stored = StoredSession.find(transaction, id);
    const state = stored.enter(transaction, now);
    const { tokens, spent, taint } = readTally(state);
    const { began, callers } = stored.identity;
    const capped = capsOf(policy).flatMap(({ rule, fact, limit }): BudgetUse[] => {
      if (fact.kind === "tokens") return [{ rule, unit: "tokens", used: tokens, limit }];
      if (fact.kind === "duration") return [{ rule, unit: "seconds", used: now - began, limit }];
      const counter = fact.kind === "counter" && policy.counters.find((one) => one.id === fact.counter);
      if (!counter) return [];
      const used = Number(readCell(state, counter, cellNamer(counter)(null), now).value);
      return [{ rule, unit: "calls", used, limit }];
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
