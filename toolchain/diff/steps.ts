import { ANSWERS } from "../../analysis/requests.js";
import { withoutClock } from "../../analysis/sessions.js";
import type { Action } from "../../ir/action.js";
import { and, equals, field, has, literal, not, or, REQUEST, TRUE } from "../../ir/construct.js";
import { type Dict, isDict } from "../../ir/data.js";
import type { Expression, Scalar } from "../../ir/expression.js";
import { mapLeaves } from "../../ir/json.js";
import type { Request } from "../../ir/request.js";
import type { Comparison, Pair } from "./comparison.js";
import type { CalledBy, WrittenStep } from "./findings.js";

// Calls from which episodes are built.

/** How many actions are tried for one purpose. */
export const MAX_TRIED = 8;
export const MAX_STEPS = 5000;
export const IS_NEW_SESSION = not(or(has(ANSWERS), has(field(REQUEST, "taint")), has(field(REQUEST, "data"))));

export function stepOf({ tool, args, context, sessionFacts }: Request): WrittenStep {
  return { tool, args, context, at: sessionFacts?.now, program: sessionFacts?.program };
}

export function leavesOf(value: unknown): Scalar[] {
  if (Array.isArray(value) || isDict(value)) return Object.values(value).flatMap(leavesOf);
  return value == null ? [] : [value as Scalar];
}

export function withLeaf(request: Request, index: number, change: (leaf: unknown) => unknown): Request {
  let position = 0;
  return {
    ...request,
    args: mapLeaves(request.args, (leaf) => (leaf != null && position++ === index ? change(leaf) : leaf)) as Dict,
  };
}

export function repeated(step: WrittenStep, times: number): WrittenStep[] {
  return Array<WrittenStep>(Math.max(0, Math.min(Math.ceil(times), MAX_STEPS))).fill(step);
}

/** The request's own caller, then those who may be allowed the other steps too. */
export function callersFor({ subjects }: Comparison, { actor, trust }: CalledBy): CalledBy[] {
  const { levels, actors } = subjects[0].policy.callers;
  const callers = [
    { actor, trust },
    { trust: levels.at(-1) },
    ...actors.slice(0, 3).map(({ name }) => ({ actor: name })),
  ];
  return [...new Map(callers.map((caller) => [JSON.stringify(caller), caller])).values()];
}

function isCalledBy(caller: CalledBy): Expression {
  return and(
    ...(["actor", "trust"] as const).map((name) => {
      const value = caller[name];
      return value === undefined
        ? not(has(field(REQUEST, name)))
        : equals(field(REQUEST, name, "string"), literal(value));
    }),
  );
}

export async function findRequest({ solver }: Comparison, goal: Expression): Promise<Request | undefined> {
  const answer = await solver.find(goal, "brief");
  return answer.status === "found" ? withoutClock(answer.request, goal) : undefined;
}

/** A call that the caller may make in a new session, of the first action that has one. */
export async function findStep(
  comparison: Comparison,
  pairs: readonly Pair[],
  caller: CalledBy,
  condition: (pair: Pair) => Expression = () => TRUE,
): Promise<WrittenStep | undefined> {
  for (const pair of pairs.slice(0, MAX_TRIED)) {
    const request = await findRequest(
      comparison,
      and(comparison.isAllowed(pair), isCalledBy(caller), IS_NEW_SESSION, condition(pair)),
    );
    if (request) return stepOf(request);
  }
  return undefined;
}

export function pairsWhere({ pairs }: Comparison, test: (action: Action) => boolean): Pair[] {
  return pairs.filter(({ actions }) => actions.every(test));
}

/** A read that taints the session, of one of these channels if there is one. */
export function findTaintingStep(
  comparison: Comparison,
  caller: CalledBy,
  channels: readonly string[] = [],
): Promise<WrittenStep | undefined> {
  const readers = pairsWhere(comparison, ({ output }) => output.trust === "untrusted");
  const rank = ({ actions: [{ output, class: kind }] }: Pair): number =>
    (channels.includes(output.channel) ? 0 : 4) + (output.data.length > 0 ? 2 : 0) + (kind === "read_only" ? 0 : 1);
  return findStep(
    comparison,
    readers.toSorted((a, b) => rank(a) - rank(b)),
    caller,
  );
}
