import { readRegistration, StoredSession } from "../registry.js";
import type { Store } from "../stores/store.js";
import { addNote, type Note, readMark } from "./append.js";

/** The audit log's events that belong in a session's history too. */
const NOTED = new Set(["approve", "reject", "stop", "resume", "pin", "unpin", "block", "unblock", "profile"]);

export async function noteAudited(store: Store, now: number, name: string, fields: object): Promise<void> {
  const { session, action, rule, policy: _, ...data } = fields as Note & { session?: string; policy?: string };
  if (!NOTED.has(name) || session === undefined) return;
  const stored = await store.read((transaction) => {
    const identity = readRegistration(transaction, session);
    const found = typeof identity === "object" ? new StoredSession(identity) : undefined;
    return found && readMark(transaction.space(found.space)) && found;
  });
  if (stored) await store.transact((transaction) => addNote(transaction, stored, now, { name, action, rule, data }));
}
