import type { Guard } from "../../ir/policy.js";
import { type ParamTest, paramGuards } from "../param-guards.js";
import { attributeName } from "./attributes.js";
import { kindNames } from "./patterns.js";
import { allOf, attribute, type CedarCode, constant, relation } from "./syntax.js";
import { type KindName, signatureOf } from "./views.js";

// Cedar spends more on taking up a policy or an attribute than on a short condition. Most of a tool's guards check the
// names and kinds of its arguments and seldom hold, so one policy stands for them all.

/** Past this many, comparing signatures costs more than testing each param. */
const MOST_SIGNATURES = 32;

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

/** A tool's guards on params, and one condition that holds exactly when one of them does. */
export function signatureTest(guards: readonly Guard[]): { covered: Guard[]; misfit: CedarCode } | undefined {
  const tests = paramGuards(guards, MOST_SIGNATURES);
  const fitting = tests.size > 1 && signatures([...tests.values()]);
  if (!fitting) return undefined;
  const signature = attribute(attributeName(["args"], "signature"));
  return {
    covered: [...tests.keys()],
    misfit: allOf(fitting.map((text) => relation(signature, "!=", constant(text)))),
  };
}
