import type { Verdict } from "../../ir/decision.js";
import type { Source } from "../../ir/policy.js";

export interface ActionCoverage {
  readonly name: string;
  readonly source?: Source;
  calls: number;
  readonly verdicts: Partial<Record<Verdict, number>>;
}

/** One test of a rule's condition, and how often it came out each way. */
export interface TestCoverage {
  readonly condition: string;
  true: number;
  false: number;
}

export interface RuleCoverage {
  readonly id: string;
  readonly source?: Source;
  /** Its condition held, whether or not something stricter decided the call. */
  fired: number;
  decided: number;
  readonly tests: TestCoverage[];
}

/** One that `linking` can pick. */
export interface ProfileCoverage {
  readonly name: string;
  readonly source?: Source;
  calls: number;
  /** Those that it does not include. */
  denied: number;
}

export interface BudgetCoverage {
  readonly id: string;
  readonly source?: Source;
  readonly unit: "calls" | "tokens" | "seconds" | "dollars";
  readonly per: "request" | "session";
  readonly limit: number;
  /** The most that one request or session used. Null where no input could tell. */
  peak: number | null;
  /** The calls that it stopped. */
  exceeded: number;
}

export interface Share {
  readonly covered: number;
  readonly total: number;
}

export interface Coverage {
  readonly policy: string;
  readonly episodes: number;
  readonly steps: number;
  /** Of all the parts of `summary` together. */
  readonly percent: number;
  readonly summary: Readonly<Record<"actions" | "rules" | "sides" | "budgets", Share> & { profiles?: Share }>;
  readonly actions: readonly ActionCoverage[];
  readonly rules: readonly RuleCoverage[];
  readonly budgets: readonly BudgetCoverage[];
  /** Absent where the manifest has none. */
  readonly profiles?: readonly ProfileCoverage[];
  /** Tools that were called and that the manifest lacks. */
  readonly unknownTools: readonly { readonly tool: string; readonly calls: number }[];
  /** What the input could not tell. */
  readonly notes: readonly string[];
}

/** Undefined where the input cannot tell. */
export function isBudgetUsed({ peak, exceeded }: BudgetCoverage): boolean | undefined {
  return exceeded > 0 || (peak === null ? undefined : peak > 0);
}

export function shareOf(touched: readonly (boolean | undefined)[]): Share {
  return { covered: touched.filter(Boolean).length, total: touched.filter((each) => each !== undefined).length };
}

/** Rounded down to a tenth, so that only all is 100. */
export function percentOf({ covered, total }: Share): number {
  return total === 0 ? 100 : Math.floor((1000 * covered) / total) / 10;
}
