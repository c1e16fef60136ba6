import { type GateFinding, type Inspector, isSameOutcome } from "../explain/gates.js";
import { findingLines } from "../explain/text.js";
import type { StepDecision } from "../simulate.js";
import { decisionText } from "../wording.js";
import type { ScenarioResult } from "./run.js";
import { describeExpected, type Expectation, type Scenario } from "./scenario.js";

export interface TestFailure {
  readonly message: string;
  /** The step that failed, counted from 1, and its line. Absent where the scenario could not be played. */
  readonly step?: number;
  readonly line?: number;
  readonly expected?: Expectation | null;
  readonly decision?: StepDecision;
  /** The guard that decided. */
  readonly finding?: GateFinding;
}

export interface TestCase extends Pick<Scenario, "name" | "file" | "line"> {
  readonly backend: string;
  readonly passed: boolean;
  readonly failure?: TestFailure;
}

function failureOf({ scenario, steps, error }: ScenarioResult, inspector: Inspector): TestFailure {
  const last = steps.at(-1);
  if (error !== undefined || !last) return { message: error ?? "" };
  const { step, decision, request } = last;
  const findings = request ? inspector.gates(request).flatMap((gate) => gate.findings) : [];
  const place = scenario.steps.length > 1 || step.number > 1 ? `step ${step.number} (${step.name ?? step.tool}): ` : "";
  return {
    message: `${place}expected ${describeExpected(step)}, got ${decisionText(decision)}`,
    step: step.number,
    line: step.line,
    expected: step.expected,
    decision,
    finding:
      request && decision.verdict === "allow"
        ? inspector.nearMiss(request, step.expected?.rule)
        : findings.find((finding) => isSameOutcome(finding, decision)),
  };
}

export function toTestCase(result: ScenarioResult, backend: string, inspector: Inspector): TestCase {
  const { name, file, line } = result.scenario;
  const { passed } = result;
  return { name, file, line, backend, passed, failure: passed ? undefined : failureOf(result, inspector) };
}

export function failureLines({ message, decision, finding }: TestFailure): string[] {
  const isMiss = decision?.verdict === "allow" && finding && finding.rule !== null;
  const why = isMiss ? `The rule ${finding.rule} did not fire.` : decision?.message;
  return [message, ...(why === undefined ? [] : [why]), ...(finding ? findingLines(finding) : [])];
}
