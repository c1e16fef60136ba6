import { and, not, or, TRUE } from "../ir/construct.js";
import type { Expression } from "../ir/expression.js";
import type { Guard, Policy } from "../ir/policy.js";
import { printExpression } from "../ir/print.js";
import type { Request } from "../ir/request.js";
import { callSearch, type Names, namesOf } from "./calls.js";
import { isServedBy } from "./guards.js";
import { isMetBy, type Solver } from "./index.js";
import { Subject } from "./subject.js";
import { sidesOf } from "./targets.js";

export interface CoverTally {
  covered: number;
  /** Proved to have no request. */
  unreachable: number;
  undecided: number;
}

export interface CoverGap {
  readonly tool: string;
  readonly target: string;
  readonly status: "unreachable" | "undecided";
}

export interface SolverCover {
  readonly outcomes: CoverTally;
  readonly sides: CoverTally;
  /** The outcomes that no request was found for, and the sides that were left undecided. */
  readonly gaps: CoverGap[];
  readonly requests: Request[];
}

const MAX_TARGET_TEXT = 200;

async function coverGuards(
  solver: Solver,
  names: Names,
  given: Expression,
  guards: readonly Guard[],
  coverage: SolverCover,
): Promise<void> {
  const conditions = guards.map(({ when }) => when);
  const search = callSearch(solver, names, given, conditions);
  // The requests so far that come as far as the present guard. One often serves several targets.
  let arriving: Request[] = [];
  for (const [index, { when, decision }] of guards.entries()) {
    const reach = async (goal: Expression, tally: CoverTally): Promise<CoverGap["status"] | undefined> => {
      if (!arriving.some((request) => isMetBy(goal, request))) {
        const answer = await search(and(not(or(...conditions.slice(0, index))), goal));
        if (answer.status !== "found") {
          const status = answer.status === "none" ? "unreachable" : "undecided";
          tally[status]++;
          return status;
        }
        arriving.unshift(answer.request);
        coverage.requests.push(answer.request);
      }
      tally.covered++;
      return undefined;
    };
    const status = await reach(when, coverage.outcomes);
    const outcome = [decision.verdict, decision.reason, decision.rule ?? decision.message].join(" ");
    if (status) coverage.gaps.push({ tool: names.label, target: outcome, status });
    for (const { test, goal } of sidesOf(when)) {
      if ((await reach(goal, coverage.sides)) !== "undecided") continue;
      const target = printExpression(test).slice(0, MAX_TARGET_TEXT).toWellFormed();
      coverage.gaps.push({ tool: names.label, target, status: "undecided" });
    }
    arriving = arriving.filter((request) => !isMetBy(when, request));
  }
}

/** A well-formed request for each outcome that can be reached, and for each side of each test on the way. */
export async function coverPolicy(solver: Solver, policy: Policy): Promise<SolverCover> {
  const subject = new Subject(policy, solver.interner);
  const tally = (): CoverTally => ({ covered: 0, unreachable: 0, undecided: 0 });
  const coverage: SolverCover = { outcomes: tally(), sides: tally(), gaps: [], requests: [] };
  const anyName = { label: "*", isExact: false, condition: () => TRUE };
  const unknown = { ...anyName, condition: () => isServedBy(policy, undefined) };
  await coverGuards(solver, anyName, TRUE, subject.entry.slice(1), coverage);
  await coverGuards(solver, unknown, subject.passesEntry, subject.guardsOf(undefined), coverage);
  for (const tool of policy.tools)
    await coverGuards(solver, namesOf(subject, tool), subject.passesEntry, subject.guardsOf(tool), coverage);
  return coverage;
}
