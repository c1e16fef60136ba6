import Big from "big.js";
import type { Path } from "../../compiler/document/manifest.js";
import type { Action } from "../../ir/action.js";
import type { Policy } from "../../ir/policy.js";
import { estimateCost } from "../../runtime/cost/estimate.js";
import type { CostObservation } from "../cost/observations.js";
import { Profiles, percentilesOf } from "../cost/profiles.js";
import { greatest, roundedUp } from "../cost/rounding.js";

export interface BudgetSetting {
  readonly path: Path;
  readonly dollars: number;
  /** The figures that it follows from. */
  readonly basis: string;
}

const BUDGETS = ["economic", "budgets"];

/** Takes in what the manifest's actions really cost. */
export class BudgetAdviser {
  readonly #actions: ReadonlyMap<string, Action>;
  readonly #profiles = new Profiles();
  readonly #sessions = new Map<string, Big>();

  constructor(private readonly policy: Policy) {
    this.#actions = new Map(policy.actions.map((action) => [action.name, action]));
  }

  add(observation: CostObservation): void {
    const { action, session, cost } = observation;
    if (!this.#actions.has(action)) return;
    this.#profiles.add(observation);
    if (session !== undefined) this.#sessions.set(session, new Big(cost).plus(this.#sessions.get(session) ?? 0));
  }

  /** Budgets that 99 in 100 of the observed calls and sessions fit, with room for what a session reserves. */
  advise(): BudgetSetting[] {
    const { economics, actions } = this.policy;
    const multiplier = economics?.multiplier ?? 1;
    const profiles = this.#profiles.list();
    const observed = greatest(profiles.map(({ p99 }) => p99));
    if (observed.eq(0)) return [];

    // A call is judged by its estimate, so a budget below that would stop it however little it went on to cost.
    const usages = [...actions.map(({ name }) => ({ action: name, model: null, maxInputTokens: 0 })), ...profiles];
    const reserved = greatest(
      usages.map(({ action, model, maxInputTokens: inputTokens }) => {
        const { cost } = this.#actions.get(action) as Action;
        return (economics && estimateCost(economics, cost, { model: model ?? undefined, inputTokens })) ?? 0;
      }),
    );
    const perRequest = roundedUp(greatest([observed.times(multiplier), reserved]));
    const basis = `the highest p99 is $${observed.toFixed()} and the highest estimate $${reserved.toFixed()}`;
    const settings: BudgetSetting[] = [{ path: [...BUDGETS, "per_request"], dollars: Number(perRequest), basis }];
    if (this.#sessions.size > 0) {
      const { p99 } = percentilesOf([...this.#sessions.values()].map(Number));
      const dollars = Number(roundedUp(new Big(p99).times(multiplier).plus(perRequest)));
      settings.push({ path: [...BUDGETS, "per_session"], dollars, basis: `a session's p99 is $${p99}` });
    }
    // No budget stops a call that is estimated to cost nothing.
    for (const { action, model, p90 } of profiles) {
      const { cost } = this.#actions.get(action) as Action;
      if (model === null && cost.model === null && cost.maxOutputTokens === null && cost.fixed === "0" && p90 !== "0")
        settings.push({ path: ["actions", action, "cost"], dollars: Number(p90), basis: "its p90" });
    }
    return settings;
  }
}
