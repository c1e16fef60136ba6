import { remember } from "../approvals/remembered.js";
import type { States } from "../ledger/counters.js";
import type { Charge, Ledger, SettledCharge } from "../ledger/ledger.js";
import type { CallProvenance, ToolOutput } from "../provenance/index.js";
import { readContext } from "../registry.js";
import type { State } from "../state.js";
import { readCall, stepsTaken, updateCall } from "./calls.js";
import { historyOf } from "./history-writer.js";
import { sharedState } from "./lapsed.js";
import type { ReportedResult, SessionTransaction, Settlement } from "./services.js";
import { inShadow } from "./shadow.js";

export type RecordOutput = (ledger: Ledger, state: State, ticket: CallProvenance, result: ToolOutput) => void;

const recordAtOnce: RecordOutput = ({ provenance }, ...rest) => provenance.recordOutput(...rest);

/** Takes in a result. It is counted only the first time, and only for a call that the session let through. */
export function recordReading(
  within: SessionTransaction,
  { key, call, channel, result }: ReportedResult,
  recordOutput = recordAtOnce,
): Settlement | undefined {
  const { transaction, ledgers, stored, now } = within;
  const { live, shadow } = ledgers;
  const record = key === undefined ? undefined : readCall(transaction.space(stored.space), key);
  const session = stored.enter(transaction, now);
  const liveStates: States = { session, shared: sharedState(transaction, ledgers) };
  const admitted = record?.admitted;
  const context = readContext(session, admitted?.context);
  const step = stepsTaken(session);
  const arrived = { ...result, context, now, step };

  const takeIn = (ledger: Ledger, states: States, charge: Charge | undefined): SettledCharge | undefined => {
    const action = (!charge && call && ledger.findAction({ tool: call.tool, args: call.args })?.name) || "";
    const ticket = charge?.ticket ?? { action, tool: call?.tool ?? channel, step, steered: true, parents: [] };
    ledger.expose(states.session, ticket);
    const settled = charge && ledger.settle(states, charge, arrived, !admitted?.recorded);
    // What was not let through is read as an error is: it taints, and vouches for nothing.
    recordOutput(ledger, states.session, ticket, { output: result.output, isError: settled?.isError ?? true, context });
    return settled;
  };

  const shadowed = shadow && inShadow(liveStates, (states) => takeIn(shadow, states, admitted?.shadow));
  const settled = takeIn(live, liveStates, admitted?.live);
  const history = historyOf(within);
  if (key === undefined) history?.tainted(channel, result.output);
  else {
    const id = key.slice(stored.callPrefix.length);
    if (admitted?.decision.verdict === "ask" && !admitted.recorded && !result.error)
      history?.agreedTo(id, admitted.decision);
    history?.returned(id, admitted?.live.ticket, call, arrived);
  }
  if (!admitted || !settled) return undefined;
  const { cost, left, isError } = settled;
  // An error may be the host's report of a No.
  if (!isError && !admitted.recorded && admitted.policy === live.policy.hash) {
    for (const { memo, approvedBy } of admitted.ifApproved ?? []) remember(session, admitted.policy, memo, approvedBy);
  }
  const use = admitted.use && cost !== undefined ? { ...admitted.use, cost } : admitted.use;
  updateCall(session, key as string, {
    ...record,
    admitted: { ...admitted, live: left, shadow: shadowed?.left, use, recorded: true },
  });
  const { ticket, reservation } = admitted.live;
  return cost === undefined ? undefined : { action: ticket.action, model: reservation?.usage.model, cost };
}
