import { givesVerdict, isStricter } from "../../analysis/guards.js";
import type { Solver } from "../../analysis/index.js";
import { ANSWERS, atMost } from "../../analysis/requests.js";
import { isFromSession, type Served } from "../../analysis/sessions.js";
import type { FactQuery } from "../../ir/action.js";
import { and, field, has, is, not, or } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import type { Guard } from "../../ir/policy.js";
import { requestPath, substitute } from "../../ir/traverse.js";
import type { Comparison } from "./comparison.js";
import { type Direction, inOrder } from "./findings.js";

// What the later policy would decide if a session gave other answers. False is a proof that nothing moves.

/** The questions that a tool asks about the counter or the record of this name. */
export function queriesOf({ subject, tool }: Served, of: "counter" | "record", name: string): FactQuery[] {
  const isOwn = (query: FactQuery): boolean => (query as Partial<Record<typeof of, string>>)[of] === name;
  return subject.actionsOf(tool).flatMap(({ facts }) => facts.filter(isOwn));
}

const otherName = (id: string): string => `${id} otherwise`;

/** The guards as they would be if they read other answers to these questions. */
function withOtherAnswers(guards: readonly Guard[], queries: readonly FactQuery[]): Guard[] {
  const renamed = (node: Expression): Expression | undefined =>
    node.op === "field" && queries.some(({ id }) => requestPath(node)?.join() === `sessionFacts,answers,${id}`)
      ? { ...node, name: otherName(node.name) }
      : undefined;
  return guards.map((guard) => ({ ...guard, when: substitute(guard.when, renamed) }));
}

async function mayLoosen(
  solver: Solver,
  given: Expression,
  strict: readonly Guard[],
  loose: readonly Guard[],
): Promise<boolean> {
  const lapses = strict.flatMap(({ when, decision: { verdict } }, index) => {
    const twin = (loose[index] as Guard).when;
    return twin === when ? [] : { verdict, when: and(when, not(twin)) };
  });
  const lostAsk = and(
    or(...lapses.flatMap(({ verdict, when }) => (verdict === "ask" ? when : []))),
    givesVerdict(strict, "ask"),
  );
  // The first goal leaves out the guards that do not read the answers, which may be far larger.
  for (const goal of [or(...lapses.map(({ when }) => when)), or(isStricter(strict, loose), lostAsk)])
    if ((await solver.find(and(given, goal))).status === "none") return false;
  return true;
}

/** `isOther` says how the other answer to a question stands to the real one. */
async function mayMove(
  { subjects: [, subject], solver }: Comparison,
  of: "counter" | "record",
  name: string,
  direction: Direction,
  isOther: (id: string) => Expression,
): Promise<boolean> {
  for (const tool of subject.policy.tools) {
    const queries = queriesOf({ subject, tool }, of, name);
    if (queries.length === 0) continue;
    if (queries.some(({ kind }) => kind !== of)) return true;
    const guards = subject.guardsOf(tool);
    const given = and(isFromSession([{ subject, tool }]), ...queries.map(({ id }) => isOther(id)));
    if (await mayLoosen(solver, given, ...inOrder(direction, [guards, withOtherAnswers(guards, queries)]))) return true;
  }
  return false;
}

export function mayMoveByRising(comparison: Comparison, counter: string, direction: Direction): Promise<boolean> {
  const figure = (name: string): Expression => field(ANSWERS, name, "number");
  return mayMove(comparison, "counter", counter, direction, (id) =>
    and(is(field(ANSWERS, otherName(id)), "number"), atMost(figure(id), figure(otherName(id)))),
  );
}

export function mayGainByAbsence(comparison: Comparison, record: string): Promise<boolean> {
  return mayMove(comparison, "record", record, "widened", (id) => not(has(field(ANSWERS, otherName(id)))));
}
