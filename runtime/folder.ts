import { type AuditLog, auditLog } from "./audit/log.js";
import type { Facilities } from "./facilities.js";
import { logIn, type StateLocation, storeIn } from "./location.js";
import { redisStore } from "./stores/redis/store.js";
import { fileStore } from "./stores/sqlite/store.js";
import type { Store } from "./stores/store.js";

/** The store and the log of a state folder, laid out as `--state` expects. Spread it into a runtime's options. */
export function stateFolder(folder: string): { readonly store: Store; readonly audit: AuditLog } {
  return { store: fileStore(storeIn(folder)), audit: auditLog(logIn(folder)) };
}

export async function openState({ folder, redis, audit }: StateLocation): Promise<Facilities> {
  const store = redis ? await redisStore(redis) : folder && fileStore(storeIn(folder));
  if (!store) throw new Error("say where the sessions are, with --state or --redis");
  return { store, audit: audit ? auditLog(audit) : undefined };
}
