import type { AuditEntry, AuditLog } from "./audit/log.js";
import { backgroundOf } from "./history/background.js";
import { noteAudited } from "./history/notes.js";
import type { Store, Transaction } from "./stores/store.js";

/** What an operator needs as well as a session, and no policy. */
export interface Facilities {
  readonly store: Store;
  /** Without one, nothing is logged. */
  readonly audit?: AuditLog;
  /** Milliseconds since 1970. `Date.now` by default. */
  readonly clock?: () => number;
}

export function secondsNow({ clock = Date.now }: Facilities): number {
  return clock() / 1000;
}

function entryOf({ clock = Date.now }: Facilities, event: string, fields: object): AuditEntry {
  return { time: new Date(clock()).toISOString(), event, ...fields };
}

export async function logEvent(facilities: Facilities, event: string, fields: object): Promise<void> {
  await facilities.audit?.append(entryOf(facilities, event, fields));
  await noteAudited(facilities.store, secondsNow(facilities), event, fields);
}

/** A transaction whose result is logged. If the log fails, so does this, and only a remote store keeps the work. */
export function transactLogged<T>(
  facilities: Facilities,
  work: (transaction: Transaction) => T,
  event: string,
  fieldsOf: (result: T) => object,
): T | Promise<T> {
  const { store, audit } = facilities;
  if (!audit) return store.transact(work);
  if (audit.appendWith && !store.isRemote) {
    return audit.appendWith(store, work, (result) => entryOf(facilities, event, fieldsOf(result)));
  }
  return Promise.resolve(store.transact(work)).then(async (result) => {
    await logEvent(facilities, event, fieldsOf(result));
    return result;
  });
}

export async function closeFacilities({ store, audit }: Facilities): Promise<void> {
  await backgroundOf(store);
  await audit?.close?.();
  await store.close();
}
