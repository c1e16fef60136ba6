import type { Action } from "../../ir/action.js";
import { type Decision, refusal } from "../../ir/decision.js";
import type { States } from "../ledger/counters.js";
import type { StoredSession } from "../registry.js";
import type { State } from "../state.js";

// What an operator has taken away: from one session with its sub-agents, or from all.

export type Block = {
  /** An action's name, or an `@tag`. */
  readonly action: string;
  /** Seconds since 1970. Without it the block lasts until it is lifted. */
  readonly until?: number;
};

/** `session` is null for every session. */
export type Restriction = { readonly session: string | null } & ({ readonly pin: string } | Block);

export interface Restrictions {
  /** The session's own and its ancestors'. */
  readonly pins: readonly string[];
  readonly blocks: readonly Block[];
}

const KEY = "restrictions";
const NONE: Restrictions = { pins: [], blocks: [] };

const isCurrent = (entry: Restriction, now: number): boolean => "pin" in entry || now < (entry.until ?? Infinity);

export function blocksIn(entries: readonly Restriction[]): Block[] {
  return entries.flatMap(({ session: _, ...entry }) => ("pin" in entry ? [] : entry));
}

export function currentIn(state: State, now: number): Restriction[] {
  return ((state.get(KEY) ?? []) as Restriction[]).filter((entry) => isCurrent(entry, now));
}

export function restrictionsOn({ session, shared }: States, { identity }: StoredSession, now: number): Restrictions {
  if (!session.get(KEY) && !shared.get(KEY)) return NONE;
  const own = currentIn(session, now).filter((entry) => identity.ids.includes(entry.session as string));
  return {
    pins: [...new Set(own.flatMap((entry) => ("pin" in entry ? entry.pin : [])))],
    blocks: blocksIn([...own, ...currentIn(shared, now)]),
  };
}

/** Lifts the session's pin, or with `action` that block, and puts `next` in its place. Says whether there was one. */
export function replaceRestriction(
  state: State,
  { session, action }: { readonly session: string | null; readonly action?: string },
  next: Restriction | undefined,
  now: number,
): boolean {
  const before = currentIn(state, now);
  const kept = before.filter(
    (entry) => entry.session !== session || ("pin" in entry ? undefined : entry.action) !== action,
  );
  const after = next ? [...kept, next] : kept;
  if (after.length > 0) state.set(KEY, after);
  else state.delete(KEY);
  return kept.length < before.length;
}

/** The denial of an action that is blocked. */
export function blocked({ blocks }: Restrictions, action: Action | undefined): Decision | undefined {
  if (!action || blocks.length === 0) return undefined;
  const names = [action.name, ...action.tags.map((tag) => `@${tag}`)];
  if (!blocks.some((block) => names.includes(block.action))) return undefined;
  const denial = refusal("ACTION_BLOCKED", `An operator has blocked ${JSON.stringify(action.name)}.`);
  return { ...denial, action: action.name };
}
