import { join } from "node:path";
import { type AuditLog, auditLog } from "./audit/log.js";
import { fileStore } from "./stores/sqlite/store.js";
import type { Store } from "./stores/store.js";

export const storeIn = (folder: string): string => join(folder, "store");
export const logIn = (folder: string): string => join(folder, "audit.jsonl");

/** The store and the log of a state folder, laid out as `--state` expects. Spread it into a runtime's options. */
export function stateFolder(folder: string): { readonly store: Store; readonly audit: AuditLog } {
  return { store: fileStore(storeIn(folder)), audit: auditLog(logIn(folder)) };
}
