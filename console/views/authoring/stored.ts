import { useState } from "preact/hooks";
import { chosenManifest } from "../../api/credentials.js";

/** State that outlives a reload of this tab, for each manifest. Undefined removes it. */
export function useStored<State>(name: string): [State | undefined, (state: State | undefined) => void] {
  const key = `ahc-${name}:${chosenManifest() ?? ""}`;
  const [state, setState] = useState<State | undefined>(
    () => JSON.parse(sessionStorage.getItem(key) ?? "0") || undefined,
  );
  const store = (next: State | undefined): void => {
    setState(next);
    if (next === undefined) sessionStorage.removeItem(key);
    else sessionStorage.setItem(key, JSON.stringify(next));
  };
  return [state, store];
}

/** An edit of the manifest that is not saved. */
export interface UnsavedEdit {
  readonly text: string;
  /** The text and the version that it began from. */
  readonly base: string;
  readonly version: string;
}

export const useDraft = () => useStored<UnsavedEdit>("draft");
