import type { Money } from "../../ir/action.js";
import { decimalToText } from "../decimal.js";
import { readTally } from "../ledger/tally.js";
import { boundsReached, type RecordingLimit } from "../provenance/index.js";
import { type Labels, type SessionState, SHARED, type StoredSession } from "../registry.js";
import type { Transaction } from "../stores/store.js";
import { stepsTaken } from "./calls.js";
import { lastProfile } from "./profile.js";
import { type Block, restrictionsOn } from "./restrictions.js";

export interface SessionStatus {
  readonly id: string;
  readonly state: SessionState;
  readonly parent?: string;
  readonly labels?: Labels;
  /** Seconds since 1970. This and what follows are the same for a session and its sub-agents. */
  readonly began: number;
  readonly steps: number;
  readonly taint: readonly string[];
  readonly data: readonly string[];
  /** Used or reserved. */
  readonly tokens: number;
  readonly spent: Money;
  /** Where the policy has profiles. A list of sessions gives it as of each one's latest call. */
  readonly profile?: string;
  /** What an operator has pinned it to and blocked, itself or from above. Absent while there is nothing. */
  readonly pinned?: readonly string[];
  readonly blocked?: readonly Block[];
  /** The records of provenance that have outgrown their bounds. Absent while none has. */
  readonly boundsReached?: readonly RecordingLimit[];
}

export function statusOf(transaction: Transaction, stored: StoredSession, now: number): SessionStatus {
  const session = stored.enter(transaction, now);
  const { ids, began, labels } = stored.identity;
  const { taint, data, tokens, spent } = readTally(session);
  const steps = stepsTaken(session);
  const bounds = boundsReached(session);
  const profile = lastProfile(session, stored);
  const { pins, blocks } = restrictionsOn({ session, shared: transaction.space(SHARED) }, stored, now);
  return {
    id: stored.id,
    state: stored.stateForCalls(transaction, now),
    parent: ids[1],
    ...(labels && { labels: { ...labels } }),
    began,
    steps,
    taint: [...taint],
    data: [...data],
    tokens,
    spent: decimalToText(spent),
    ...(profile !== undefined && { profile }),
    ...(pins.length > 0 && { pinned: pins }),
    ...(blocks.length > 0 && { blocked: blocks }),
    ...(bounds.length > 0 && { boundsReached: [...bounds] }),
  };
}
