import { isDict, member, stringsIn } from "../ir/data.js";
import { VERDICTS } from "../ir/decision.js";
import type { Engine } from "../ir/engine.js";
import { mapLeaves } from "../ir/json.js";
import type { Policy } from "../ir/policy.js";
import { exactEngine } from "./exact-engine.js";

/** No character below these changes in composing. */
const MAY_COMPOSE = /[\u0300-\uffff]/;

function isUncomposed(value: unknown): boolean {
  if (typeof value === "string") return MAY_COMPOSE.test(value) && value !== value.normalize("NFC");
  if (Array.isArray(value)) return value.some(isUncomposed);
  if (isDict(value)) for (const key in value) if (isUncomposed(key) || isUncomposed(value[key])) return true;
  return false;
}

/**
 * Engines compare code points, but many tools take `u` and a combining diaeresis for `ü`. So arguments that are not
 * composed (NFC) must pass both ways. The whole request is composed, so that its facts still speak of the same values.
 */
function composingEngine(policy: Policy, engine: Engine): Engine {
  let written: ReadonlySet<string> | undefined;
  function compose(text: string): string {
    // What the manifest itself spells otherwise, as in an `enum`, is meant so.
    written ??= new Set(stringsIn([policy]).filter(isUncomposed));
    return written.has(text) ? text : text.normalize("NFC");
  }
  return {
    decide(request) {
      const decision = engine.decide(request);
      if (decision.verdict === "deny" || !isUncomposed(member(request, "args"))) return decision;
      const composed = mapLeaves(request, (leaf) => (typeof leaf === "string" ? compose(leaf) : leaf), compose);
      const other = engine.decide(composed);
      return VERDICTS.indexOf(other.verdict) < VERDICTS.indexOf(decision.verdict) ? other : decision;
    },
  };
}

/** The engine as all our interfaces ask it: neither a long number nor a decomposed spelling gets past a rule. */
export function guardedEngine(policy: Policy, engine: Engine): Engine {
  return exactEngine(policy, composingEngine(policy, engine));
}
