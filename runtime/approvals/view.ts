import type { Transaction } from "../stores/store.js";
import { readEntry } from "./journal.js";
import { type Approval, type PastApproval, readApproval } from "./record.js";
import { rolesNeeded } from "./roles.js";
import { unsealApproval } from "./sealed.js";

/** An approval as it stands at one moment. Once it is no longer `open`, it has no `args` and no `context`. */
export interface ApprovalView extends Omit<PastApproval, "status">, Partial<Pick<Approval, "args" | "context">> {
  /** `expired` is one that lapsed unanswered, with its time or with its session. */
  readonly status: Approval["status"] | "expired";
  /** It is neither used nor lapsed. */
  readonly open: boolean;
  /** The roles of which a person's Yes would bring it nearer to being approved. */
  readonly waitingFor: readonly string[];
  readonly secondsLeft: number;
}

export type OpenApproval = Approval & ApprovalView;

export function viewOfOpen(approval: Approval, now: number): OpenApproval {
  const { status, approvers, approvedBy, expires } = approval;
  const waitingFor = status === "pending" ? rolesNeeded(approvers, approvedBy) : [];
  return {
    ...structuredClone(unsealApproval(approval)),
    open: true,
    waitingFor,
    secondsLeft: Math.ceil(expires - now),
  };
}

function viewOfPast(past: PastApproval): ApprovalView {
  const status = past.status === "pending" ? "expired" : past.status;
  return { ...structuredClone(past), status, open: false, waitingFor: [], secondsLeft: 0 };
}

export function readView(transaction: Transaction, id: string, now: number): ApprovalView | undefined {
  const approval = readApproval(transaction, id);
  if (approval?.id === id && now < approval.expires) return viewOfOpen(approval, now);
  const past = readEntry<PastApproval>(transaction, id);
  return past && viewOfPast(past);
}

export const APPROVAL_STATUSES = ["open", "pending", "approved", "rejected", "answered", "expired", "all"] as const;

export interface ApprovalFilter {
  /** `open` by default. `answered` is approved or rejected. */
  readonly status?: (typeof APPROVAL_STATUSES)[number];
  readonly session?: string;
  /** The tool's name or the action's. */
  readonly tool?: string;
  readonly rule?: string;
  /** One of its `approvers`. */
  readonly role?: string;
  /** Opened at or after this, in seconds since 1970. */
  readonly since?: number;
  readonly where?: (approval: ApprovalView) => boolean;
}

function hasStatus({ status, open }: ApprovalView, wanted: ApprovalFilter["status"] = "open"): boolean {
  if (wanted === "answered") return status === "approved" || status === "rejected";
  return wanted === "open" ? open : wanted === "all" || wanted === status;
}

export function matches(approval: ApprovalView, filter: ApprovalFilter): boolean {
  const { status, session, tool, rule, role, since = 0, where } = filter;
  return (
    hasStatus(approval, status) &&
    (session === undefined || session === approval.session) &&
    (tool === undefined || tool === approval.tool || tool === approval.action) &&
    (rule === undefined || rule === approval.rule) &&
    (role === undefined || approval.approvers.includes(role)) &&
    approval.opened >= since &&
    (where?.(approval) ?? true)
  );
}
