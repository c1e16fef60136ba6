import { type Decision, ENGINE_ERROR } from "./decision.js";

export interface Engine {
  /** Pure and synchronous. It takes anything and never throws: a fault is `ENGINE_ERROR`. */
  readonly decide: (request: unknown) => Decision;
}

/** The engine that denies wherever `decide` throws or gives nothing. */
export function failingClosed(decide: (request: unknown) => Decision | undefined): Engine {
  return {
    decide(request: unknown): Decision {
      try {
        return decide(request) ?? ENGINE_ERROR;
      } catch {
        return ENGINE_ERROR;
      }
    },
  };
}
