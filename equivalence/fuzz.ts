import { checkManifest, compile } from "../compiler/index.js";
import type { Dict } from "../ir/data.js";
import type { Reason } from "../ir/decision.js";
import type { Policy } from "../ir/policy.js";
import { referenceEngine } from "../ir/reference.js";
import {
  type EngineLoader,
  type FormDecider,
  findMismatches,
  loadBuilt,
  loadForms,
  loadUncached,
  type Mismatch,
  shrinkMismatch,
} from "./differential.js";
import { FORM_NAMES, type FormName } from "./forms.js";
import { type Dice, drawWithSeed } from "./generators/dice.js";
import { drawManifest, drawWorld } from "./generators/manifests.js";
import { sampleRequests } from "./generators/requests.js";
import { indexesOf, type JobShare } from "./jobs.js";

export interface FuzzOptions extends JobShare {
  readonly manifests: number;
  /** For each manifest. */
  readonly requests: number;
  readonly seed: number;
}

/** One manifest's part of a run. */
export interface FuzzRound {
  /** How often the reference gave each reason. */
  readonly reasons: ReadonlyMap<Reason, number>;
  /** Shrunk, and at most one for each backend. */
  readonly mismatches: readonly Mismatch[];
}

export interface FuzzTrial {
  readonly manifest: Dict;
  readonly policy: Policy;
  readonly seed: number;
}

/** Node never frees a module, so only this many manifests of a run are loaded from their built files. */
const BUILT_MANIFESTS = 100;
const BATCH = 10_000;
/** One manifest in so many is large. */
const LARGE_EVERY = 16;
/** One in 3,000 has a fixed text where the compiler rightly refuses it, and is drawn again. Any other refusal throws. */
const MISPLACED = /^".*" (?:is not a path|is not a data class|holds no word)/;

function drawAt(index: number): (dice: Dice) => Dict {
  return index % LARGE_EVERY === LARGE_EVERY - 1 ? (dice) => drawWorld(dice, true) : drawManifest;
}

/** The manifest at `index` of a run. It does not depend on the ones before it. */
export function trialAt(runSeed: number, index: number, draw = drawAt(index)): FuzzTrial {
  const seed = (Math.imul(runSeed, 1_000_003) + index) | 0;
  const drawn = drawWithSeed(seed, draw);
  const { policy, diagnostics } = checkManifest(JSON.stringify(drawn));
  const isExcused = diagnostics.every(({ severity, message }) => severity !== "error" || MISPLACED.test(message));
  const manifest = !policy && isExcused ? drawWithSeed(~seed, draw) : drawn;
  return { manifest, policy: policy ?? compile(JSON.stringify(manifest)), seed };
}

export async function* fuzz(options: FuzzOptions): AsyncGenerator<FuzzRound> {
  const { manifests, requests, seed: runSeed, job = 0, jobs = 1 } = options;
  const loaderAt = (index: number): EngineLoader =>
    index < 3 * BUILT_MANIFESTS && index % 3 === 0 ? loadBuilt : loadUncached;
  const prepare = (index: number): [FuzzTrial, Promise<Map<FormName, FormDecider>>] => {
    const trial = trialAt(runSeed, index);
    return [trial, loadForms(FORM_NAMES, trial.policy, loaderAt(index))];
  };
  let next = prepare(job);
  for (const index of indexesOf(manifests, options)) {
    const [{ manifest, policy, seed }, loading] = next;
    // `opa` compiles the next manifest, in a process of its own, while this one is decided.
    if (index + jobs < manifests) next = prepare(index + jobs);
    const contenders = await loading;
    const reference = referenceEngine(policy);
    const reasons = new Map<Reason, number>();
    const mismatches: Mismatch[] = [];
    for (let done = 0; done < requests; done += BATCH) {
      const batch = sampleRequests(policy, Math.min(BATCH, requests - done), seed + done);
      const expected = batch.map((request) => reference.decide(request));
      for (const { reason } of expected) reasons.set(reason, (reasons.get(reason) ?? 0) + 1);
      for (const mismatch of findMismatches(manifest, contenders, batch, expected)) {
        contenders.delete(mismatch.backend);
        mismatches.push(await shrinkMismatch(mismatch, loaderAt(index)));
      }
    }
    yield { reasons, mismatches };
  }
}
