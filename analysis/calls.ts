import { and, literal, TRUE } from "../ir/construct.js";
import { evaluate } from "../ir/evaluate.js";
import { type Expression, type Scalar, typeOf } from "../ir/expression.js";
import { getOrInsert } from "../ir/maps.js";
import type { Guard, Tool } from "../ir/policy.js";
import { mapOperands } from "../ir/traverse.js";
import { isServedBy } from "./guards.js";
import { isMetBy, type Search, type Solver, type SolverAnswer } from "./index.js";
import type { Interner } from "./interner.js";
import { TOOL } from "./requests.js";
import { isFromSession } from "./sessions.js";
import type { Subject } from "./subject.js";

/** Some tool names. */
export interface Names {
  /** The name, or a glob. */
  readonly label: string;
  readonly isExact: boolean;
  condition(): Expression;
}

export function namesOf({ policy }: Subject, tool: Tool): Names {
  return { label: tool.name, isExact: !tool.glob, condition: () => isServedBy(policy, tool) };
}

/** Gives the function that puts in, for each test of the tool's name alone, what it comes to under this name. */
function underName(interner: Interner, tool: string): (expression: Expression) => Expression {
  const [name, known] = [interner.intern(TOOL), new Map<Expression, Expression>()];
  const put = (node: Expression): Expression =>
    getOrInsert(known, node, () => {
      if (node === name) return literal(tool);
      const changed = mapOperands(node, put);
      const isConstant = changed !== node && changed.operands.every(({ op }) => op === "literal");
      // Parsing reads the context too.
      if (!isConstant || "shape" in node || !["bool", "string"].includes(typeOf(node) as string)) return changed;
      return literal(evaluate(changed, { request: {}, definitions: new Map() }) as Scalar);
    });
  return (expression) => put(interner.intern(expression));
}

/** Gives the search for calls under these names of which `given` holds, for goals made of `subjects`. */
export function callSearch(solver: Solver, names: Names, given: Expression, subjects: readonly Expression[]): Search {
  // Without the name in it, one answer serves all tools that have the same guards.
  const nameless = names.isExact ? underName(solver.interner, names.label) : solver.interner.intern;
  const setting = and(names.isExact ? TRUE : names.condition(), given);
  const search = solver.about([setting, ...subjects].map(nameless));
  return async (goal, effort) => {
    const answer = await search(nameless(and(setting, goal)), effort);
    if (answer.status !== "found") return answer;
    const { tool, ...rest } = answer.request;
    const named = { tool: names.isExact ? names.label : names.label.replaceAll("*", "x"), ...rest };
    return { status: "found", request: isMetBy(and(setting, goal), named) ? named : { tool, ...rest } };
  };
}

/** A tool's guards, and the search for calls of it that a session could make. */
export interface ToolSearch {
  readonly tool: Tool;
  readonly guards: readonly Guard[];
  /** What holds of every call that is searched. */
  readonly given: Expression;
  readonly search: Search;
}

export function toolSearch(solver: Solver, subject: Subject, tool: Tool, only: Expression = TRUE): ToolSearch {
  const guards = subject.guardsOf(tool);
  const given = and(subject.passesEntry, isFromSession([{ subject, tool }]), only);
  const conditions = guards.map(({ when }) => when);
  return { tool, guards, given, search: callSearch(solver, namesOf(subject, tool), given, conditions) };
}

/** The first request that any of the sites has. Else undecided, if any of them is. */
export async function findAtAny<At extends ToolSearch>(
  sites: readonly At[],
  goalAt: (site: At) => Expression,
): Promise<SolverAnswer> {
  let result: SolverAnswer = { status: "none" };
  for (const site of sites) {
    const answer = await site.search(goalAt(site));
    if (answer.status === "found") return answer;
    if (answer.status === "undecided") result = answer;
  }
  return result;
}
