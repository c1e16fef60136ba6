import { expect } from "vitest";
import { loadEngine } from "../../backends/index.js";
import { compile } from "../../compiler/index.js";
import { withClock } from "../../ir/clock.js";
import { hasMoved } from "../../toolchain/diff/findings.js";
import { comparePolicies } from "../../toolchain/diff/index.js";
import { toEpisode } from "../../toolchain/inputs/episode.js";
import { createSimulator } from "../../toolchain/simulate.js";

/** Seconds that no machine is slow enough to need. */
export const NO_HURRY = 86_400;

export const textOf = (sections) =>
  JSON.stringify({ version: "2.0", manifest: { name: "test" }, ...sections }, null, 1);
export const policyWith = (sections) => compile(textOf(sections));
export const required = (type, more = {}) => ({ type, required: true, ...more });
export const action = (params = {}, more = {}) => ({
  action_class: "reversible_internal",
  output: "neutral",
  params,
  ...more,
});

/** One action `t` with a param `v`, which is denied when the condition holds. */
export const denying = (param, when, more = {}) => ({
  actions: { t: action({ v: typeof param === "string" ? required(param) : param }) },
  rules: [{ id: "r", when, verdict: "deny" }],
  ...more,
});

async function replay(policy, { request, episode }) {
  const engine = await loadEngine(policy, "reference");
  if (request) return engine.decide(withClock(request));
  return (await createSimulator({ policy, engine })(toEpisode(episode, 1))).at(-1).decision;
}

/** Compares two policies, and checks each finding as it would be read from `--json`. */
export async function checkedDiff(before, after, options = { seconds: NO_HURRY }) {
  const result = JSON.parse(JSON.stringify(await comparePolicies(before, after, options)));
  for (const direction of ["widened", "narrowed"]) {
    for (const finding of result[direction]) {
      expect([await replay(before, finding), await replay(after, finding)]).toEqual([finding.before, finding.after]);
      expect(hasMoved(direction, finding.before, finding.after)).toBe(!finding.structural);
    }
  }
  return result;
}

export const compare = (before, after, options) => checkedDiff(policyWith(before), policyWith(after), options);

/** The one finding of an edit that only widens. */
export async function onlyWidening(before, after) {
  const { widened, narrowed, undecided } = await compare(before, after);
  expect({ widened: widened.length, narrowed, undecided }).toEqual({ widened: 1, narrowed: [], undecided: [] });
  return widened[0];
}
