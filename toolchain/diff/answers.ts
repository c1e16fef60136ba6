import { givesVerdict, isAsk, isStricter } from "../../analysis/guards.js";
import { ANSWERS } from "../../analysis/requests.js";
import { isFromSession } from "../../analysis/sessions.js";
import type { Counter, FactQuery } from "../../ir/action.js";
import { and, field, has, not, or } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import type { Guard, Policy } from "../../ir/policy.js";
import { requestPath, substitute } from "../../ir/traverse.js";
import type { Comparison } from "./comparison.js";
import { type Direction, inOrder } from "./findings.js";

// What the later policy would decide if a session knew more, or less.

/** Lists of the request, or the answers to some questions, and what becomes of them. */
export interface Shift {
  readonly way: "grows" | "shrinks" | "vanishes" | "changes";
  readonly list?: "taint" | "data";
  asks?(query: FactQuery): boolean;
}

export const MORE_DATA: Shift = { way: "grows", list: "data" };
export const MORE_TAINT: Shift = {
  way: "grows",
  list: "taint",
  asks: ({ kind }) => kind === "copied" || kind === "derivation",
};
export const LESS_VOUCHED: Shift = { way: "shrinks", asks: ({ kind }) => kind === "vouched" || kind === "arguments" };

export function movedFigure({ id, measure }: Counter, rises: boolean): Shift {
  const way = measure === "last" ? "changes" : rises ? "grows" : "shrinks";
  return { way, asks: (query) => "counter" in query && query.counter === id };
}

export function lostRecord(name: string): Shift {
  return { way: "vanishes", asks: (query) => "record" in query && query.record === name };
}

/** No policy reads these. The first may hold anything, and the second is taken to be absent. */
const [ANYTHING, NOTHING] = [field(ANSWERS, "#anything"), field(ANSWERS, "#nothing")];

/** A condition after the shift. For one that shrinks, it is the condition before. */
function shifted(condition: Expression, { way, list }: Shift, queries: readonly FactQuery[]): Expression {
  const change = (node: Expression): Expression | undefined => {
    const part = node.op === "reaches" ? node.operands[0] : node;
    const path = requestPath(part) ?? [];
    const query = queries.find(({ id }) => path[1] === "answers" && path[0] === "sessionFacts" && path[2] === id);
    if (part.op !== "field" || !(query || (list && path[0] === list))) return undefined;
    // An entry of such a list has a key, and changes in its place.
    const isKeyed = query?.kind === "counterEach" || query?.kind === "recordEach";
    const other = field(way === "vanishes" && !isKeyed ? NOTHING : ANYTHING, path.join(), part.type);
    if (node.op === "reaches") return or(node, { ...node, operands: [other, node.operands[1]] });
    if (isKeyed || way === "vanishes" || way === "changes") return other;
    if (part.type === "bool") return or(part, other);
    if (part.type === "number") return { op: "max", operands: [part, other] };
    return typeof part.type === "object" ? { op: "concat", operands: [part, other] } : other;
  };
  return substitute(condition, change);
}

/** What a session works out about a call beside its verdict: what it counts, and which budget it has. */
function sideConditions({ economics, actions }: Policy): Expression[] {
  const ofUpdates = actions
    .flatMap(({ updates }) => updates)
    .flatMap(({ when, keys, value }) => [when, value, keys?.value, ...(keys?.bindings ?? []).map(({ list }) => list)]);
  return [...ofUpdates, ...(economics?.limits ?? []).map(({ when }) => when)].flatMap((each) => each ?? []);
}

/** All that reads a request. Definitions stand by themselves. */
export function conditionsOf(policy: Policy): Expression[] {
  const guards = policy.tools.flatMap(({ guards }) => guards.map(({ when }) => when));
  return [...policy.definitions.map(({ value }) => value), ...guards, ...sideConditions(policy)];
}

/** False is a proof that the shift moves no decision in this direction. */
export async function mayMove(comparison: Comparison, shift: Shift, direction: Direction): Promise<boolean> {
  const [{ solver }, [, subject]] = [comparison, comparison.subjects];
  const queries = subject.policy.actions.flatMap(({ facts }) => facts.filter((query) => shift.asks?.(query)));
  const sides = sideConditions(subject.policy).map(subject.intern);
  if (sides.some((condition) => shifted(condition, shift, queries) !== condition)) return true;
  for (const tool of subject.policy.tools) {
    const real = subject.guardsOf(tool);
    const other = real.map((guard) =>
      guard.gate === "facts" ? guard : { ...guard, when: shifted(guard.when, shift, queries) },
    );
    const [strict, loose] = inOrder(direction, shift.way === "shrinks" ? [other, real] : [real, other]);
    const lapses = (isChosen: (guard: Guard) => boolean): Expression =>
      or(
        ...strict.flatMap((guard, index) => {
          const twin = (loose[index] as Guard).when;
          return twin !== guard.when && isChosen(guard) ? and(guard.when, not(twin)) : [];
        }),
      );
    const lostAsk = and(lapses(isAsk), givesVerdict(strict, "ask"));
    const lostStop = lapses((guard) => subject.stopsSession(guard));
    const given = and(isFromSession([{ subject, tool }]), not(has(NOTHING)));
    const isPossible = async (goal: Expression): Promise<boolean> =>
      (await solver.find(and(given, goal))).status !== "none";
    // The first goal leaves out the guards that the shift does not touch, which may be far larger.
    if ((await isPossible(lapses(() => true))) && (await isPossible(or(isStricter(strict, loose), lostAsk, lostStop))))
      return true;
  }
  return false;
}
