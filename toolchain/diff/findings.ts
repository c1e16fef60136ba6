import type { Dict } from "../../ir/data.js";
import { type Decision, VERDICTS } from "../../ir/decision.js";
import type { Request } from "../../ir/request.js";

export type Direction = "widened" | "narrowed";
export const DIRECTIONS: readonly Direction[] = ["widened", "narrowed"];

/** A step, and an episode, as `ahc simulate` reads them. */
export type WrittenStep = {
  readonly tool: string;
  readonly args?: Dict;
  readonly context?: Dict;
  readonly output?: unknown;
  readonly usage?: Dict;
  readonly at?: number;
  readonly program?: string;
  readonly approved?: boolean;
};
export type CalledBy = Pick<Request, "actor" | "trust">;
export type WrittenEpisode = CalledBy & {
  readonly id?: string;
  readonly prompt?: string;
  readonly context?: Dict;
  readonly steps: readonly WrittenStep[];
};

/** A request, or an episode whose last step is the call in question, with what each policy decides on it. */
export interface Difference {
  readonly tool: string;
  readonly why: string;
  readonly request?: Request;
  readonly episode?: WrittenEpisode;
  readonly before: Decision;
  readonly after: Decision;
  /** The edit changes what a session learns, but no episode was found in which that changes a decision. */
  readonly structural?: true;
  /** The example differs only in a session that is pinned to this profile. Its decisions are those without a pin. */
  readonly pinned?: string;
}

export interface Undecided {
  readonly tool: string;
  readonly direction: Direction;
  readonly why: string;
}

export interface Differences {
  readonly widened: Difference[];
  readonly narrowed: Difference[];
  readonly undecided: Undecided[];
}

export interface Diff extends Differences {
  /** Proven: every call gets the same verdict, and needs the same approvals. */
  readonly same: boolean;
  /** The audit log keeps and redacts the same arguments. */
  readonly logsSame: boolean;
  /** The edits, in words. */
  readonly changes: readonly string[];
}

export function both<Item, Result>(
  [before, after]: readonly [Item, Item],
  map: (item: Item, side: 0 | 1) => Result,
): [Result, Result] {
  return [map(before, 0), map(after, 1)];
}

/** The side that would be the stricter first. */
export function inOrder<Item>(direction: Direction, [before, after]: readonly [Item, Item]): readonly [Item, Item] {
  return direction === "widened" ? [before, after] : [after, before];
}

/** Whether `after` differs from `before` in this direction, by its verdict or its approvers. */
export function hasMoved(direction: Direction, before: Decision, after: Decision): boolean {
  const [strict, loose] = inOrder(direction, [before, after]);
  if (strict.verdict !== loose.verdict) return VERDICTS.indexOf(strict.verdict) < VERDICTS.indexOf(loose.verdict);
  return strict.approvers?.some((role) => !loose.approvers?.includes(role)) === true;
}
