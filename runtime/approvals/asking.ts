import type { Dict } from "../../ir/data.js";
import { type Decision, grantKey } from "../../ir/decision.js";
import type { ToolCall } from "../call.js";
import type { Assessment, Ledger, Ruling } from "../ledger/ledger.js";
import { digestOf } from "../session/fingerprint.js";
import type { Place } from "../session/registry.js";
import type { Transaction } from "../stores/store.js";
import { APPROVALS, type Approval, newApprovalId, openApproval, readApproval, removeApproval } from "./record.js";

export interface Asking {
  readonly ledger: Ledger;
  readonly place: Place;
  readonly call: ToolCall;
  readonly fingerprint: string;
  readonly context: Dict | undefined;
  readonly hostAsks: boolean;
  readonly now: number;
  readonly approvalSeconds: number;
  /** The decision with what the session can add to its message. */
  readonly explain: (decision: Decision) => Decision;
}

export interface Resolution extends Ruling {
  readonly letThrough: boolean;
  /** The `grantKey`s that people have given. */
  readonly granted?: readonly string[];
  /** The approval that the call waits for. */
  readonly pending?: string;
  /** The approvals that it used up. */
  readonly used?: readonly string[];
}

function newApproval(asking: Asking, decision: Decision, binding: string): Approval {
  const { place, call, now } = asking;
  const { user, callers } = place.identity;
  return {
    id: newApprovalId(binding),
    status: "pending",
    session: place.id,
    tool: call.tool,
    args: structuredClone(call.args ?? {}),
    context: structuredClone(asking.context),
    action: decision.action,
    reason: decision.reason,
    rule: decision.rule,
    message: decision.message,
    approvers: decision.approvers ?? [],
    approvedBy: [],
    callers: [user, ...callers.map(({ actor }) => actor)].filter((name) => name !== undefined),
    policy: asking.ledger.policy.hash,
    binding,
    opened: now,
    expires: now + asking.approvalSeconds,
  };
}

/** Decides a call again after each `ask` that has been granted, until it passes, is denied or must wait. */
export function resolveAsks(
  transaction: Transaction,
  asking: Asking,
  assessment: Assessment,
  first: Ruling,
): Resolution {
  const { ledger, place, explain } = asking;
  const approvals = transaction.space(APPROVALS);
  const granted: string[] = [];
  const used: string[] = [];
  const forHost: Ruling[] = [];
  let ruling = first;
  while (ruling.decision.verdict === "ask") {
    const decision = explain(ruling.decision);
    const key = grantKey(decision);
    const skipped = [...granted, ...forHost.map((asked) => grantKey(asked.decision))];
    if (skipped.includes(key)) throw new Error("The engine asks again for an approval that was granted.");
    const binding = digestOf([place.id, asking.fingerprint, asking.context, ledger.policy.hash, key]);
    let approval = readApproval(approvals, binding);
    if (approval && asking.now >= approval.expires) approval = undefined;

    if (approval?.status === "approved") {
      granted.push(key);
      used.push(approval.id);
    } else if (approval?.status === "rejected") {
      const { reason, action, rule } = decision;
      const message = `${decision.message} A person has rejected this call.`;
      return { ...ruling, decision: { verdict: "deny", reason, action, rule, message }, letThrough: false, granted };
    } else if (asking.hostAsks && !decision.approvers?.length) forHost.push({ ...ruling, decision });
    else {
      if (!approval) {
        approval = newApproval(asking, decision, binding);
        openApproval(approvals, transaction.space(place.space), approval);
      }
      return { ...ruling, decision, letThrough: false, granted, pending: approval.id };
    }
    ruling = ledger.decide(assessment, [...skipped, key]);
  }
  if (ruling.decision.verdict !== "allow") return { ...ruling, letThrough: false, granted };

  for (const id of used) removeApproval(approvals, id);
  const [asked] = forHost;
  if (!asked) return { ...ruling, letThrough: true, granted, used };
  // The user is asked once, so must be shown every reason.
  const message = [...new Set(forHost.map(({ decision }) => decision.message))].join(" ");
  return { ...asked, decision: { ...asked.decision, message }, letThrough: true, granted, used };
}
