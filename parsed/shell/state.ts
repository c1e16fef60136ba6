import { type Field, guessed, isKnown } from "./field.js";

const MAX_FOLDERS = 16;
const MAX_VARIABLES = 256;

/** What is known of the shell at one point of the line. */
export interface ShellState {
  /** Every folder that it may be in. Null is one that cannot be known. */
  readonly folders: readonly (string | null)[];
  /** The folders before the last `cd`, and those that `pushd` has saved. */
  readonly previous: ShellState["folders"];
  readonly saved: { readonly folders: ShellState["folders"]; readonly below: ShellState["saved"] } | null;
  /** An array has several fields, and so has `@`. */
  readonly variables: ReadonlyMap<string, readonly Field[]>;
  /** After `exit` and the like: what follows does not run from here. */
  readonly ended: boolean;
}

/** The states after a command has succeeded and failed, and what it prints where that can be told. */
export interface Ending {
  readonly succeeded: ShellState;
  readonly failed: ShellState;
  readonly output: readonly Field[] | null;
}

export function outcome(state: ShellState, output: Ending["output"] = null): Ending {
  return { succeeded: state, failed: state, output };
}

export function after({ succeeded, failed }: Ending): ShellState {
  return merge(failed, succeeded);
}

export function assign(state: ShellState, name: string, value: readonly Field[]): ShellState {
  if (state.variables.size >= MAX_VARIABLES && !state.variables.has(name)) return state;
  return { ...state, variables: new Map(state.variables).set(name, value) };
}

/** After something that may have assigned to the variables that `affects` picks. */
export function doubt(state: ShellState, affects: (name: string) => boolean): ShellState {
  const entries = [...state.variables].map(
    ([name, value]) => [name, affects(name) ? value.map(guessed) : value] as const,
  );
  return { ...state, variables: new Map(entries) };
}

export function unite(first: ShellState["folders"], second: ShellState["folders"]): ShellState["folders"] {
  const folders = [...new Set([...second, ...first])];
  return folders.length > MAX_FOLDERS ? [...folders.slice(0, MAX_FOLDERS - 1), null] : folders;
}

/** The state where either may hold. A variable on which they differ keeps one value as a guess. */
export function merge(first: ShellState, second: ShellState): ShellState {
  if (first === second || first.ended) return second;
  if (second.ended) return first;
  let variables = second.variables;
  if (first.variables !== variables) {
    const entries = [...new Map([...first.variables, ...variables])].map(([name, value]) => {
      const agreed = first.variables.get(name) === second.variables.get(name);
      return [name, agreed ? value : value.map(guessed)] as const;
    });
    variables = new Map(entries);
  }
  return {
    folders: unite(first.folders, second.folders),
    previous: unite(first.previous, second.previous),
    saved: first.saved === second.saved ? first.saved : null,
    variables,
    ended: false,
  };
}

/** Whether a variable that was certain no longer is. */
export function losesCertainty(before: ShellState, later: ShellState): boolean {
  return [...before.variables].some(([name, value]) => value.every(isKnown) && later.variables.get(name) !== value);
}

/** The names that programs read from their environment, unlike a counter such as `i`. */
export const ENVIRONMENT_NAME = /^[A-Z_]{2,}$/;
