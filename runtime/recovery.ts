import { createReadStream, existsSync } from "node:fs";
import { createInterface } from "node:readline";
import { attempt } from "../ir/attempt.js";
import { rotatedEnds, rotatedFile } from "./audit/rotation.js";
import { BY_FACET, BY_SESSION, EVENTS, FACETS } from "./history/layout.js";
import {
  prepareStore,
  REGISTRATION_PREFIX,
  REGISTRY,
  type Registration,
  register,
  SESSION_SPACE,
  SHARED,
  StoredSession,
  writeControl,
} from "./registry.js";
import { type Remains, rebuildStore } from "./stores/sqlite/salvage.js";
import type { Transaction } from "./stores/store.js";

export interface Recovery {
  /** How many sessions were whole. */
  readonly kept: number;
  /** Those that were not. They can never be opened again, so none comes back clean. */
  readonly ended: readonly string[];
  /** The spaces that sessions share and that begin empty, such as `shared` with its counters, or `approvers`. */
  readonly lost: readonly string[];
  /** Not all of the history could be read. */
  readonly lostHistory: boolean;
  readonly allStopped: boolean;
  /** Where the old files now lie. */
  readonly aside: string;
}

type Carried = Omit<Recovery, "aside" | "lostHistory">;

interface Logged {
  readonly sessions: ReadonlySet<string>;
  readonly allStopped: boolean;
}

/** The log is the second witness of which sessions there have been. With none, only an operator may let calls go on. */
async function readLog(file: string): Promise<Logged> {
  const sessions = new Set<string>();
  if (!existsSync(file)) return { sessions, allStopped: true };
  let allStopped = false;
  for (const part of [...rotatedEnds(file).map((last) => rotatedFile(file, last)), file]) {
    for await (const line of createInterface({ input: createReadStream(part) })) {
      // A blank or torn line names no session.
      const { session, parent, all, event } = attempt(() => JSON.parse(line.trim())) ?? {};
      for (const id of [session, parent]) if (id) sessions.add(id);
      if (all && (event === "stop" || event === "resume")) allStopped = event === "stop";
    }
  }
  return { sessions, allStopped };
}

function carryOver(remains: Remains, transaction: Transaction, logged: Logged): Carried {
  const copy = (space: string, needed?: string): boolean => {
    const entries = remains.read(space);
    if (!entries || (needed && !entries.some(([key]) => key === needed))) return false;
    for (const [key, value] of entries) transaction.space(space).set(key, value);
    return true;
  };
  const needs: Record<string, string> = { [SHARED]: "control", [REGISTRY]: "version" };
  const lost = remains.spaces.filter((space) => !space.startsWith(SESSION_SPACE) && !copy(space, needs[space]));
  if (lost.includes(SHARED) || (lost.includes(REGISTRY) && logged.allStopped)) {
    writeControl(transaction.space(SHARED), logged.allStopped);
  }
  const { stopped } = prepareStore(transaction);

  const registered = lost.includes(REGISTRY) ? [] : (remains.read(REGISTRY) ?? []);
  const found = remains.spaces.flatMap((space) =>
    space.startsWith(SESSION_SPACE) ? space.slice(SESSION_SPACE.length) : [],
  );
  const ended = new Set(lost.includes(REGISTRY) ? [...logged.sessions, ...found] : []);
  let kept = 0;
  for (const [key, value] of registered) {
    const identity = value as Registration;
    if (!key.startsWith(REGISTRATION_PREFIX) || identity === "ended" || identity.ids.length > 1) continue;
    const { id, space } = new StoredSession(identity);
    if (copy(space, "head")) kept++;
    else ended.add(id);
  }
  for (const id of ended) register(transaction, id, "ended");
  return { kept, ended: [...ended], lost, allStopped: stopped };
}

/** Rebuilds a damaged `fileStore` from what is whole. Processes that use it go on by themselves afterwards. */
export async function recoverStore(folder: string, auditFile: string): Promise<Recovery> {
  const logged = await readLog(auditFile);
  const { aside, partial, carried } = await rebuildStore(
    folder,
    [EVENTS, FACETS, BY_FACET, BY_SESSION],
    (remains, transaction) => carryOver(remains, transaction, logged),
  );
  return { ...carried, lostHistory: partial.some((space) => space.startsWith(EVENTS)), aside };
}
