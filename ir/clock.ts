import { isDict } from "./data.js";
import type { Guard, Policy } from "./policy.js";
import { requestPath, visit } from "./traverse.js";

export function readsClock({ entry, tools }: Policy): boolean {
  let found = false;
  // A guard that reads the clock always follows one, written out in place, that denies when there is none.
  const search = ({ when, decision }: Guard): void => {
    if (decision.reason !== "ENGINE_ERROR") return;
    visit(when, (node) => {
      found ||= requestPath(node)?.join(".") === "sessionFacts.now";
    });
  };
  entry.forEach(search);
  for (const { guards } of tools) guards.forEach(search);
  return found;
}

/** The request with the present time in it, unless it has a time or is malformed. */
export function withClock(request: unknown): unknown {
  if (!isDict(request)) return request;
  const facts = request.sessionFacts ?? {};
  return isDict(facts) && facts.now == null
    ? { ...request, sessionFacts: { ...facts, now: Date.now() / 1000 } }
    : request;
}
