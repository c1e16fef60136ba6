import { type Decision, grantKey } from "../../ir/decision.js";
import type { Policy } from "../../ir/policy.js";
import {
  type Approval,
  newApprovalId,
  openApproval,
  type PendingMemo,
  readApproval,
  removeApproval,
  type WrittenRule,
} from "../approvals/record.js";
import { forgetOtherPolicies, isRemembered } from "../approvals/remembered.js";
import { waitsOnlyForUser } from "../approvals/roles.js";
import { sealApproval } from "../approvals/sealed.js";
import { noteForAgent } from "../call.js";
import type { DecidedCall, Ledger, PreparedCall } from "../ledger/ledger.js";
import { holdsHidden } from "./conceal.js";
import { digestOf } from "./fingerprint.js";
import { isRecording } from "./history-writer.js";
import { memoOf } from "./memo.js";
import type { CheckInput } from "./services.js";

function writtenRule({ tools }: Policy, asked: Decision): WrittenRule | undefined {
  const isSame = ({ verdict, action, reason, rule }: Decision): boolean =>
    verdict === "ask" && action === asked.action && reason === asked.reason && rule === asked.rule;
  const tool = tools.find(({ routes }) => routes.some(({ action }) => action === asked.action));
  const guard = tool?.guards.find(({ decision }) => isSame(decision));
  return guard && { ...guard.source, text: guard.written?.text };
}

function newApproval(input: CheckInput, { decision, request }: DecidedCall, binding: string): Approval {
  const { stored, call, now } = input;
  const { user, callers, labels } = stored.identity;
  return {
    id: newApprovalId(binding),
    status: "pending",
    session: stored.id,
    ...(labels && { labels }),
    call: input.id,
    tool: call.tool,
    args: structuredClone(call.args ?? {}),
    context: structuredClone(request.context),
    action: decision.action,
    reason: decision.reason,
    rule: decision.rule,
    message: decision.message,
    written: writtenRule(input.ledgers.live.policy, decision),
    approvers: decision.approvers ?? [],
    approvedBy: [],
    callers: [user, ...callers.map(({ actor }) => actor)].filter((name) => name !== undefined),
    policy: input.ledgers.live.policy.hash,
    binding,
    opened: now,
    expires: now + input.asking.approvalSeconds,
  };
}

function withNote(decided: DecidedCall, note: string | undefined): DecidedCall {
  if (!note) return decided;
  const message = `${decided.decision.message} ${noteForAgent(note)}`;
  return { ...decided, decision: { ...decided.decision, message }, note };
}

/** The asks that would come next if these were granted, as far as the user alone can answer them. */
function laterAsks(ledger: Ledger, prepared: PreparedCall, granted: readonly string[]): Decision[] {
  const { decision } = ledger.decide(prepared, granted);
  const isNext = decision.verdict === "ask" && !decision.approvers?.length && !granted.includes(grantKey(decision));
  return isNext ? [decision, ...laterAsks(ledger, prepared, [...granted, grantKey(decision)])] : [];
}

const joinedMessage = (decisions: readonly Decision[]): string =>
  [...new Set(decisions.map(({ message }) => message))].join(" ");

/**
 * Decides a call again after each `ask` that has been granted, until it passes, is denied or must wait.
 * `explain` adds to a decision's message what the session knows.
 */
export function resolveAsks(
  input: CheckInput,
  prepared: PreparedCall,
  first: DecidedCall,
  explain: (decision: Decision) => Decision,
): DecidedCall {
  const { transaction, stored, asking } = input;
  const ledger = input.ledgers.live;
  const granted = [...(input.granted ?? [])];
  const used: string[] = [];
  const covered: string[] = [];
  const forHost: DecidedCall[] = [];
  const remembered: string[] = [];
  const ifApproved: PendingMemo[] = [];
  const session = transaction.space(stored.space);
  const { hash } = ledger.policy;
  forgetOtherPolicies(session, hash);
  let decided = first;
  while (decided.decision.verdict === "ask") {
    const decision = explain(decided.decision);
    const key = grantKey(decision);
    const skipped = [...granted, ...forHost.map((asked) => grantKey(asked.decision))];
    if (skipped.includes(key)) throw new Error("The engine asks again for an approval that was granted.");
    const binding = digestOf([stored.id, input.fingerprint, first.request.context, hash, key]);
    let approval = readApproval(transaction, binding);
    if (approval && input.now >= approval.expires) approval = undefined;
    const memo = memoOf(prepared, decision);

    if (approval?.status === "approved") {
      granted.push(key);
      used.push(approval.id);
      covered.push(...(approval.covers ?? []));
    } else if (approval?.status === "rejected") {
      const { reason, action, rule } = decision;
      const message = `${decision.message} A person has rejected this call.`;
      const denial: Decision = { verdict: "deny", reason, action, rule, message };
      return withNote({ ...decided, decision: denial, letThrough: false, granted }, approval.note);
    } else if (covered.includes(key)) {
      granted.push(key);
    } else if (memo && isRemembered(transaction, session, hash, memo)) {
      granted.push(key);
      remembered.push(decision.rule as string);
    } else if (asking.hostAsks && waitsOnlyForUser(decision.approvers ?? [], approval?.approvedBy)) {
      forHost.push({ ...decided, decision });
      if (memo) ifApproved.push({ memo, approvedBy: approval?.approvedBy ?? [] });
      // The others' agreement is for one call, and the user is not to answer twice.
      if (approval) used.push(approval.id);
    } else {
      if (!approval) {
        const asksOnce = asking.asksOnce && !decision.approvers?.length;
        const later = asksOnce ? laterAsks(ledger, prepared, [...skipped, key]) : [];
        const message = joinedMessage([decision, ...later.map(explain)]);
        approval = { ...newApproval(input, { ...decided, decision }, binding), message, ...(memo && { memo }) };
        if (later.length > 0) approval = { ...approval, covers: later.map(grantKey) };
        if (isRecording(input.ledgers) && holdsHidden(ledger, session, decided.request, input.call.alternatives))
          approval = sealApproval(approval);
        openApproval(transaction, session, approval);
      }
      const shown = approval.covers ? { ...decision, message: approval.message } : decision;
      return { ...decided, decision: shown, letThrough: false, granted, approval: approval.id };
    }
    decided = ledger.decide(prepared, [...skipped, key]);
  }
  if (decided.decision.verdict !== "allow") return { ...decided, letThrough: false, granted };

  const note = used.flatMap((id) => readApproval(transaction, id)?.note ?? []).join("\n");
  for (const id of used) {
    const approval = readApproval(transaction, id);
    if (approval?.reason === "UNVOUCHED_ARGUMENT" && prepared.call)
      ledger.provenance.noteApproval(session, prepared.call, approval.remember === true);
    removeApproval(transaction, id, input.now);
  }
  const [asked] = forHost;
  if (!asked) return withNote({ ...decided, letThrough: true, granted, used, remembered }, note);
  // The user is asked once, so must be shown every reason.
  const message = joinedMessage(forHost.map(({ decision }) => decision));
  const decision = { ...asked.decision, message };
  return withNote({ ...asked, decision, letThrough: true, granted, used, remembered, ifApproved }, note);
}
