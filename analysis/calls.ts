import { and, TRUE } from "../ir/construct.js";
import type { Expression } from "../ir/expression.js";
import type { Guard, Tool } from "../ir/policy.js";
import { requestPath, visit } from "../ir/traverse.js";
import { isServedBy } from "./guards.js";
import { isMetBy, type Solver, type SolverAnswer } from "./index.js";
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

function readsName(expressions: readonly Expression[]): boolean {
  const seen = new Set<Expression>();
  for (const expression of expressions) visit(expression, (node) => !seen.has(node) && seen.add(node));
  return [...seen].some((node) => node.op === "field" && requestPath(node)?.join() === "tool");
}

/** Gives the search for calls under these names of which `given` holds, for goals made of `subjects`. */
export function callSearch(
  solver: Solver,
  names: Names,
  given: Expression,
  subjects: readonly Expression[],
): (goal: Expression) => Promise<SolverAnswer> {
  // Without the name in it, one answer serves all tools that have the same guards.
  const isNameless = names.isExact && !readsName([given, ...subjects]);
  const setting = solver.interner.intern(and(isNameless ? TRUE : names.condition(), given));
  const search = solver.about([setting, ...subjects]);
  return async (goal) => {
    const answer = await search(and(setting, goal));
    if (answer.status !== "found") return answer;
    const { tool, ...rest } = answer.request;
    const named = { tool: isNameless ? names.label : names.label.replaceAll("*", "x"), ...rest };
    return { status: "found", request: isNameless || isMetBy(and(setting, goal), named) ? named : { tool, ...rest } };
  };
}

/** A tool's guards, and the search for calls of it that a session could make. */
export interface ToolSearch {
  readonly tool: Tool;
  readonly guards: readonly Guard[];
  /** What holds of every call that is searched. */
  readonly given: Expression;
  readonly search: (goal: Expression) => Promise<SolverAnswer>;
}

export function toolSearch(solver: Solver, subject: Subject, tool: Tool, only: Expression = TRUE): ToolSearch {
  const guards = subject.guardsOf(tool);
  const given = and(subject.passesEntry, isFromSession([{ subject, tool }]), only);
  const conditions = guards.map(({ when }) => when);
  return { tool, guards, given, search: callSearch(solver, namesOf(subject, tool), given, conditions) };
}
