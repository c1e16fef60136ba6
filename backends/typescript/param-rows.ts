import type { Expression, Kind } from "../../ir/expression.js";
import type { Guard } from "../../ir/policy.js";
import { type Code, js } from "./code.js";
import { isArgs, MOST_NAMES_IN_A_PASS } from "./frame.js";

function negated(node: Expression | undefined): Expression | undefined {
  return node?.op === "not" ? node.operands[0] : undefined;
}

/** The param that the test, one of `op`, asks about. */
function paramOf(op: "has" | "is", test: Expression | undefined): string | undefined {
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

/** The guards on presence, kinds and closed params, in the form that `Table` takes as data. */
export function paramRows(guards: readonly Guard[]): Map<Guard, Code> {
  const rows = new Map<Guard, Code>();
  const required = new Set<string>();
  const typed = new Set<string>();
  for (const guard of guards) {
    const test = negated(guard.when);
    const missing = paramOf("has", test);
    const wrong = mistyped(guard.when, required);
    if (missing !== undefined && !required.has(missing)) {
      required.add(missing);
      rows.set(guard, js`"missing", ${missing}`);
    } else if (wrong && !typed.has(wrong.param)) {
      typed.add(wrong.param);
      rows.set(guard, js`"mistyped", ${wrong.param}, ${wrong.kind}`);
    } else if (test?.op === "closed" && isArgs(test.operands[0])) {
      if (test.keys.length > MOST_NAMES_IN_A_PASS) return new Map();
      if ([...required, ...typed].every((name) => test.keys.includes(name)))
        rows.set(guard, js`"undeclared", ${test.keys}`);
      break;
    }
    if (Math.max(required.size, typed.size) > MOST_NAMES_IN_A_PASS) return new Map();
  }
  return rows;
}
