import type { Json } from "../state.js";

/** A value as JSON, which is parsed once it is needed. An empty text is absence. */
export interface StoredValue {
  readonly text: string;
  value?: Json;
}

export function valueIn(stored: StoredValue): Json | undefined {
  if (stored.text !== "") stored.value ??= JSON.parse(stored.text);
  return stored.value;
}
