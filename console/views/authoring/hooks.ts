import { useRef, useState } from "preact/hooks";
import { type Query, useAfter } from "../../api/hooks.js";

/** The value, once it has not changed for so long. */
export function useSettled<Value>(value: Value, milliseconds: number): Value {
  const [settled, setSettled] = useState(value);
  useAfter(value, milliseconds, () => setSettled(value));
  return settled;
}

/** Keeps the last answer on show while the next one loads. */
export function useSteady<Data>(query: Query<Data>): Query<Data> & { readonly isStale: boolean } {
  const last = useRef(query.data);
  if (query.data !== undefined || query.error) last.current = query.data;
  return { ...query, data: last.current, isStale: query.data === undefined };
}
