import { runInNewContext } from "node:vm";
import { compileToWasm } from "../../backends/rego/compile.js";
import type { Decision } from "../../ir/decision.js";
import type { Engine } from "../../ir/engine.js";
import type { Policy } from "../../ir/policy.js";
import { referenceEngine } from "../../ir/reference.js";
import { decideAlike } from "../differential.js";
import { FORM_NAMES, type FormName, loadForm } from "../forms.js";
import { type FuzzOptions, trialAt } from "../fuzz.js";
import { drawWithSeed } from "../generators/dice.js";
import { sampleRequests } from "../generators/requests.js";
import { indexesOf } from "../jobs.js";
import { FAULTS, type Fault, type Mutant, mutantsOf } from "./faults.js";
import { onePerGuard, requestsAround } from "./search.js";

/** `missed` changes a decision, but only the larger search shows it. `unchanged` showed no change in either. */
export const FATES = ["caught", "missed", "unchanged", "refused"] as const;

export interface MutantResult extends Omit<Mutant, "program"> {
  readonly backend: FormName;
  readonly fault: Fault;
  readonly fate: (typeof FATES)[number];
  /** For one that is missed: a request that shows it. */
  readonly request?: unknown;
}

/** How many times the ordinary number of requests a survivor gets, under another seed. */
const LARGER_SEARCH = 3;

/** A faulty helper can loop for ever. No sound engine takes this long over a few requests. */
const PATIENCE = { milliseconds: 20_000, requests: 200 };

interface Witness {
  readonly request: unknown;
}

/** The first request of which the test holds, or on which it never ends. */
function findWitness(requests: readonly unknown[], test: (request: unknown) => boolean): Witness | undefined {
  let latest: Witness | undefined;
  const shows = (request: unknown): boolean => {
    latest = { request };
    return test(request);
  };
  for (let start = 0; start < requests.length; start += PATIENCE.requests) {
    const search = (): boolean => requests.slice(start, start + PATIENCE.requests).some(shows);
    try {
      if (runInNewContext("search()", { search }, { timeout: PATIENCE.milliseconds })) return latest;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return latest;
      throw error;
    }
  }
  return undefined;
}

/** Null if the backend refuses the text. */
async function loadMutant(policy: Policy, name: FormName, { program }: Mutant): Promise<Engine | null> {
  const backend = await loadForm(name);
  try {
    // Compiling here keeps the mutant out of the user's cache.
    const wasm = name === "rego" && { "policy.wasm": await compileToWasm(program) };
    return await backend.load(policy, { [backend.programFile]: program, ...wasm });
  } catch {
    return null;
  }
}

export async function* runMutants(options: FuzzOptions): AsyncGenerator<MutantResult[]> {
  for (const index of indexesOf(options.manifests, options)) {
    const { policy, seed } = trialAt(options.seed, index);
    yield await mutate(policy, options.requests, seed);
  }
}

/** One mutant of each kind in each backend, and what became of it on `count` requests. */
export async function mutate(policy: Policy, count: number, seed: number): Promise<MutantResult[]> {
  const reference = referenceEngine(policy);
  const expected = new Map<unknown, Decision>();
  const differs = (engine: Engine, requests: readonly unknown[]): Witness | undefined =>
    findWitness(requests, (each) => !decideAlike(engine.decide(each), expected.get(each) ?? reference.decide(each)));
  const sample = (size: number, from: number): unknown[] => {
    const requests = sampleRequests(policy, size, from);
    for (const request of requests) expected.set(request, reference.decide(request));
    return requests;
  };
  const ordinary = sample(count, seed);
  let larger: unknown[] | undefined;
  let bases: unknown[] | undefined;
  const fateOf = (engine: Engine | null, mutant: Mutant): Pick<MutantResult, "fate" | "request"> => {
    if (!engine) return { fate: "refused" };
    if (differs(engine, ordinary)) return { fate: "caught" };
    larger ??= sample(LARGER_SEARCH * count, ~seed);
    bases ??= onePerGuard(policy, larger);
    const witness = differs(engine, larger) ?? differs(engine, requestsAround(bases, mutant, count));
    return witness ? { fate: "missed", ...witness } : { fate: "unchanged" };
  };
  const results: MutantResult[] = [];
  for (const backend of FORM_NAMES) {
    const { emit } = await loadForm(backend);
    const program = emit(policy);
    // Otherwise a fault of the backend itself would count as a catch for each of its mutants.
    const intact = await loadMutant(policy, backend, { program, before: "", after: "" });
    if (!intact || differs(intact, ordinary))
      throw new Error(`${backend} differs from the reference with no fault in it.`);
    for (const [kind, fault] of FAULTS.entries()) {
      const all = mutantsOf(program, backend, fault).filter((mutant) => mutant.before !== mutant.after);
      for (const mutant of drawWithSeed(seed + kind, (dice) => dice.some(all, 1))) {
        const fate = fateOf(await loadMutant(policy, backend, mutant), mutant);
        results.push({ backend, fault, before: mutant.before, after: mutant.after, ...fate });
      }
    }
  }
  return results;
}
