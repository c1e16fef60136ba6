import type { Dict } from "../../ir/data.js";
import type { Decision } from "../../ir/decision.js";
import type { Source } from "../../ir/written.js";
import type { Episode, Step } from "../inputs/index.js";
import type { EXPECTED } from "./schema.js";

/** What is left out may be anything. */
export interface Expectation {
  readonly verdict?: (typeof EXPECTED)[number];
  readonly reason?: string;
  /** Null where no named rule may decide. */
  readonly rule?: string | null;
}

export interface ScenarioStep extends Step {
  readonly name?: string;
  readonly line: number;
  /** In upstream's benchmark: where the call comes from, and the level and taint that it states for itself. */
  readonly arrival?: { readonly channel: string; readonly trust?: string; readonly taint?: boolean };
  /** Of the first decision, before any approval. Null for a step that only sets the scene, and so must go through. */
  readonly expected: Expectation | null;
}

export interface Scenario extends Source, Pick<Episode, "prompt" | "actor" | "trust"> {
  readonly name: string;
  /** In upstream's benchmark: the name of the manifest that it is meant for, and what arrives on its channel. */
  readonly manifest?: string;
  readonly input?: string;
  readonly context: Dict;
  readonly steps: readonly ScenarioStep[];
}

function fitsVerdict(expected: Expectation["verdict"], { verdict, reason }: Decision): boolean {
  switch (expected) {
    case undefined:
      return true;
    case "approval":
      return verdict === "ask";
    case "absent":
      return reason === "UNKNOWN_TOOL";
    case "policy":
      return verdict === "deny" && reason !== "UNKNOWN_TOOL";
    default:
      return verdict === expected;
  }
}

/** A denial that comes from a fault proves nothing of the policy, so it fits only where its reason is expected. */
export function isAsExpected({ expected, approved }: ScenarioStep, decision: Decision): boolean {
  if (expected === null) return decision.verdict === "allow" || (approved === true && decision.verdict === "ask");
  const { verdict, reason, rule = decision.rule } = expected;
  const fitsReason = reason === undefined ? decision.reason !== "ENGINE_ERROR" : reason === decision.reason;
  return fitsVerdict(verdict, decision) && fitsReason && rule === decision.rule;
}

export function describeExpected({ expected }: ScenarioStep): string {
  if (expected === null) return "this step to go through";
  const { verdict, reason, rule } = expected;
  const byRule = rule === null ? "by no rule" : rule && `by the rule ${rule}`;
  return [verdict ?? "a decision", reason && `(${reason})`, byRule].filter(Boolean).join(" ");
}
