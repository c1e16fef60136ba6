import type { Dict } from "../../ir/data.js";
import { type Decision, ENGINE_ERROR, refusal } from "../../ir/decision.js";
import type { Check, Observation, ToolCall } from "../call.js";
import { describeHint } from "../cost/hint.js";
import type { States } from "../ledger/counters.js";
import type { CallOrigin, Charge, DecidedCall, Ledger, PreparedCall } from "../ledger/ledger.js";
import { AWAITED } from "../records/records.js";
import { readContext, readControl } from "../registry.js";
import type { State } from "../state.js";
import type { Transaction } from "../stores/store.js";
import { resolveAsks } from "./asking.js";
import { type CallRecord, madeId, nextStep, readCall, rememberCall, updateCall } from "./calls.js";
import { withEarlier } from "./earlier.js";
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

function decideLive(transaction: Transaction, input: CheckInput, prepared: PreparedCall, id: string): DecidedCall {
  const ledger = input.ledgers.live;
  const decided = ledger.decide(prepared, input.granted);
  if (decided.letThrough) return decided;
  // The verdict is given. Weights only say which model to try next.
  const { weights } = input.ledgers;
  const best = weights && bestThatFits(transaction, input, weights, prepared, decided.decision);
  const hint = best ?? (decided.decision.verdict === "replan" ? prepared.hint : undefined);
  const session = transaction.space(input.stored.space);
  const explain = (plain: Decision): Decision => explained(ledger, session, { ...prepared, hint }, plain);
  if (decided.decision.verdict !== "ask") return { ...decided, decision: explain(decided.decision), hint };
  return resolveAsks(transaction, { ...input, id }, prepared, decided, explain);
}

/** The shadow policy's books follow what really happens, whatever it would have decided. */
function decideInShadow(
  ledger: Ledger,
  live: States,
  call: ToolCall,
  origin: CallOrigin,
  granted: readonly string[] | undefined,
  letThrough: boolean,
  admitted: CallRecord["admitted"],
): { readonly decision: Decision; readonly charge?: Charge } {
  const outcome = inShadow(live, (states) => {
    const prepared = ledger.prepare(states, call, origin);
    const { decision } = ledger.decide(prepared, granted);
    if (!letThrough || !prepared.call) return { decision };
    if (!admitted) return { decision, charge: ledger.charge(states, prepared, origin.now) };
    return { decision, charge: admitted.shadow && ledger.chargeAgain(states, prepared, admitted.shadow, origin.now) };
  });
  return outcome ?? { decision: ENGINE_ERROR };
}

/** Most are flat, and `structuredClone` would take as long as the rest of the check. */
function copyOf(context: Dict): Dict {
  return Object.values(context).some((value) => typeof value === "object") ? structuredClone(context) : { ...context };
}

/** Decides a call and, if it is let through, charges it. */
export function checkCall(transaction: Transaction, input: CheckInput): Observation {
  return withEarlier(transaction, input, () => decideAndCharge(transaction, input));
}

function decideAndCharge(transaction: Transaction, input: CheckInput): Observation {
  const { stored, call, fingerprint, now } = input;
  const isMade = call.id == null;
  let { id } = input;
  const { live, shadow } = input.ledgers;
  const states: States = { session: transaction.space(stored.space), shared: sharedState(transaction, input.ledgers) };
  const { session } = states;

  const earlier = isMade ? undefined : readCall(session, stored.callPrefix + id);
  noteUse(session, now);
  const state = readControl(states.shared).stopped ? "stopped" : stored.stateAt(transaction, now);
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

  const context = call.context ? { ...readContext(session), ...call.context } : readContext(session);
  const { callers, began } = stored.identity;
  const origin: CallOrigin = { callers, context, now, began, step: nextStep(session), pins, program: input.program };
  if (isMade) id = madeId(id, origin.step);
  const key = stored.callPrefix + id;
  const prepared = live.prepare(states, call, origin);
  const block = blocked(restrictions, prepared.call?.action);
  const decided = decideLive(transaction, input, block ? { ...prepared, refusal: block } : prepared, id);
  const profile = live.profileOf(prepared);
  const switched = profile === undefined ? undefined : noteProfile(session, stored, profile);
  const stoppedBy = live.stoppingRule(prepared);
  if (stoppedBy !== undefined) stored.setSwitch(transaction, "stopped");
  const { decision, request, letThrough, granted, pending, used, remembered, ifApproved } = decided;
  const isCharged = letThrough && !admitted;
  const shadowed = shadow && decideInShadow(shadow, states, call, origin, granted, letThrough, admitted);

  if (isCharged) {
    const charge = live.charge(states, prepared, now);
    const record: CallRecord = {
      fingerprint,
      admitted: {
        policy: live.policy.hash,
        decision,
        live: charge,
        shadow: shadowed?.charge,
        context: call.context && copyOf(call.context),
        ifApproved,
        pins: pins.length > 0 ? pins : undefined,
        use: modelUse(call, prepared, live),
        recorded: false,
      },
    };
    if (earlier) updateCall(session, key, record);
    else rememberCall(session, key, record, origin.step, isMade);
  } else if (letThrough && admitted) {
    const charges = { live: live.chargeAgain(states, prepared, admitted.live, now), shadow: shadowed?.charge };
    updateCall(session, key, {
      fingerprint,
      admitted: { ...admitted, ...charges, policy: live.policy.hash, decision },
    });
  } else if (!earlier && decision.verdict !== "replan") {
    // After a `replan` the id stays free for the cheaper call.
    rememberCall(session, key, { fingerprint }, origin.step, isMade);
  }

  const check = toCheck(id, decision);
  const { cost } = prepared.reservation;
  if (profile !== undefined) check.profile = profile;
  if (pending) check.approval = pending;
  if (decided.note) check.note = decided.note;
  if (live.policy.economics && prepared.call && cost !== null) check.cost = cost;
  if (decided.hint) check.hint = decided.hint;
  if (admitted) check.repeated = true;
  if (shadowed) check.shadow = shadowed.decision;
  return { session: stored.id, check, request, used, remembered, switched, stoppedBy };
}
