import type { Observation, ToolCall } from "../call.js";
import { HistoryWriter } from "../history/writer.js";
import type { StoredSession } from "../registry.js";
import type { Transaction } from "../stores/store.js";
import { stepsTaken } from "./calls.js";
import type { Ledgers } from "./services.js";

export function isRecording({ live, upkeep }: Ledgers): boolean {
  return upkeep !== undefined && live.policy.observability.record !== undefined;
}

/** Undefined where nothing is recorded. */
export function historyOf(
  transaction: Transaction,
  ledgers: Ledgers,
  stored: StoredSession,
  now: number,
): HistoryWriter | undefined {
  const { live, upkeep } = ledgers;
  return upkeep && isRecording(ledgers) ? new HistoryWriter(transaction, live, stored, now, upkeep) : undefined;
}

/** Adds a check to history, in the transaction that made it. */
export function withHistory(
  transaction: Transaction,
  { ledgers, stored, call, now }: { ledgers: Ledgers; stored: StoredSession; call: ToolCall; now: number },
  observation: Observation,
): Observation {
  const history = historyOf(transaction, ledgers, stored, now);
  // A decision that is only told again is nothing new.
  if (!history || (observation.check.repeated && !observation.request)) return observation;
  const hasEnded = !observation.request && stored.stateAt(transaction, now) === "ended";
  history.called(call, observation, stepsTaken(transaction.space(stored.space)), hasEnded);
  return observation;
}
