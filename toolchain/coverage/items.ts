import type { Source } from "../../ir/policy.js";
import {
  type Coverage,
  describeAction,
  describeBudget,
  describeProfile,
  describeRule,
  describeTest,
  isBudgetUsed,
} from "./report.js";

/** One line of a report. */
export interface CoverageLine {
  readonly kind: "action" | "rule" | "test" | "budget" | "profile";
  readonly name: string;
  readonly source: Source | undefined;
  readonly state: "covered" | "partial" | "missed" | "unknown";
  readonly detail: string;
  /** Of a budget: the share of it that was used at most, from 0. */
  readonly use?: number;
}

/** Actions, then each rule followed by its tests, then budgets and profiles. */
export function itemsOf({ actions, rules, budgets, profiles = [] }: Coverage): CoverageLine[] {
  const ofActions = actions.map((action): CoverageLine => {
    const { name, source, calls } = action;
    return { kind: "action", name, source, state: calls > 0 ? "covered" : "missed", detail: describeAction(action) };
  });
  const ofRules = rules.flatMap((rule): CoverageLine[] => {
    const { id, source, fired, decided } = rule;
    const tests = rule.tests.map((test): CoverageLine => {
      const state = test.true > 0 && test.false > 0 ? "covered" : test.true + test.false > 0 ? "partial" : "missed";
      return { kind: "test", name: test.condition, source, state, detail: describeTest(test) };
    });
    const isWhole = decided > 0 && tests.every(({ state }) => state === "covered");
    const state = fired === 0 ? "missed" : isWhole ? "covered" : "partial";
    return [{ kind: "rule", name: id, source, state, detail: describeRule(rule) }, ...tests];
  });
  const ofBudgets = budgets.map((budget): CoverageLine => {
    const { id, source, peak, limit } = budget;
    const isUsed = isBudgetUsed(budget);
    const state = isUsed === undefined ? "unknown" : isUsed ? "covered" : "missed";
    const use = peak === null || limit === 0 ? undefined : peak / limit;
    return { kind: "budget", name: id, source, state, detail: describeBudget(budget), use };
  });
  const ofProfiles = profiles.map((profile): CoverageLine => {
    const { name, source, calls } = profile;
    return { kind: "profile", name, source, state: calls > 0 ? "covered" : "missed", detail: describeProfile(profile) };
  });
  return [...ofActions, ...ofRules, ...ofBudgets, ...ofProfiles];
}
