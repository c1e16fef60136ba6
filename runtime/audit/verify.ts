import { refuseUnknownOptions } from "../../ir/options.js";
import { withFile } from "../files/disk.js";
import { loadKey } from "../key.js";
import { BrokenLog, followChain, headFile, type Position, readHead, START } from "./chain.js";
import type { KeyOption } from "./log.js";

export type Verification =
  /** `last` is the final record's `mac`. Kept elsewhere, it shows if both log and head are put back to an older state. */
  | { readonly intact: true; readonly records: number; readonly last: string }
  | { readonly intact: false; readonly problem: string };

/** A reader takes no lock, so it may catch the head while that is being overwritten. */
function settledHead(file: string, key: string): Position | undefined {
  try {
    return readHead(file, key);
  } catch {
    return readHead(file, key);
  }
}

/** Throws only if the file or the key cannot be read. */
export function verifyAuditLog(file: string, options: KeyOption = {}): Verification {
  refuseUnknownOptions("verifyAuditLog", options, { key: true });
  return withFile(file, "r", (descriptor) => {
    const key = options.key || loadKey("verify");
    try {
      const head = settledHead(file, key);
      const { records, last } = followChain(descriptor, key, START, head ?? START);
      if (!head) throw new BrokenLog(`its head, ${headFile(file)}, is missing, so it may have been cut short`);
      return { intact: true, records, last };
    } catch (error) {
      if (error instanceof BrokenLog) return { intact: false, problem: error.message };
      throw error;
    }
  });
}
