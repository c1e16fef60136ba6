import { seal, unseal } from "../digest.js";
import { type Identity, prepareStore, readRegistration, register, STATE_VERSION, StoredSession } from "../registry.js";
import type { Json } from "../state.js";
import type { Transaction } from "../stores/store.js";
import { scheduleDisposal } from "./disposable.js";
import { fileAsDue, idleFrom } from "./idle.js";

interface Checkpoint {
  readonly version: number;
  readonly identity: Identity;
  readonly entries: readonly (readonly [string, Json])[];
}

export function sealCheckpoint(key: string, identity: Identity, entries: Checkpoint["entries"]): string {
  return seal(key, "checkpoint", { version: STATE_VERSION, identity, entries }).text;
}

export function openCheckpoint(key: string, text: string): Checkpoint {
  const checkpoint = unseal<Checkpoint>(key, "checkpoint", text.trim());
  if (!checkpoint) throw new Error("The checkpoint was edited, or signed with another key.");
  if (checkpoint.version !== STATE_VERSION) {
    throw new Error(`The checkpoint has format ${checkpoint.version}, and this version reads ${STATE_VERSION}.`);
  }
  return checkpoint;
}

/** Only into a store that has never known the session, where an older state cannot replace a newer. */
export function restoreCheckpoint(
  transaction: Transaction,
  { identity, entries }: Checkpoint,
  now: number,
): StoredSession {
  const stored = new StoredSession(identity);
  const session = transaction.space(stored.space);
  prepareStore(transaction);
  if (session.get("head") !== undefined || identity.ids.some((id) => readRegistration(transaction, id))) {
    throw new Error(
      `This store has known the session ${JSON.stringify(stored.id)}, so a checkpoint cannot replace it.`,
    );
  }
  identity.ids.forEach((id, index) => {
    register(transaction, id, { ...identity, ids: identity.ids.slice(index), callers: identity.callers.slice(index) });
  });
  for (const [key, value] of entries) session.set(key, value);
  for (const id of identity.ids) scheduleDisposal(transaction, id);
  const idle = idleFrom(stored.enter(transaction, now));
  if (idle !== undefined) fileAsDue(transaction, stored.root, idle);
  return stored;
}
