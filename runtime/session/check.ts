import type { Dict } from "../../ir/data.js";
import { type Decision, ENGINE_ERROR, refusal } from "../../ir/decision.js";
import { USER_ROLE } from "../approvals/roles.js";
import type { Check, Observation } from "../call.js";
import { describeHint } from "../cost/hint.js";
import type { States } from "../ledger/counters.js";
import type { Charge, DecidedCall, Ledger, PreparedCall } from "../ledger/ledger.js";
import { AWAITED } from "../records/records.js";
import { readContext } from "../registry.js";
import type { State } from "../state.js";
import { resolveAsks } from "./asking.js";
import { type CallRecord, madeId, nextStep, readCall, rememberCall, updateCall } from "./calls.js";
import { noteUse } from "./idle.js";
import { sharedState } from "./lapsed.js";
import { noteProfile } from "./profile.js";
import { blocked, restrictionsOn } from "./restrictions.js";
import { bestThatFits, modelUse } from "./route.js";
import type { CheckInput } from "./services.js";
import { inShadow } from "./shadow.js";

const HALTED = {
  stopped: refusal("SESSION_STOPPED", "This session has been stopped, so every call is denied."),
  expired: refusal("SESSION_STOPPED", "This session has expired, so every call is denied."),
  ended: refusal("SESSION_STOPPED", "This session has ended, so every call is denied."),
};
const REUSED_ID = refusal("INVALID_REQUEST", "This call's id was used before, for a different call.");

type EditableCheck = { -readonly [Key in keyof Check]: Check[Key] };

export function toCheck(id: string, { verdict, reason, action, rule, message, approvers }: Decision): EditableCheck {
  return approvers
    ? { id, verdict, reason, action, rule, message, approvers }
    : { id, verdict, reason, action, rule, message };
}

function explained(ledger: Ledger, session: State, { call, hint }: PreparedCall, decision: Decision): Decision {
  let more = "";
  if (hint) more = describeHint(hint);
  else if (call && decision.reason === "VALUE_MISSING" && ledger.records.isAwaited(session, call.action, call.scope))
    more = AWAITED;
  else if (call) more = ledger.provenance.explain(session, call, decision.reason);
  return more ? { ...decision, message: `${decision.message} ${more}` } : decision;
}

function decideLive(input: CheckInput, prepared: PreparedCall, id: string): DecidedCall {
  const ledger = input.ledgers.live;
  const decided = ledger.decide(prepared, input.granted);
  if (decided.letThrough) return decided;
  // The verdict is given. Weights only say which model to try next.
  const { weights } = input.ledgers;
  const best = weights && bestThatFits(input, input.call, weights, prepared, decided.decision);
  const hint = best ?? (decided.decision.verdict === "replan" ? prepared.hint : undefined);
  const session = input.transaction.space(input.stored.space);
  const explain = (plain: Decision): Decision => explained(ledger, session, { ...prepared, hint }, plain);
  if (decided.decision.verdict !== "ask") return { ...decided, decision: explain(decided.decision), hint };
  return resolveAsks({ ...input, id }, prepared, decided, explain);
}

/** Most are flat, and `structuredClone` would take as long as the rest of the check. */
function copyOf(context: Dict): Dict {
  return Object.values(context).some((value) => typeof value === "object") ? structuredClone(context) : { ...context };
}

function waitsForUser({ approval, decision: { approvers = [] } }: DecidedCall): boolean {
  return approval !== undefined && (approvers.length === 0 || approvers.includes(USER_ROLE));
}

/** Decides a call and, if it is let through, charges it. A host that runs a step again learns what became of its id. */
export function checkCall(input: CheckInput): Observation {
  const { transaction, stored, call, id, fingerprint } = input;
  const before = call.id == null ? undefined : readCall(transaction.space(stored.space), stored.callPrefix + id);
  const observed = decideAndCharge(input, before);
  if (!before) return observed;
  const differs = before.fingerprint !== fingerprint;
  const earlier = { asked: before.asked === true, ran: before.admitted?.recorded === true, differs };
  return Object.values(earlier).includes(true) ? { ...observed, check: { ...observed.check, earlier } } : observed;
}

function decideAndCharge(input: CheckInput, earlier: CallRecord | undefined): Observation {
  const { transaction, stored, call, fingerprint, now, program } = input;
  const isMade = call.id == null;
  let { id } = input;
  const { live, shadow } = input.ledgers;
  const states: States = { session: transaction.space(stored.space), shared: sharedState(transaction, input.ledgers) };
  const { session } = states;

  noteUse(session, now);
  const state = stored.stateForCalls(transaction, now);
  if (state !== "running") return { session: stored.id, check: toCheck(id, HALTED[state]) };
  if (earlier && earlier.fingerprint !== fingerprint) return { session: stored.id, check: toCheck(id, REUSED_ID) };
  const admitted = earlier?.admitted;
  const restrictions = restrictionsOn(states, stored, now);
  const { pins } = restrictions;
  // A call that has yet to run keeps its decision. Deciding again would hold its own charge against it.
  if (admitted && (!admitted.recorded || admitted.live.attempt) && admitted.policy === live.policy.hash) {
    const isNarrowed = String(admitted.pins ?? "") !== String(pins) && pins.length > 0;
    if ((admitted.decision.verdict === "allow" || input.asking.hostAsks) && !isNarrowed) {
      const kept = blocked(restrictions, live.action(admitted.decision.action)) ?? admitted.decision;
      return { session: stored.id, check: { ...toCheck(id, kept), repeated: true } };
    }
  }

  const { callers, began } = stored.identity;
  const step = nextStep(session);
  const calling = { callers, context: readContext(session, call.context), now, began, step, pins, program };
  if (isMade) id = madeId(id, step);
  const prepared = live.prepare(states, call, calling);
  const block = blocked(restrictions, prepared.call?.action);
  const decided = decideLive(input, block ? { ...prepared, refusal: block } : prepared, id);
  const profile = live.profileOf(prepared);
  const switched = profile === undefined ? undefined : noteProfile(session, stored, profile);
  const stoppedBy = live.stoppingRule(prepared);
  if (stoppedBy !== undefined) stored.setSwitch(transaction, "stopped");
  const { decision, request, letThrough, granted, approval, used, remembered, ifApproved } = decided;

  // The shadow policy's books follow what really happens, whatever it would have decided.
  const shadowed =
    shadow &&
    inShadow(states, (own): { decision: Decision; charge?: Charge } => {
      const its = shadow.prepare(own, call, calling);
      const { decision } = shadow.decide(its, granted);
      const isCharged = letThrough && its.call && (!admitted || admitted.shadow);
      return { decision, charge: isCharged ? shadow.charge(own, its, now, admitted?.shadow) : undefined };
    });

  const asked = earlier?.asked || (!isMade && !admitted && waitsForUser(decided)) || undefined;
  const charged: CallRecord["admitted"] = letThrough
    ? {
        policy: live.policy.hash,
        decision,
        live: live.charge(states, prepared, now, admitted?.live),
        shadow: shadowed?.charge,
        context: call.context && copyOf(call.context),
        ifApproved,
        pins: pins.length > 0 ? pins : undefined,
        use: admitted?.use ?? modelUse(call, prepared, live),
        recorded: admitted?.recorded ?? false,
      }
    : admitted;
  const record: CallRecord = { fingerprint, asked, admitted: charged };
  if (earlier) updateCall(session, stored.callPrefix + id, record);
  // After a `replan` the id stays free for the cheaper call.
  else if (decision.verdict !== "replan") rememberCall(session, stored.callPrefix + id, record, step, isMade);

  const check = toCheck(id, decision);
  const { cost } = prepared.reservation;
  if (profile !== undefined) check.profile = profile;
  if (approval) check.approval = approval;
  if (decided.note) check.note = decided.note;
  if (live.policy.economics && prepared.call && cost !== null) check.cost = cost;
  if (decided.hint) check.hint = decided.hint;
  if (admitted) check.repeated = true;
  if (shadow) check.shadow = shadowed?.decision ?? ENGINE_ERROR;
  return { session: stored.id, check, request, used, remembered, switched, stoppedBy };
}
