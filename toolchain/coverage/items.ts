import type { Source } from "../../ir/policy.js";
import { counted } from "../wording.js";
import {
  type ActionCoverage,
  type BudgetCoverage,
  type Coverage,
  isBudgetUsed,
  type ProfileCoverage,
  type RuleCoverage,
  type TestCoverage,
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

function actionLine({ name, source, calls, verdicts }: ActionCoverage): CoverageLine {
  const parts = Object.entries(verdicts).map(([verdict, count]) => `${count} ${verdict}`);
  const detail = calls === 0 ? "never called" : `${counted(calls, "call")}: ${parts.join(", ")}`;
  return { kind: "action", name, source, state: calls > 0 ? "covered" : "missed", detail };
}

function testState(test: TestCoverage): Pick<CoverageLine, "state" | "detail"> {
  if (test.true + test.false === 0) return { state: "missed", detail: "never reached" };
  if (test.true > 0 && test.false > 0) return { state: "covered", detail: `${test.true} true, ${test.false} false` };
  return { state: "partial", detail: test.true === 0 ? "never true" : "never false" };
}

function ruleLines({ id, source, fired, decided, tests }: RuleCoverage): CoverageLine[] {
  const lines = tests.map((test): CoverageLine => ({ kind: "test", name: test.condition, source, ...testState(test) }));
  const isWhole = decided > 0 && lines.every(({ state }) => state === "covered");
  const state = fired === 0 ? "missed" : isWhole ? "covered" : "partial";
  const deciding = decided === 0 ? "never decided" : `decided ${decided}`;
  const detail = fired === 0 ? "never fired" : `fired ${counted(fired, "time")}, ${deciding}`;
  return [{ kind: "rule", name: id, source, state, detail }, ...lines];
}

function budgetState(budget: BudgetCoverage): Pick<CoverageLine, "state" | "detail"> {
  const { unit, per, limit, peak, exceeded } = budget;
  const amount = (number: number): string => (unit === "dollars" ? `$${number}` : String(number));
  const size = `${amount(limit)}${unit === "dollars" ? "" : ` ${unit}`} a ${per}`;
  const stopped = exceeded > 0 ? `, stopped ${counted(exceeded, "call")}` : "";
  if (peak === null)
    return { state: exceeded > 0 ? "covered" : "unknown", detail: `use unknown, of ${size}${stopped}` };
  if (!isBudgetUsed(budget)) return { state: "missed", detail: `never used, of ${size}` };
  const share = limit > 0 ? ` (${Math.round((100 * peak) / limit)}%)` : "";
  return { state: "covered", detail: `at most ${amount(peak)} of ${size}${share}${stopped}` };
}

function budgetLine(budget: BudgetCoverage): CoverageLine {
  const { id, source, peak, limit } = budget;
  const use = peak === null || limit === 0 ? undefined : peak / limit;
  return { kind: "budget", name: id, source, ...budgetState(budget), use };
}

function profileLine({ name, source, calls, denied }: ProfileCoverage): CoverageLine {
  const detail = calls === 0 ? "never picked" : `picked for ${counted(calls, "call")}, ${denied} outside it`;
  return { kind: "profile", name, source, state: calls > 0 ? "covered" : "missed", detail };
}

/** Actions, then each rule followed by its tests, then budgets and profiles. */
export function itemsOf({ actions, rules, budgets, profiles = [] }: Coverage): CoverageLine[] {
  return [
    ...actions.map(actionLine),
    ...rules.flatMap(ruleLines),
    ...budgets.map(budgetLine),
    ...profiles.map(profileLine),
  ];
}
