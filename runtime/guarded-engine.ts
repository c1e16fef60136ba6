import type { Engine } from "../ir/engine.js";
import type { Policy } from "../ir/policy.js";
import { composingEngine } from "./composing-engine.js";
import { exactEngine } from "./exact-engine.js";

/** The engine as all our interfaces ask it: neither a long number nor a decomposed spelling gets past a rule. */
export function guardedEngine(policy: Policy, engine: Engine): Engine {
  return exactEngine(policy, composingEngine(policy, engine));
}
