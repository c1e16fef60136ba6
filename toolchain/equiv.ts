import { type CoverTally, coverPolicy, type SolverCover } from "../analysis/cover.js";
import { type SolverOptions, withSolver } from "../analysis/index.js";
import { BACKEND_NAMES, type BackendName } from "../backends/names.js";
import { type EngineLoader, findMismatches, loadForms, type Mismatch } from "../equivalence/differential.js";
import { sampleRequests } from "../equivalence/generators/requests.js";
import type { Policy } from "../ir/policy.js";
import { referenceEngine } from "../ir/reference.js";
import { decisionText, excerpt } from "./wording.js";

export interface EquivOptions extends SolverOptions {
  readonly random: number;
  readonly seed: number;
  readonly load?: EngineLoader;
}

export interface Equivalence extends Omit<SolverCover, "requests"> {
  /** No backend differs, and nothing was left undecided. */
  readonly agree: boolean;
  readonly backends: readonly BackendName[];
  readonly requests: { readonly solver: number; readonly random: number; readonly seed: number };
  /** The first of each backend. */
  readonly mismatches: readonly Omit<Mismatch<BackendName>, "manifest">[];
}

const MAX_GAPS_SHOWN = 20;
const UNDECIDED =
  "Undecided: no backend differed, but what is undecided above may not have been tried. A longer --timeout may settle it.";

/** Decides the solver's requests and random ones on every backend, and compares with the reference interpreter. */
export async function equiv(policy: Policy, options: EquivOptions): Promise<Equivalence> {
  const { random, seed, load } = options;
  const { requests: solved, ...coverage } = await withSolver(options, (solver) => coverPolicy(solver, policy));
  const requests = [...solved, ...sampleRequests(policy, random, seed)];
  const contenders = await loadForms(BACKEND_NAMES, policy, load);
  const found = findMismatches({}, contenders, requests, requests.map(referenceEngine(policy).decide));
  return {
    agree: found.length === 0 && coverage.outcomes.undecided + coverage.sides.undecided === 0,
    backends: [...contenders.keys()],
    requests: { solver: solved.length, random, seed },
    ...coverage,
    mismatches: found.map(({ manifest: _, ...mismatch }) => mismatch),
  };
}

export function equivalenceToLines(equivalence: Equivalence): string[] {
  const { agree, backends, requests, outcomes, sides, gaps, mismatches } = equivalence;
  const tallyText = ({ covered, unreachable, undecided }: CoverTally): string =>
    `${covered} covered, ${unreachable} unreachable, ${undecided} undecided`;
  const agreed = `${backends.join(", ")} and the reference agree on all ${requests.solver + requests.random} requests.`;
  return [
    `Outcomes             ${tallyText(outcomes)}`,
    `Sides of conditions  ${tallyText(sides)}`,
    `Requests             ${requests.solver} from the solver, ${requests.random} random (seed ${requests.seed})`,
    ...gaps.slice(0, MAX_GAPS_SHOWN).map(({ tool, target, status }) => `  ${status}: ${tool}: ${target}`),
    ...(gaps.length > MAX_GAPS_SHOWN ? [`  and ${gaps.length - MAX_GAPS_SHOWN} more, which --json lists`] : []),
    ...mismatches.flatMap(({ backend, request, expected, found }) =>
      typeof found === "string"
        ? `${backend} could not be loaded: ${found}`
        : [
            `${backend} differs from the reference`,
            `  request    ${excerpt(request)}`,
            `  reference  ${decisionText(expected)}`,
            `  ${backend.padEnd(9)}  ${decisionText(found)}`,
          ],
    ),
    ...(mismatches.length > 0 ? [] : [agree ? agreed : UNDECIDED]),
  ];
}
