import { isDeepStrictEqual } from "node:util";
import type { FrameworkCall } from "./prepare.js";

/** What a framework never came back for, as after an abort, is forgotten past this many. */
const MOST_KEPT = 4096;

export function keep<Value>(map: Map<string, Value>, key: string, value: Value): Value {
  map.set(key, value);
  if (map.size > MOST_KEPT) map.delete(map.keys().next().value as string);
  return value;
}

/** Carries a decision from one of a framework's callbacks to the next, for the very same call. */
export class HeldDecisions<Value> {
  readonly #held = new Map<string, { readonly call: FrameworkCall; readonly value: Value }>();

  put(call: FrameworkCall, value: Value): void {
    keep(this.#held, call.id, { call, value });
  }

  take({ id, tool, input }: FrameworkCall): Value | undefined {
    const held = this.#held.get(id);
    if (held?.call.tool !== tool || (held.call.input !== input && !isDeepStrictEqual(held.call.input, input))) {
      return undefined;
    }
    this.#held.delete(id);
    return held.value;
  }
}
