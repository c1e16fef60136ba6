import { trialAt } from "../../equivalence/fuzz.js";
import { sampleRequests } from "../../equivalence/generators/requests.js";
import { referenceEngine } from "../../ir/reference.js";

/** Generated manifests, each with its policy, requests and the reference's decisions. */
export function* trials(runSeed, count, requestCount, draw = undefined) {
  for (let index = 0; index < count; index++) {
    const trial = trialAt(runSeed, index, draw);
    const requests = sampleRequests(trial.policy, requestCount, trial.seed);
    yield { ...trial, requests, decisions: requests.map(referenceEngine(trial.policy).decide) };
  }
}
