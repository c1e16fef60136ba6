import { randomBytes } from "node:crypto";
import type { Dict } from "../../ir/data.js";
import type { Decision } from "../../ir/decision.js";
import type { Json, State } from "../state.js";
import type { Transaction } from "../stores/store.js";
import { writeEntry } from "./journal.js";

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

/** Where the manifest says to ask. A built-in gate may have no place, and an IR of 0.1.0 has no text. */
export interface WrittenRule {
  readonly file?: string;
  readonly line?: number;
  /** Its condition. */
  readonly text?: string;
}

export interface Approval extends Pick<Decision, "action" | "reason" | "rule" | "message"> {
  readonly id: string;
  readonly status: "pending" | "approved" | "rejected";
  readonly session: string;
  /** The session's. */
  readonly labels?: Readonly<Record<string, string>>;
  /** The id of the call that first asked. */
  readonly call?: string;
  readonly tool: string;
  readonly args: Dict;
  readonly context?: Dict;
  /** Only as it is stored: `args` and `context`, where they hold a redacted or concealed value. */
  readonly sealed?: readonly string[];
  readonly written?: WrittenRule;
  /** The roles that must all agree, each through a different person. */
  readonly approvers: readonly string[];
  readonly approvedBy: readonly Approver[];
  readonly rejectedBy?: Approver;
  /** What those who answered have written for the agent, a line each. */
  readonly note?: string;
  /** The approver chose that its unvouched values pass for the rest of the session. */
  readonly remember?: boolean;
  readonly memo?: Memo;
  /** The `grantKey`s of the later asks that its message names too. */
  readonly covers?: readonly string[];
  /** The session's user and actors, who may not approve. */
  readonly callers: readonly string[];
  readonly policy: string;
  /** A digest of the session, the call, its context, the policy and the guard that asked. */
  readonly binding: string;
  /** Seconds since 1970. */
  readonly opened: number;
  readonly expires: number;
  /** When the latest answer came. */
  readonly answered?: number;
}

/** What is kept of an approval after it is used or has lapsed. */
export interface PastApproval extends Omit<Approval, "args" | "context" | "sealed"> {
  /** When it let its call through. */
  readonly used?: number;
}

/** An id begins as its binding does, so a record is found by either. */
function keyOf(idOrBinding: string): string {
  return idOrBinding.slice(0, KEY_LENGTH);
}

/** The rest is random, so that approving an id that was used never approves a later call. */
export function newApprovalId(binding: string): string {
  return keyOf(binding) + randomBytes(4).toString("hex");
}

export function readApproval(transaction: Transaction, idOrBinding: string): Approval | undefined {
  const approval = transaction.space(APPROVALS).get(keyOf(idOrBinding)) as Approval | undefined;
  return approval?.id === idOrBinding || approval?.binding === idOrBinding ? approval : undefined;
}

function withoutValues({ args, context, sealed, ...rest }: Approval, used?: number): PastApproval {
  return used === undefined ? rest : { ...rest, used };
}

export function writeApproval(transaction: Transaction, approval: Approval): void {
  transaction.space(APPROVALS).set(keyOf(approval.id), approval as unknown as Json);
  writeEntry(transaction, withoutValues(approval));
}

/** With `used`, the time at which it let its call through. Without, it has lapsed. */
export function removeApproval(transaction: Transaction, id: string, used?: number): void {
  const approval = readApproval(transaction, id);
  if (!approval) return;
  transaction.space(APPROVALS).delete(keyOf(id));
  writeEntry(transaction, withoutValues(approval, used));
}

/** The ids of the latest approvals that a session opened. */
export function openedBy(session: State): readonly string[] {
  return (session.get("approvals") as string[] | undefined) ?? [];
}

export function openApproval(transaction: Transaction, session: State, approval: Approval): void {
  const ids = [...openedBy(session), approval.id];
  if (ids.length > MAX_OPEN_APPROVALS) removeApproval(transaction, ids.shift() as string);
  session.set("approvals", ids);
  writeApproval(transaction, approval);
}
