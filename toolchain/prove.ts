import { toolSearch } from "../analysis/calls.js";
import { givesVerdict } from "../analysis/guards.js";
import { type Solver, type SolverOptions, withSolver } from "../analysis/index.js";
import { withoutClock } from "../analysis/sessions.js";
import { Subject } from "../analysis/subject.js";
import { loadEngine } from "../backends/index.js";
import { withClock } from "../ir/clock.js";
import { and } from "../ir/construct.js";
import { type Decision, grantKey } from "../ir/decision.js";
import type { Engine } from "../ir/engine.js";
import type { Invariant, Policy, Source } from "../ir/policy.js";
import type { Request } from "../ir/request.js";
import { decisionText, excerpt } from "./wording.js";

export type ProofStatus =
  | { readonly status: "proved" }
  | { readonly status: "violated"; readonly request: Request; readonly decision: Decision }
  | { readonly status: "undecided"; readonly why: string };

export type Proof = Pick<Invariant, "id" | "description"> & { readonly source?: Source } & ProofStatus;

export interface Proofs {
  /** Every invariant was proved. */
  readonly holds: boolean;
  readonly invariants: readonly Proof[];
}

/** Decides the request as `ahc decide` would, granting each ask on the way. */
function replay(engine: Engine, request: Request): ProofStatus {
  const decision = engine.decide(withClock(request));
  const granted = request.sessionFacts?.granted ?? [];
  if (decision.verdict === "allow") return { status: "violated", request, decision };
  if (decision.verdict !== "ask" || granted.includes(grantKey(decision)))
    return { status: "undecided", why: "the engine did not confirm the solver's request" };
  return replay(engine, {
    ...request,
    sessionFacts: { ...request.sessionFacts, granted: [...granted, grantKey(decision)] },
  });
}

async function check(solver: Solver, subject: Subject, { cases, evenIfApproved }: Invariant): Promise<ProofStatus> {
  let outcome: ProofStatus = { status: "proved" };
  for (const { action, when } of cases) {
    for (const tool of subject.toolsOf(action)) {
      const meetsCase = and(subject.routesTo(tool, action), subject.intern(when));
      const { guards, given, search } = toolSearch(solver, subject, tool, meetsCase);
      for (const verdict of evenIfApproved ? (["allow", "ask"] as const) : (["allow"] as const)) {
        const goal = givesVerdict(guards, verdict);
        const answer = await search(goal);
        if (answer.status === "undecided") outcome = answer;
        if (answer.status === "found")
          return replay(await loadEngine(subject.policy), withoutClock(answer.request, and(given, goal)));
      }
    }
  }
  return outcome;
}

/** Checks the manifest's `invariants` against every request that a session could make. */
export function prove(policy: Policy, options: SolverOptions = {}): Promise<Proofs> {
  return withSolver(options, async (solver) => {
    const subject = new Subject(policy, solver.interner);
    const invariants: Proof[] = [];
    for (const invariant of policy.invariants) {
      const { id, description, source } = invariant;
      invariants.push({ id, description, source, ...(await check(solver, subject, invariant)) });
    }
    return { holds: invariants.every(({ status }) => status === "proved"), invariants };
  });
}

export function proofsToLines({ invariants }: Proofs): string[] {
  if (invariants.length === 0) return ["The manifest has no `invariants`, so there is nothing to prove."];
  const lines = invariants.flatMap((proof) => [
    `${proof.status.padEnd(9)}  ${proof.id}${proof.description ? `: ${proof.description.trim()}` : ""}`,
    ...(proof.status === "undecided" ? [`  ${proof.why}`] : []),
    ...(proof.status === "violated"
      ? [`  request   ${excerpt(proof.request)}`, `  decision  ${decisionText(proof.decision)}`]
      : []),
  ]);
  const proved = invariants.filter(({ status }) => status === "proved").length;
  return [...lines, `${proved} of ${invariants.length} proved.`];
}
