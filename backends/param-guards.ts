import type { Expression, Kind } from "../ir/expression.js";
import type { Guard } from "../ir/policy.js";

/** The three commonest conditions, as data, so that an engine can rule them all out in one look at the arguments. */
export type ParamTest =
  | readonly [test: "missing", param: string]
  | readonly [test: "mistyped", param: string, kind: Kind]
  | readonly [test: "undeclared", params: readonly string[]];

export function isArgs(node: Expression): boolean {
  return node.op === "field" && node.name === "args" && node.operands[0].op === "request";
}

export function negated(node: Expression | undefined): Expression | undefined {
  return node?.op === "not" ? node.operands[0] : undefined;
}

/** The param that the test, one of `op`, asks about. */
export function paramOf(op: "has" | "is", test: Expression | undefined): string | undefined {
  const read = test?.op === op ? test.operands[0] : undefined;
  return read?.op === "field" && read.type === "data" && isArgs(read.operands[0]) ? read.name : undefined;
}

function mistyped(when: Expression, required: ReadonlySet<string>): { param: string; kind: Kind } | undefined {
  const isGuarded = when.op === "and" && when.operands.length === 2;
  const test = negated(isGuarded ? when.operands[1] : when);
  const param = paramOf("is", test);
  if (param === undefined || test?.op !== "is") return undefined;
  const isPresent = isGuarded ? paramOf("has", when.operands[0]) === param : required.has(param);
  return isPresent ? { param, kind: test.kind } : undefined;
}

/**
 * A tool's guards on presence, kinds and closed params, or none if it has more than `most` params. A param has at most
 * one test of each sort. An `undeclared` test comes last, and lists them all. Every guard from the first to the last
 * denies, so a call that gets to the first and fails any test is denied.
 */
export function paramGuards(guards: readonly Guard[], most = Number.POSITIVE_INFINITY): Map<Guard, ParamTest> {
  const tests = new Map<Guard, ParamTest>();
  const required = new Set<string>();
  const typed = new Set<string>();
  for (const guard of guards) {
    if (guard.decision.verdict !== "deny") {
      if (tests.size > 0) break;
      continue;
    }
    const test = negated(guard.when);
    const missing = paramOf("has", test);
    const wrong = mistyped(guard.when, required);
    if (missing !== undefined && !required.has(missing)) {
      required.add(missing);
      tests.set(guard, ["missing", missing]);
    } else if (wrong && !typed.has(wrong.param)) {
      typed.add(wrong.param);
      tests.set(guard, ["mistyped", wrong.param, wrong.kind]);
    } else if (test?.op === "closed" && isArgs(test.operands[0])) {
      if (test.keys.length > most) return new Map();
      const keys = new Set(test.keys);
      if ([...required, ...typed].every((name) => keys.has(name))) tests.set(guard, ["undeclared", test.keys]);
      break;
    }
    if (Math.max(required.size, typed.size) > most) return new Map();
  }
  return tests;
}
