import { expect, test } from "vitest";
import { isMetBy, withSolver } from "../../analysis/index.js";
import { Subject } from "../../analysis/subject.js";
import { sidesOf } from "../../analysis/targets.js";
import { policyOf } from "../../equivalence/case.js";
import { trialAt } from "../../equivalence/fuzz.js";
import { sampleRequests } from "../../equivalence/generators/requests.js";
import { smallerValues } from "../../equivalence/generators/shrink.js";
import { withClock } from "../../ir/clock.js";
import { and } from "../../ir/construct.js";
import { referenceEngine } from "../../ir/reference.js";
import { isRequest } from "../../ir/request.js";
import { toolFinder } from "../../ir/resolve.js";
import { hasMoved } from "../../toolchain/diff/findings.js";
import { checkedDiff, NO_HURRY } from "./support.js";

const SEED = Number(process.env.AHC_SOLVER_SEED ?? 1);
const MANIFESTS = Number(process.env.AHC_SOLVER_MANIFESTS ?? 12);
const NO_LIMIT = 0;

/** The manifest with one part left out or simplified. */
function editOf({ manifest, policy }, index) {
  const edits = [...smallerValues(manifest)];
  for (let step = 1; step < 50; step++) {
    const edited = policyOf(edits[(index * 7919 + step * 104_729) % edits.length]);
    if (edited && edited.hash !== policy.hash) return edited;
  }
  return policy;
}

test("a difference that random requests show is never missed", { timeout: NO_LIMIT }, async () => {
  let shown = 0;
  for (let index = 0; index < MANIFESTS; index++) {
    const trial = trialAt(SEED, index);
    const policies = [trial.policy, editOf(trial, index)];
    const result = await checkedDiff(...policies, { seconds: 6 });
    const [before, after] = policies.map(referenceEngine);
    // Random answers need not be ones that a session could give.
    const requests = policies
      .flatMap((policy) => sampleRequests(policy, 200, index))
      .filter((request) => !request?.sessionFacts?.answers && !request?.sessionFacts?.granted)
      .map(withClock)
      .filter((request) => before.decide(request).verdict !== after.decide(request).verdict);
    for (const direction of ["widened", "narrowed"]) {
      const request = requests.find((each) => hasMoved(direction, before.decide(each), after.decide(each)));
      if (!request) continue;
      shown++;
      const reported = [...result[direction], ...result.undecided.filter((each) => each.direction === direction)];
      expect(reported, `manifest ${index} is ${direction} by ${JSON.stringify(request)}`).not.toEqual([]);
    }
  }
  expect(shown).toBeGreaterThan(MANIFESTS / 4);
});

test("what a request does is never proved impossible", { timeout: NO_LIMIT }, async () => {
  const statuses = [];
  await withSolver({ seconds: NO_HURRY }, async (solver) => {
    // Every question of the usual run comes to an end. One of a longer run may not.
    if (process.env.AHC_SOLVER_MANIFESTS || process.env.AHC_SOLVER_SEED)
      solver.nextDeadline = () => performance.now() + 1000;
    for (let index = 0; index < MANIFESTS; index++) {
      const { policy } = trialAt(SEED + 1, index);
      const subject = new Subject(policy, solver.interner);
      for (const request of sampleRequests(policy, 60, index).filter(isRequest).slice(-4)) {
        const sides = subject.guardsOf(toolFinder(policy)(request.tool)).flatMap(({ when }) => sidesOf(when));
        const { status } = await solver.find(
          and(...sides.map(({ goal }) => goal).filter((goal) => isMetBy(goal, request))),
        );
        expect(status, `manifest ${index}, ${JSON.stringify(request)}`).not.toBe("none");
        statuses.push(status);
      }
    }
  });
  expect(statuses.filter((status) => status === "found").length).toBeGreaterThan(statuses.length * 0.7);
});
