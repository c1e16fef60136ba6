import type { CostLimit, Economics, Money } from "../../ir/action.js";
import type { Scope } from "../../ir/evaluate.js";
import { definitionsOf, type Guard } from "../../ir/policy.js";
import { limitsFor } from "../../runtime/cost/estimate.js";
import { readsOf } from "../../search/places.js";
import { capsOf } from "../caps.js";
import type { CompiledManifest } from "../manifest.js";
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

const UNITS: Readonly<Record<string, BudgetCoverage["unit"]>> = {
  max_tokens_per_session: "tokens",
  max_session_duration_s: "seconds",
};

export class BudgetMeter {
  readonly budgets: BudgetCoverage[];
  readonly #caps = new Map<string | null, BudgetCoverage[]>();
  readonly #limits = new Map<CostLimit, BudgetCoverage>();
  readonly #economics: Economics | null;
  readonly #limitsReadContext: boolean;

  constructor({ policy, document, merged }: CompiledManifest) {
    const definitions = definitionsOf(policy);
    const limits = policy.economics?.limits ?? [];
    const guards = policy.tools.flatMap((tool) => tool.guards.filter(({ gate }) => gate === "budgets"));
    for (const { id, path, limit } of capsOf(document)) {
      if (!guards.some(({ decision }) => decision.rule === id)) continue;
      const [source, unit] = [merged.sourceOf(path.slice(0, 3)), UNITS[id] ?? "calls"];
      const cap: BudgetCoverage = { id, source, unit, per: "session", limit, peak: null, exceeded: 0 };
      this.#caps.set(id, [...(this.#caps.get(id) ?? []), cap]);
    }
    for (const limit of limits) {
      const { id, per, amount } = limit;
      const source = guards.find(({ decision }) => decision.rule === id)?.source;
      this.#limits.set(limit, { id, source, unit: "dollars", per, limit: Number(amount), peak: null, exceeded: 0 });
    }
    this.budgets = [...this.#caps.values(), ...this.#limits.values()].flat();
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
    const caps = guards.flatMap(({ gate, decision }) => (gate === "budgets" && this.#caps.get(decision.rule)) || []);
    for (const cap of new Set(caps)) {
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
