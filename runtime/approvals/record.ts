import { randomBytes } from "node:crypto";
import type { Dict } from "../../ir/data.js";
import type { Reason } from "../../ir/decision.js";
import type { Json, State } from "../state.js";

export const APPROVALS = "approvals";

/** A session's oldest approval lapses when it opens more than this many. */
export const MAX_OPEN_APPROVALS = 64;
const KEY_LENGTH = 12;

export interface Approver {
  readonly name: string;
  readonly roles: readonly string[];
}

/** What a Yes to a rule with `remember` is remembered by. */
export type Memo = {
  /** Of the rule and the values. */
  readonly digest: string;
  /** Whether the session was tainted when it asked. */
  readonly tainted: boolean;
  /** The values, as the rule writes them. */
  readonly subject: string;
};

/** One that waits for the user's Yes, with who has agreed besides. */
export type PendingMemo = { readonly memo: Memo; readonly approvedBy: readonly Approver[] };

export interface Approval {
  readonly id: string;
  readonly status: "pending" | "approved" | "rejected";
  readonly session: string;
  readonly tool: string;
  readonly args: Dict;
  readonly context?: Dict;
  readonly action: string | null;
  readonly reason: Reason;
  readonly rule: string | null;
  readonly message: string;
  /** The roles that must all agree, each through a different person. */
  readonly approvers: readonly string[];
  readonly approvedBy: readonly Approver[];
  /** The approver chose that its unvouched values pass for the rest of the session. */
  readonly remember?: boolean;
  readonly memo?: Memo;
  /** The session's user and actors, who may not approve. */
  readonly callers: readonly string[];
  readonly policy: string;
  /** A digest of the session, the call, its context, the policy and the guard that asked. */
  readonly binding: string;
  /** Seconds since 1970. */
  readonly opened: number;
  readonly expires: number;
}

/** An id begins as its binding does, so a record is found by either. */
function keyOf(idOrBinding: string): string {
  return idOrBinding.slice(0, KEY_LENGTH);
}

/** The rest is random, so that approving an id that was used never approves a later call. */
export function newApprovalId(binding: string): string {
  return keyOf(binding) + randomBytes(4).toString("hex");
}

export function readApproval(approvals: State, idOrBinding: string): Approval | undefined {
  const approval = approvals.get(keyOf(idOrBinding)) as Approval | undefined;
  return approval?.id === idOrBinding || approval?.binding === idOrBinding ? approval : undefined;
}

export function writeApproval(approvals: State, approval: Approval): void {
  approvals.set(keyOf(approval.id), approval as unknown as Json);
}

export function removeApproval(approvals: State, id: string): void {
  if (readApproval(approvals, id)) approvals.delete(keyOf(id));
}

/** The ids of the latest approvals that a session opened. */
export function openedBy(session: State): readonly string[] {
  return (session.get("approvals") as string[] | undefined) ?? [];
}

export function openApproval(approvals: State, session: State, approval: Approval): void {
  const ids = [...openedBy(session), approval.id];
  if (ids.length > MAX_OPEN_APPROVALS) removeApproval(approvals, ids.shift() as string);
  session.set("approvals", ids);
  writeApproval(approvals, approval);
}
