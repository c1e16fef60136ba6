export type Json = string | number | boolean | null | readonly Json[] | { readonly [key: string]: Json };

/**
 * One session's stored state inside a transaction. A store may run the code that uses it again, after fetching the
 * keys that it missed, so that code must have no other effect and should ask for many keys in few rounds. Values are
 * never changed in place.
 */
export interface State {
  get(key: string): Json | undefined;
  set(key: string, value: Json): void;
  delete(key: string): void;
}

export function readNumber(state: State, key: string): number {
  return (state.get(key) as number | undefined) ?? 0;
}

export function readText(state: State, key: string): string {
  return (state.get(key) as string | undefined) ?? "";
}

/** A key with its new value. A key alone is deleted. */
export type StateChange = readonly [key: string, value?: Json];

export function applyChanges(state: State, changes: Iterable<StateChange>): void {
  for (const [key, value] of changes) {
    if (value === undefined) state.delete(key);
    else state.set(key, value);
  }
}
