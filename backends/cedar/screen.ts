import { type Decision, freezeDecision } from "../../ir/decision.js";
import type { Guard } from "../../ir/policy.js";
import { type ParamTest, paramGuards } from "../param-guards.js";
import { type Abbreviate, attributeName, DERIVED } from "./attributes.js";
import type { Stage } from "./engine.js";
import { kindNames } from "./patterns.js";
import type { Use } from "./policies.js";
import { allOf, anyOf, attribute, type Code, constant, hasAttribute, relation } from "./syntax.js";
import { type KindName, signatureOf } from "./views.js";

// Cedar spends more on taking up a policy or an attribute than on a short condition. Most of a tool's policies check the
// shape of a call and seldom hold, so they are first tried as one. Only if that one holds must Cedar be asked which did.

/** Keeps the joined condition well within Cedar's stack. */
const LONGEST_JOINED = 1000;
/** Past this many, comparing signatures costs more than testing each param. */
const MOST_SIGNATURES = 32;

const SCOPE = "(principal, action, resource)";

type Member = readonly [name: string, kind: KindName];

/** The signature of each dict of arguments that passes the tests, unless those are too many. */
function signatures(tests: readonly ParamTest[]): string[] | undefined {
  const last = tests.at(-1);
  if (last?.[0] !== "undeclared") return undefined;
  let dicts: Member[][] = [[]];
  for (const name of new Set(last[1])) {
    const own = tests.filter((test) => test[1] === name);
    const typed = own.find((test) => test[0] === "mistyped");
    if (!typed) return undefined;
    const present = dicts.flatMap((dict) => kindNames(typed[2]).map((kind): Member[] => [...dict, [name, kind]]));
    dicts = own.some(([test]) => test === "missing") ? present : [...dicts, ...present];
    if (dicts.length > MOST_SIGNATURES) return undefined;
  }
  return dicts.map(signatureOf);
}

/** Some guards on params, and one condition that holds if any of them does. */
function misfit(guards: readonly Guard[]): [Set<Guard>, Code[]] {
  const tests = paramGuards(guards, MOST_SIGNATURES);
  const fitting = signatures([...tests.values()]);
  if (!fitting) return [new Set(), []];
  const signature = attribute(attributeName(["args"], "signature"));
  return [new Set(tests.keys()), [allOf(fitting.map((text) => relation(signature, "!=", constant(text))))]];
}

function isAboutShape({ guard, condition, provisos }: Use): boolean {
  const hasReason = /^(?:INVALID_REQUEST|SCHEMA_|CONTEXT_INVALID)/.test(guard.decision.reason);
  return hasReason && guard.decision.verdict === "deny" && !provisos && condition.code.text.length <= LONGEST_JOINED;
}

/** The policies of one action, with those on the shape of a call joined into the first. */
export function screenOf(uses: readonly Use[], abbreviated: Abbreviate): Stage {
  const aboutShape = uses.filter(isAboutShape);
  const [covered, conditions] = misfit(aboutShape.map(({ guard }) => guard));
  for (const { guard, condition } of aboutShape) if (!covered.has(guard)) conditions.push(condition.code);
  // Of the attributes that a `permit` requires, the adapter can fail to give only these.
  const fallible = uses
    .flatMap(({ condition }) => condition.attributes)
    .filter((each) => each.required && (each.path[0] === DERIVED || "route" in each));
  const complete = [...new Set(fallible.map(({ name }) => name))].map(hasAttribute);
  const policyOf = ({ guard, condition: { code }, provisos }: Use): string =>
    guard.decision.verdict === "allow"
      ? `permit ${SCOPE} when { ${allOf([code, ...complete]).text} };`
      : `forbid ${SCOPE} when { ${code.text} }${provisos};`;
  const decisionOf = ({ guard }: Use): Decision => freezeDecision(guard.decision);
  const kept = uses.filter((use) => !isAboutShape(use));
  return {
    ...abbreviated([`forbid ${SCOPE} when { ${anyOf(conditions).text} };`, ...kept.map(policyOf)]),
    decisions: [undefined, ...kept.map(decisionOf)],
    next(): Stage {
      // One of the joined policies holds or errs, so none after the last of them can decide.
      const early = uses.slice(0, uses.findLastIndex(isAboutShape) + 1);
      return { ...abbreviated(early.map(policyOf)), decisions: early.map(decisionOf) };
    },
  };
}
