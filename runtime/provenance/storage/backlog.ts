import { applyChanges, type State, type StateChange } from "../../state.js";
import { numberedKeys, PROVENANCE_PREFIX } from "./keys.js";

// Changes that are too many for one short transaction. They are stored in slices that nothing reads, made to count in
// one step, and then moved to their keys. Whoever needs provenance before that is over moves the rest first, so they
// are seen whole or not at all, also by another process and after a kill.

export type Slice = readonly StateChange[];

/** While it has an owner, it is still being stored. Its slices are numbered from `first` up to `end`. */
type Backlog = { readonly owner?: string; readonly first: number; readonly end: number };

export const BACKLOG_KEY = `${PROVENANCE_PREFIX}backlog`;
const sliceKey = numberedKeys("backlog");

const backlogIn = (state: State): Backlog | undefined => state.get(BACKLOG_KEY) as Backlog | undefined;

/** Moves one slice to its keys. False if there was none. */
export function applyNextSlice(state: State): boolean {
  const backlog = backlogIn(state);
  if (!backlog || backlog.owner !== undefined) return false;
  const { first, end } = backlog;
  applyChanges(state, JSON.parse(state.get(sliceKey(first)) as string));
  state.delete(sliceKey(first));
  if (first + 1 < end) state.set(BACKLOG_KEY, { first: first + 1, end });
  else state.delete(BACKLOG_KEY);
  return true;
}

export function finishBacklog(state: State): void {
  while (applyNextSlice(state));
}

/** What is still being stored was worked out from the state as it was, so any other change voids it. */
export function voidBacklog(state: State): void {
  const backlog = backlogIn(state);
  if (backlog?.owner === undefined) return;
  for (let index = 0; index < backlog.end; index++) state.delete(sliceKey(index));
  state.delete(BACKLOG_KEY);
}

/** Before the changes are worked out. */
export function beginBacklog(state: State, owner: string): void {
  finishBacklog(state);
  voidBacklog(state);
  state.set(BACKLOG_KEY, { owner, first: 0, end: 0 });
}

/** Takes a `Slice` as JSON. False if the backlog is void. */
export function addSlice(state: State, owner: string, slice: string): boolean {
  const backlog = backlogIn(state);
  if (backlog?.owner !== owner) return false;
  state.set(sliceKey(backlog.end), slice);
  state.set(BACKLOG_KEY, { ...backlog, end: backlog.end + 1 });
  return true;
}

/** From now on its changes count. False if it is void. */
export function commitBacklog(state: State, owner: string): boolean {
  const backlog = backlogIn(state);
  if (backlog?.owner !== owner) return false;
  if (backlog.end === 0) state.delete(BACKLOG_KEY);
  else state.set(BACKLOG_KEY, { first: 0, end: backlog.end });
  return true;
}
