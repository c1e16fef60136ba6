import type { CostLimit, Economics, Money } from "../../ir/action.js";
import type { Scope } from "../../ir/evaluate.js";
import { definitionsOf, type Guard, type Policy } from "../../ir/policy.js";
import { limitsFor } from "../../runtime/cost/estimate.js";
import { readsOf, visitDeep } from "../explain/wording.js";
import type { BudgetCoverage } from "./report.js";

/** What a session has used, once a call is let through. What is left out is not known. */
export interface Use {
  /** By cap, up to the call before. */
  readonly calls: Map<BudgetCoverage, number>;
  readonly tokens?: number;
  readonly seconds?: number;
  readonly cost?: Money;
  readonly spent?: Money;
  readonly hasContext: boolean;
}

const UNITS: Readonly<Record<string, BudgetCoverage["unit"]>> = { tokens: "tokens", duration: "seconds" };

export class BudgetMeter {
  readonly budgets: BudgetCoverage[];
  readonly #caps = new Map<Guard, BudgetCoverage>();
  readonly #limits = new Map<CostLimit, BudgetCoverage>();
  readonly #economics: Economics | null;
  readonly #limitsReadContext: boolean;

  constructor(policy: Policy) {
    const definitions = definitionsOf(policy);
    const limits = policy.economics?.limits ?? [];
    const guards = policy.tools.flatMap((tool) => tool.guards.filter(({ gate }) => gate === "budgets"));
    const caps = new Map<string, BudgetCoverage>();
    for (const guard of guards) {
      const { when, decision, source } = guard;
      const answer = readsOf(when, definitions).find((path) => path[1] === "answers")?.[2] ?? "";
      if (answer === "cost") continue;
      // A cap's guard compares one answer with one number.
      let limit = 0;
      visitDeep(when, definitions, (node) => {
        if (node.op === "literal" && typeof node.value === "number") limit = node.value;
      });
      const [id, unit] = [decision.rule ?? "", UNITS[answer] ?? "calls"];
      const key = `${id} ${limit}`;
      const cap = caps.get(key) ?? { id, source, unit, per: "session", limit, peak: null, exceeded: 0 };
      caps.set(key, cap);
      this.#caps.set(guard, cap);
    }
    for (const limit of limits) {
      const { id, per, amount } = limit;
      const source = guards.find(({ decision }) => decision.rule === id)?.source;
      this.#limits.set(limit, { id, source, unit: "dollars", per, limit: Number(amount), peak: null, exceeded: 0 });
    }
    this.budgets = [...caps.values(), ...this.#limits.values()];
    this.#economics = policy.economics;
    this.#limitsReadContext = limits.some(
      ({ when }) => when && readsOf(when, definitions).some(([root]) => root === "context"),
    );
  }

  /** Whether the session must be asked what it has spent. */
  get readsSpending(): boolean {
    return this.budgets.some(({ unit }) => unit === "tokens" || unit === "dollars");
  }

  /** From now on a budget that input of this kind can tell of counts as unused, until it is used. */
  expect(isLog: boolean): void {
    for (const budget of this.budgets) {
      const isHidden = isLog && (budget.unit === "tokens" || (budget.unit === "dollars" && this.#limitsReadContext));
      if (!isHidden) budget.peak ??= 0;
    }
  }

  charge(guards: readonly Guard[], scope: Scope, use: Use): void {
    for (const cap of new Set(guards.flatMap((guard) => this.#caps.get(guard) ?? []))) {
      if (cap.unit === "calls") use.calls.set(cap, (use.calls.get(cap) ?? 0) + 1);
      raise(cap, cap.unit === "calls" ? use.calls.get(cap) : cap.unit === "tokens" ? use.tokens : use.seconds);
    }
    if (!this.#economics || (this.#limitsReadContext && !use.hasContext)) return;
    for (const limit of limitsFor(this.#economics, scope))
      raise(this.#limits.get(limit) as BudgetCoverage, limit.per === "request" ? use.cost : use.spent);
  }

  /** A decision names a policy, which may limit both the request and the session. */
  exceeded(id: string, cost: Money | undefined): void {
    const named = this.budgets.filter((budget) => budget.id === id);
    const passedAlone = named.find(({ per, limit }) => per === "request" && Number(cost) > limit);
    const tightest = named.filter(({ per }) => per === "session").sort((a, b) => a.limit - b.limit)[0];
    const budget = passedAlone ?? tightest ?? named[0];
    if (budget) budget.exceeded++;
  }
}

function raise(budget: BudgetCoverage, amount: number | Money | undefined): void {
  if (amount !== undefined) budget.peak = Math.max(budget.peak ?? 0, Number(amount));
}
