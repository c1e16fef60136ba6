import { basename } from "node:path";
import { refuseUnknownOptions } from "../../ir/options.js";
import { withFile } from "../files/disk.js";
import { type KeyOption, loadKey } from "../key.js";
import {
  BrokenLog,
  followChain,
  headFile,
  type LogPosition,
  readHead,
  requireReached,
  START,
  startAfter,
} from "./chain.js";
import { currentFile, isHalfRotated, rotatedEnds, rotatedFile } from "./rotation.js";

export type Verification =
  /** `last` is the final record's `mac`. Kept elsewhere, it shows if both log and head are put back to an older state. */
  | { readonly intact: true; readonly records: number; readonly last: string }
  | { readonly intact: false; readonly problem: string };

export interface VerifyOptions extends KeyOption {
  /** The number in the name of the newest earlier file that was taken away on purpose. */
  readonly after?: number;
}

function followFiles(file: string, key: string, after: number): LogPosition {
  const head = readHead(file, key);
  const isHalfDone = head !== undefined && isHalfRotated(file, head);
  const rotated = (isHalfDone ? head.records : head?.rotated) ?? 0;
  if (after > rotated) throw new Error(`The earlier files of ${file} end at record ${rotated}, not at ${after}.`);
  const follow = (part: string, from: LogPosition): LogPosition =>
    withFile(part, "r", (descriptor) => followChain(descriptor, key, { ...from, bytes: 0 }, head ?? START));

  let end = startAfter(after);
  for (const last of rotatedEnds(file).filter((number) => number > after && number <= rotated)) {
    const part = rotatedFile(file, last);
    try {
      end = follow(part, end);
      if (end.records !== last) throw new BrokenLog(`it ends at record ${end.records}: it was cut short or renamed`);
    } catch (error) {
      throw error instanceof BrokenLog ? new BrokenLog(`in ${basename(part)}, ${error.message}`) : error;
    }
  }
  if (end.records < rotated) throw new BrokenLog(`its earlier file ${rotatedFile(file, rotated)} is missing`);
  if (!isHalfDone) end = follow(file, end);
  if (!head) throw new BrokenLog(`its head, ${headFile(file)}, is missing, so it may have been cut short`);
  requireReached(end, head);
  return { ...end, last: end.last || head.last };
}

/** Follows the chain through the earlier files and the current one. Throws only if a file or the key cannot be read. */
export function verifyAuditLog(path: string, options: VerifyOptions = {}): Verification {
  refuseUnknownOptions("verifyAuditLog", options, { key: true, after: true });
  const { key: given, after = 0 } = options;
  const file = currentFile(path);
  const key = given || loadKey("verify");
  for (let triesLeft = 2; ; triesLeft--) {
    try {
      const { records, last } = followFiles(file, key, after);
      return { intact: true, records, last };
    } catch (error) {
      // A reader takes no lock, so it may catch a writer at the head or in a rotation.
      if (triesLeft > 0) continue;
      if (error instanceof BrokenLog) return { intact: false, problem: error.message };
      throw error;
    }
  }
}
