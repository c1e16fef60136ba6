import type { Action, Money } from "../../ir/action.js";
import type { Dict } from "../../ir/data.js";
import { type Decision, VERDICTS } from "../../ir/decision.js";
import type { Engine } from "../../ir/engine.js";
import { evaluate, holds, type Scope } from "../../ir/evaluate.js";
import type { Expression } from "../../ir/expression.js";
import { getOrInsert } from "../../ir/maps.js";
import { definitionsOf, IR_FORMAT, IR_VERSION, type Policy } from "../../ir/policy.js";
import type { Request, SessionFacts } from "../../ir/request.js";
import { type ActionFinder, actionFinder } from "../../ir/routing.js";
import type { PendingMemo } from "../approvals/record.js";
import { type ArrivedResult, type Check, type Hint, type Observation, respellingsOf, type ToolCall } from "../call.js";
import { decimalToAnswer } from "../decimal.js";
import { guardedEngine } from "../guarded-engine.js";
import { outcomeOf } from "../outcome.js";
import { type CallProvenance, type MatchedCall, Provenance } from "../provenance/index.js";
import { isFull, RECORDS_FULL } from "../records/entries.js";
import { isRecordQuery, type RecordClaim, Records } from "../records/records.js";
import type { State } from "../state.js";
import { hasTooManyCandidates, TOO_MANY_CANDIDATES } from "./candidates.js";
import { type CellChange, Counters, type Deferred, type Refund, type States } from "./counters.js";
import { type PinnedPolicy, pinnedPolicy } from "./pinned.js";
import { FREE, judgeCost, type Reservation, reservationFor, withReservation, withSettlement } from "./spending.js";
import { including, outsideChannel, readTally, type Tally, writeTally } from "./tally.js";

/** A policy and an engine that was loaded from it. */
export interface LoadedPolicy {
  readonly policy: Policy;
  readonly engine: Engine;
}

export type Caller = { readonly actor?: string; readonly trust?: string; readonly depth: number };

/** The session that makes a call, as it stands then. */
export interface CallingSession {
  /** The session's own caller, then each ancestor's. The call is judged, and counted, as every one of theirs. */
  readonly callers: readonly Caller[];
  readonly context: Dict | undefined;
  /** In seconds. */
  readonly now: number;
  readonly began: number;
  /** The accepted program that makes it. */
  readonly program?: string;
  readonly step: number;
  /** The profiles that an operator holds the session to, besides the one that the policy picks. */
  readonly pins?: readonly string[];
}

/** A call with its facts answered: one request for each caller. */
export interface PreparedCall {
  readonly requests: readonly Request[];
  /** Absent where no action serves the call. */
  readonly call?: MatchedCall;
  readonly changes: readonly CellChange[];
  readonly reservation: Reservation;
  readonly hint?: Hint;
  /** Present where the call is past a limit, so that the engine is not asked. */
  readonly refusal?: Decision;
  readonly pins?: readonly string[];
}

/** A decision, with the request that it answers and the approvals that bore on it. */
export interface DecidedCall
  extends Pick<Check, "hint" | "approval" | "note">,
    Pick<Observation, "used" | "remembered"> {
  readonly decision: Decision;
  readonly request: Request;
  /** The call may run, or the host will ask the user and then run it. */
  readonly letThrough: boolean;
  /** The `grantKey`s that people have given. */
  readonly granted?: readonly string[];
  /** What to remember if the host's user says Yes. */
  readonly ifApproved?: readonly PendingMemo[];
}

/** What is kept of a call that was let through, for when its result comes. */
export type Charge = {
  readonly ticket: CallProvenance;
  readonly deferred: readonly Deferred[];
  readonly reservation: Reservation | null;
  /** What hangs on the outcome of one run, until its result comes. It begins anew if the id is tried again. */
  readonly attempt?: { readonly claim?: RecordClaim; readonly refunds: readonly Refund[] };
  /** The tool refused the call, and what could be given back was. */
  readonly isRefunded?: boolean;
};

/** `cost` is the actual one, where the result states what was spent. */
export type SettledCharge = { readonly left: Charge; readonly isError: boolean; readonly cost?: Money };

/** Answers one policy's facts from a session's state, and writes down what calls do to that state. */
export class Ledger {
  readonly policy: Policy;
  readonly provenance: Provenance;
  readonly records: Records;
  readonly findAction: ActionFinder;
  readonly #engine: Engine;
  /** It has a counter that sessions share and whose cells lapse. */
  readonly sharesWindows: boolean;
  readonly #counters: Counters;
  readonly #actions: ReadonlyMap<string, Action>;
  readonly definitions: ReadonlyMap<string, Expression>;
  readonly #pinned = new Map<string, PinnedPolicy>();

  constructor({ policy, engine }: LoadedPolicy) {
    if (policy?.format !== IR_FORMAT || policy.version !== IR_VERSION || typeof engine?.decide !== "function") {
      throw new Error(
        `Sessions need { policy, engine }: a policy of format ${IR_VERSION} and an engine loaded from it.`,
      );
    }
    this.policy = policy;
    this.provenance = new Provenance(policy);
    this.#engine = guardedEngine(policy, engine);
    this.#counters = new Counters(policy.counters);
    this.sharesWindows = policy.counters.some(
      ({ scope, windowSeconds, period }) => scope === "shared" && (windowSeconds !== null || period !== undefined),
    );
    this.records = new Records(policy.records ?? []);
    this.#actions = new Map(policy.actions.map((action) => [action.name, action]));
    this.definitions = definitionsOf(policy);
    this.findAction = actionFinder(policy);
  }

  action(name: string | null): Action | undefined {
    return name === null ? undefined : this.#actions.get(name);
  }

  prepare(states: States, { tool, args, usage, alternatives }: ToolCall, calling: CallingSession): PreparedCall {
    const { context, now, step, program, pins } = calling;
    const tally = readTally(states.session);
    const { taint, data, inForce } = tally;
    const requests = calling.callers.map(({ actor, trust, depth }): Request => {
      const sessionFacts = program ? { now, depth, program, answers: {} } : { now, depth, answers: {} };
      return { tool, args, actor, trust, taint, data, context, sessionFacts };
    });
    const scopes = requests.map((request): Scope => ({ request, definitions: this.definitions }));
    const action = this.findAction(requests[0]);
    const bare: PreparedCall = { requests, changes: [], reservation: FREE };
    if (!action) return bare;
    const refused = (refusal: Decision): PreparedCall => ({ ...bare, refusal: { ...refusal, action: action.name } });
    if (action.facts.some(isRecordQuery) && isFull(states.session)) return refused(RECORDS_FULL);

    const call: MatchedCall = { action, scope: scopes[0] as Scope, tainted: taint.length > 0, step };
    const reservation = reservationFor(this.policy.economics, action, usage);
    const { exceeded, hint } = judgeCost(this.policy.economics, action, reservation, tally, scopes);
    let changes: CellChange[] = [];
    for (const scope of scopes) {
      const callersOwn = scope === call.scope ? call : { ...call, scope };
      // Not yet, since what a call adds to a counter may be read from a record.
      let own: CellChange[] | undefined;
      const answers = ((scope.request as Request).sessionFacts as SessionFacts).answers as Record<string, unknown>;
      for (const query of action.facts) {
        if (hasTooManyCandidates(query, scope)) return refused(TOO_MANY_CANDIDATES);
        switch (query.kind) {
          case "record":
          case "recordEach":
            answers[query.id] = this.records.answer({ state: states.session, inForce, now }, query, scope);
            break;
          case "counter":
          case "counterEach":
          case "seen":
            own ??= this.#counters.changesOf(states, action, scope);
            answers[query.id] = this.#counters.answer(states, query, scope, own, now);
            break;
          case "tokens":
            answers[query.id] = decimalToAnswer(tally.tokens + (reservation.tokens ?? Number.POSITIVE_INFINITY));
            break;
          case "duration":
            answers[query.id] = Math.max(0, now - calling.began);
            break;
          case "cost":
            answers[query.id] = { exceeded, replan: hint !== undefined };
            break;
          default:
            answers[query.id] = this.provenance.answer(states.session, query, callersOwn);
        }
      }
      own ??= this.#counters.changesOf(states, action, scope);
      changes = changes.length === 0 ? own : withOthers(changes, own);
    }
    const respelled = alternatives && requests.flatMap((request) => respellingsOf(request, alternatives));
    return { requests: respelled ? [...requests, ...respelled] : requests, call, changes, reservation, hint, pins };
  }

  #pinnedTo(profile: string): PinnedPolicy {
    return getOrInsert(this.#pinned, profile, () => pinnedPolicy(this.policy, profile));
  }

  /** Every way in which a call is judged: as each caller's, in each spelling, and under each pin. */
  scopesOf({ requests, pins = [] }: PreparedCall): Scope[] {
    const views = [this.definitions, ...pins.map((pin) => this.#pinnedTo(pin).definitions)];
    return views.flatMap((definitions) => requests.map((request) => ({ request, definitions })));
  }

  /** The one that `linking` picks for the session's own caller. */
  profileOf({ call }: PreparedCall): string | undefined {
    const picked = call?.action.profile && this.definitions.get(call.action.profile);
    return picked ? (evaluate(picked, call.scope) as string) : undefined;
  }

  /** The first rule with `stops_session` whose condition holds, for any caller, spelling or pin. */
  stoppingRule(prepared: PreparedCall): string | undefined {
    const stops = prepared.call?.action.stops;
    return stops?.find(({ when }) => this.scopesOf(prepared).some((scope) => holds(when, scope)))?.rule;
  }

  /** The strictest of the engine's decisions for the callers. */
  decide({ requests, refusal, pins }: PreparedCall, granted?: readonly string[]): DecidedCall {
    if (refusal) return { decision: refusal, request: requests[0] as Request, letThrough: false };
    let strictest: DecidedCall | undefined;
    for (const asked of requests) {
      const request = granted ? { ...asked, sessionFacts: { ...asked.sessionFacts, granted } } : asked;
      let decision = this.#engine.decide(request);
      if (pins) for (const pin of pins) decision = this.#pinnedTo(pin).narrow(decision, request);
      if (!strictest || VERDICTS.indexOf(decision.verdict) < VERDICTS.indexOf(strictest.decision.verdict)) {
        strictest = { decision, request, letThrough: decision.verdict === "allow", granted };
      }
    }
    return strictest as DecidedCall;
  }

  /**
   * Charges a call, and taints the session at once if its output will. Waiting for the result would leave a gap in
   * which the agent may have read it, and the result may never be reported.
   */
  charge(states: States, { call, changes, reservation }: PreparedCall, now: number, earlier?: Charge): Charge {
    if (!call) throw new Error("The engine allowed a call that the policy has no action for.");
    if (earlier?.attempt) return earlier;
    if (earlier) {
      // An id that is let through again may change its records again, and what was given back is charged anew.
      const owed = earlier.isRefunded ? changes.filter((change) => this.#counters.isRefundable(change)) : [];
      return this.#withAttempt(states, earlier, call, this.#counters.admit(states, owed, now).refunds, now);
    }
    const before = readTally(states.session);
    const tally = exposed(reservation === FREE ? before : withReservation(before, reservation), call.action);
    if (tally !== before) writeTally(states.session, tally);
    const ticket = this.provenance.noteCall(states.session, call);
    const { deferred, refunds } = this.#counters.admit(states, changes, now);
    const charge = { ticket, deferred, reservation: reservation === FREE ? null : reservation };
    return this.#withAttempt(states, charge, call, refunds, now);
  }

  #withAttempt(states: States, charge: Charge, call: MatchedCall, refunds: readonly Refund[], now: number): Charge {
    const tally = readTally(states.session);
    const inForce = this.records.inForceAt(call.step, tally.inForce);
    if (inForce !== tally.inForce) writeTally(states.session, { ...tally, inForce });
    const claim = this.records.claim(states.session, call.action, call.scope, call.step, now);
    return claim || refunds.length > 0 ? { ...charge, attempt: { claim, refunds }, isRefunded: false } : charge;
  }

  /** Takes a result into the counters, the records and the budgets. All but its attempt counts only the first time. */
  settle(states: States, charge: Charge, result: ArrivedResult, isFirst: boolean): SettledCharge {
    const { ticket, deferred, reservation, attempt } = charge;
    const { context, now, spent } = result;
    const scopeWith = (args?: Dict): Scope => ({
      request: { tool: ticket.tool, args, context, sessionFacts: { now } },
      definitions: this.definitions,
    });
    const outcome = outcomeOf(result, this.action(ticket.action)?.output, scopeWith());
    const isError = outcome !== "succeeded";
    if (isFirst && !isError) this.#counters.succeed(states, deferred, now);
    const settled =
      isFirst && spent
        ? withSettlement(this.policy.economics, readTally(states.session), reservation ?? FREE, spent)
        : undefined;
    if (settled) writeTally(states.session, settled.tally);
    if (!attempt) return { left: charge, isError, cost: settled?.cost };

    const { claim, refunds } = attempt;
    if (claim) this.records.settle(states.session, claim, result, outcome, scopeWith(claim.args));
    const isRefunded = outcome === "refused" && refunds.length > 0;
    if (isRefunded) this.#counters.refund(states, refunds, now);
    return { left: { ticket, deferred, reservation, isRefunded }, isError, cost: settled?.cost };
  }

  /** Taints by an output. One whose action is not known is untrusted, on a channel named after its tool. */
  expose(state: State, ticket: CallProvenance): void {
    const before = readTally(state);
    const action = this.action(ticket.action);
    const tally = action
      ? exposed(before, action)
      : { ...before, taint: including(before.taint, [outsideChannel(before, ticket.tool)]) };
    if (tally !== before) writeTally(state, tally);
  }
}

function exposed(tally: Tally, { output }: Action): Tally {
  const taint = output.trust === "untrusted" ? including(tally.taint, [output.channel]) : tally.taint;
  const data = including(tally.data, output.data);
  return taint === tally.taint && data === tally.data ? tally : { ...tally, taint, data };
}

/** A cell that several callers share is changed once. */
function withOthers(changes: readonly CellChange[], others: readonly CellChange[]): CellChange[] {
  const name = ({ effect, onSuccess, cell }: CellChange): string => `${effect} ${onSuccess} ${cell}`;
  const known = new Set(changes.map(name));
  return [...changes, ...others.filter((change) => !known.has(name(change)))];
}
