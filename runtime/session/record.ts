import type { Money } from "../../ir/action.js";
import { remember } from "../approvals/remembered.js";
import type { States } from "../ledger/counters.js";
import type { Charge, Ledger } from "../ledger/ledger.js";
import type { CallProvenance, ToolOutput } from "../provenance/index.js";
import { readContext, type StoredSession } from "../registry.js";
import type { State } from "../state.js";
import type { Transaction } from "../stores/store.js";
import { readCall, stepsTaken, updateCall } from "./calls.js";
import { historyOf } from "./history.js";
import { sharedState } from "./lapsed.js";
import type { Ledgers, ReportedResult, Settlement } from "./services.js";
import { inShadow } from "./shadow.js";

export type RecordOutput = (ledger: Ledger, state: State, ticket: CallProvenance, result: ToolOutput) => void;

const recordAtOnce: RecordOutput = ({ provenance }, ...rest) => provenance.recordOutput(...rest);

/** Takes in a result. It is counted only the first time, and only for a call that the session let through. */
export function recordReading(
  transaction: Transaction,
  ledgers: Ledgers,
  stored: StoredSession,
  { key, call, channel, result }: ReportedResult,
  now: number,
  recordOutput = recordAtOnce,
): Settlement | undefined {
  const { live, shadow } = ledgers;
  const record = key === undefined ? undefined : readCall(transaction.space(stored.space), key);
  const session = stored.enter(transaction, now);
  const liveStates: States = { session, shared: sharedState(transaction, ledgers) };
  const admitted = record?.admitted;
  const context = admitted?.context ? { ...readContext(session), ...admitted.context } : readContext(session);
  const step = stepsTaken(session);

  const read = (ledger: Ledger, state: State, ticket: CallProvenance, isError: boolean): void => {
    ledger.expose(state, ticket);
    recordOutput(ledger, state, ticket, { output: result.output, isError, context });
  };
  const takeIn = (ledger: Ledger, states: States, charge: Charge | undefined): { cost?: Money; left?: Charge } => {
    if (charge) {
      const arrived = { ...result, context, now, step };
      const outcome = ledger.outcomeOf(charge.ticket, arrived);
      const judged = { ...result, error: outcome !== "succeeded" };
      read(ledger, states.session, charge.ticket, judged.error);
      // An error may be the host's report of a No.
      if (ledger === live && !judged.error && !admitted?.recorded && admitted?.policy === live.policy.hash) {
        for (const { memo, approvedBy } of admitted.ifApproved ?? [])
          remember(session, admitted.policy, memo, approvedBy);
      }
      const cost = admitted?.recorded ? undefined : ledger.settle(states, charge, judged, now);
      return { cost, left: ledger.conclude(states, charge, arrived, outcome) };
    }
    const action = (call && ledger.findAction({ tool: call.tool, args: call.args })?.name) ?? "";
    const ticket = { action, tool: call?.tool ?? channel, step, steered: true, parents: [] };
    // Read as an error is: it taints, and vouches for nothing.
    read(ledger, states.session, ticket, true);
    return {};
  };

  const shadowed = shadow && inShadow(liveStates, (states) => takeIn(shadow, states, admitted?.shadow));
  const { cost, left } = takeIn(live, liveStates, admitted?.live);
  const history = historyOf(transaction, ledgers, stored, now);
  if (key === undefined) history?.tainted(channel, result.output);
  else {
    const id = key.slice(stored.callPrefix.length);
    if (admitted?.decision.verdict === "ask" && !admitted.recorded && !result.error)
      history?.agreedTo(id, admitted.decision);
    history?.returned(id, admitted?.live.ticket, call, result, context);
  }
  if (!admitted || !left) return undefined;
  const use = admitted.use && cost !== undefined ? { ...admitted.use, cost } : admitted.use;
  updateCall(session, key as string, {
    ...record,
    admitted: { ...admitted, live: left, shadow: shadowed?.left, use, recorded: true },
  });
  const { ticket, reservation } = admitted.live;
  return cost === undefined ? undefined : { action: ticket.action, model: reservation?.usage.model, cost };
}
