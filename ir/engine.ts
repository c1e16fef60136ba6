import type { Decision } from "./decision.js";

export interface Engine {
  /** Pure and synchronous. It takes anything and never throws: a fault is `ENGINE_ERROR`. */
  readonly decide: (request: unknown) => Decision;
}
