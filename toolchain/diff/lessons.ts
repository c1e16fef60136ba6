import { and, field, not, REQUEST } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import type { Request } from "../../ir/request.js";
import { substitute } from "../../ir/traverse.js";
import type { Shift } from "./answers.js";
import type { Comparison, Pair } from "./comparison.js";
import { both, DIRECTIONS, type Direction } from "./findings.js";

/** An edit to what a session learns or remembers. Two policies can differ in it and decide every request alike. */
export interface Lesson {
  readonly pair: Pair;
  readonly direction: Direction;
  readonly why: string;
  /** What to conclude if no episode shows it: that it stands all the same, that nothing is known, or that it is idle. */
  readonly otherwise: "stands" | "undecided" | "dropped";
  /** What the edit does to a session if it narrows. A rule may ask for just that, and then it widens too. */
  readonly shifts?: readonly Shift[];
  /** The calls that teach one policy only, where not all do. */
  readonly when?: Expression;
  /** The name of the record that was edited. */
  readonly record?: string;
  /** A value, or a record, that vouches under one policy only, or an output that only one takes for a refusal. */
  readonly sample?: {
    readonly output?: string;
    readonly value?: unknown;
    readonly record?: unknown;
    readonly context?: Readonly<Record<string, unknown>>;
  };
}

/** Without a pair, it is of the one that is being compared. */
export type Remark = Omit<Lesson, "pair"> & Partial<Pick<Lesson, "pair">>;

export function moved(isLooser: boolean, why: string, ...shifts: Shift[]): Remark {
  return { direction: isLooser ? "widened" : "narrowed", why, otherwise: "stands", shifts };
}

export function eitherWay(why: string): Remark[] {
  return DIRECTIONS.map((direction) => ({ direction, why, otherwise: "undecided" }));
}

export async function* ofEachPair(
  comparison: Comparison,
  remarksOn: (comparison: Comparison, pair: Pair) => AsyncIterable<Remark> | Iterable<Remark>,
): AsyncGenerator<Lesson> {
  for (const pair of comparison.pairs)
    for await (const remark of remarksOn(comparison, pair)) yield { pair, ...remark };
}

/** The request, if one was found, has the value as its `meta`, which may hold any JSON and which nothing else reads. */
interface ConditionChange {
  readonly isMore: boolean;
  readonly request: Request | undefined;
}

/** Whether the second of two conditions on one variable may hold of more values than the first, or of fewer. */
export async function conditionChanges(
  { subjects, solver }: Comparison,
  conditions: readonly [Expression, Expression],
): Promise<ConditionChange[]> {
  const [before, after] = both(subjects, (subject, side) => {
    const condition = subject.intern(conditions[side]);
    const { free } = solver.interner.entry(condition);
    return substitute(condition, (node) =>
      node.op === "variable" && free.includes(node.name) ? field(REQUEST, "meta", node.type) : undefined,
    );
  });
  if (solver.interner.intern(before) === solver.interner.intern(after)) return [];
  const changes: ConditionChange[] = [];
  for (const isMore of [true, false]) {
    const answer = await solver.find(isMore ? and(after, not(before)) : and(before, not(after)));
    if (answer.status !== "none") changes.push({ isMore, request: "request" in answer ? answer.request : undefined });
  }
  return changes;
}
