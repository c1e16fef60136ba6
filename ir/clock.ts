import { isDict } from "./data.js";

export const NO_CLOCK_MESSAGE = "The policy reads the clock, and the request came without one.";

/** The request with the present time in it, unless it has a time or is malformed. */
export function withClock(request: unknown): unknown {
  if (!isDict(request)) return request;
  const facts = request.sessionFacts ?? {};
  return isDict(facts) && facts.now == null
    ? { ...request, sessionFacts: { ...facts, now: Date.now() / 1000 } }
    : request;
}
