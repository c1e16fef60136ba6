import { type Decision, ENGINE_ERROR, refusal } from "../../ir/decision.js";
import { type Resolution, resolveAsks } from "../approvals/asking.js";
import type { Decided } from "../audit/decision.js";
import type { Check, ToolCall } from "../call.js";
import { describeHint } from "../cost/hint.js";
import type { States } from "../ledger/counters.js";
import type { Admission, Assessment, Ledger, Occasion } from "../ledger/ledger.js";
import type { State } from "../state.js";
import type { Transaction } from "../stores/store.js";
import { type CallRecord, madeId, nextStep, readCall, rememberCall, updateCall } from "./calls.js";
import { type Place, readContext, readControl, SHARED } from "./registry.js";
import type { Ledgers } from "./services.js";
import { inShadow } from "./shadow.js";

/** One check of one call. */
export interface Attempt {
  readonly ledgers: Ledgers;
  readonly place: Place;
  readonly call: ToolCall;
  /** Where the call has none, one that is new. It gets its step added if the call takes one. */
  readonly id: string;
  /** With the id, the key under which the session remembers the call. */
  readonly keyPrefix: string;
  readonly fingerprint: string;
  readonly hostAsks: boolean;
  readonly now: number;
  readonly approvalSeconds: number;
}

const HALTED = {
  stopped: refusal("SESSION_STOPPED", "An operator has stopped this session, so every call is denied."),
  expired: refusal("SESSION_STOPPED", "This session has expired, so every call is denied."),
  ended: refusal("SESSION_STOPPED", "This session has ended, so every call is denied."),
};
const REUSED_ID = refusal("INVALID_REQUEST", "This call's id was used before, for a different call.");

type Draft = { -readonly [Key in keyof Check]: Check[Key] };

export function toCheck(id: string, { verdict, reason, action, rule, message, approvers }: Decision): Draft {
  return approvers
    ? { id, verdict, reason, action, rule, message, approvers }
    : { id, verdict, reason, action, rule, message };
}

function explained(ledger: Ledger, session: State, { call, hint }: Assessment, decision: Decision): Decision {
  let more = "";
  if (call && decision.reason === "UNVOUCHED_ARGUMENT") more = ledger.provenance.explain(session, call);
  else if (hint && decision.verdict === "replan") more = describeHint(hint);
  return more ? { ...decision, message: `${decision.message} ${more}` } : decision;
}

function resolve(transaction: Transaction, attempt: Attempt, assessment: Assessment): Resolution {
  const { live: ledger } = attempt.ledgers;
  const ruling = ledger.decide(assessment);
  const { decision, request } = ruling;
  if (decision.verdict === "allow") return { decision, request, letThrough: true };
  const session = transaction.space(attempt.place.space);
  const explain = (plain: Decision): Decision => explained(ledger, session, assessment, plain);
  if (decision.verdict !== "ask") return { decision: explain(decision), request, letThrough: false };
  return resolveAsks(transaction, { ...attempt, ledger, context: request.context, explain }, assessment, ruling);
}

/** The shadow policy's books follow what really happens, whatever it would have decided. */
function decideInShadow(
  ledger: Ledger,
  live: States,
  call: ToolCall,
  occasion: Occasion,
  granted: readonly string[] | undefined,
  charge: boolean,
): { readonly decision: Decision; readonly admission?: Admission } {
  const outcome = inShadow(live, (states) => {
    const assessment = ledger.assess(states, call, occasion);
    const { decision } = ledger.decide(assessment, granted);
    return {
      decision,
      admission: charge && assessment.call ? ledger.admit(states, assessment, occasion.now) : undefined,
    };
  });
  return outcome ?? { decision: ENGINE_ERROR };
}

/** Decides a call and, if it is let through, charges it. */
export function checkCall(transaction: Transaction, attempt: Attempt): Decided {
  const { place, call, keyPrefix, fingerprint, now } = attempt;
  const isMade = call.id == null;
  let { id } = attempt;
  const { live, shadow } = attempt.ledgers;
  const states: States = { session: transaction.space(place.space), shared: transaction.space(SHARED) };
  const { session } = states;

  const earlier = isMade ? undefined : readCall(session, keyPrefix + id);
  const state = readControl(states.shared).stopped ? "stopped" : place.stateAt(transaction, now);
  if (state !== "running") return { check: toCheck(id, HALTED[state]) };
  if (earlier && earlier.fingerprint !== fingerprint) return { check: toCheck(id, REUSED_ID) };
  const admitted = earlier?.admitted;
  // A call that has yet to run keeps its decision. Deciding again would hold its own charge against it.
  if (admitted && !admitted.recorded && admitted.policy === live.policy.hash) {
    if (admitted.decision.verdict === "allow" || attempt.hostAsks) {
      return { check: { ...toCheck(id, admitted.decision), repeated: true } };
    }
  }

  const context = call.context ? { ...readContext(session), ...call.context } : readContext(session);
  const { callers, began } = place.identity;
  const occasion: Occasion = { callers, context, now, began, step: nextStep(session) };
  if (isMade) id = madeId(id, occasion.step);
  const key = keyPrefix + id;
  const assessment = live.assess(states, call, occasion);
  const { decision, request, letThrough, granted, pending, used } = resolve(transaction, attempt, assessment);
  const charge = letThrough && !admitted;
  const shadowed = shadow && decideInShadow(shadow, states, call, occasion, granted, charge);

  if (charge) {
    const admission = live.admit(states, assessment, now);
    const record: CallRecord = {
      fingerprint,
      admitted: {
        policy: live.policy.hash,
        decision,
        live: admission,
        shadow: shadowed?.admission,
        context: call.context && structuredClone(call.context),
        recorded: false,
      },
    };
    if (earlier) updateCall(session, key, record);
    else rememberCall(session, key, record, occasion.step, isMade);
  } else if (!earlier && decision.verdict !== "replan") {
    // After a `replan` the id stays free for the cheaper call.
    rememberCall(session, key, { fingerprint }, occasion.step, isMade);
  }

  const check = toCheck(id, decision);
  const { cost } = assessment.reservation;
  if (pending) check.approval = pending;
  if (live.policy.economics && assessment.call && cost !== null) check.cost = cost;
  if (decision.verdict === "replan") check.hint = assessment.hint;
  if (admitted) check.repeated = true;
  if (shadowed) check.shadow = shadowed.decision;
  return { check, request, used };
}
