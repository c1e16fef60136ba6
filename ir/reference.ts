import { freezeDecision } from "./decision.js";
import { type Engine, failingClosed } from "./engine.js";
import { holds } from "./evaluate.js";
import { definitionsOf, type Guard, type Policy } from "./policy.js";
import type { Request } from "./request.js";
import { toolFinder } from "./resolve.js";

/** Gives the search for the guard that decides a request. There is none for an unknown tool. */
export function guardFinder(policy: Policy): (request: unknown) => Guard | undefined {
  const definitions = definitionsOf(policy);
  const findTool = toolFinder(policy);
  return (request) => {
    const applies = (guard: Guard): boolean => holds(guard.when, { request, definitions });
    return policy.entry.find(applies) ?? findTool((request as Request).tool)?.guards.find(applies);
  };
}

/** The interpreter that every backend must agree with. */
export function referenceEngine(policy: Policy): Engine {
  const findGuard = guardFinder(policy);
  return failingClosed((request) => freezeDecision(findGuard(request)?.decision ?? policy.unknownTool));
}
