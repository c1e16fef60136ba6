import type { Policy } from "../../ir/policy.js";

/** All of a user's projects have one store, in which two manifests may mean different things by one counter's name. */
export function withOwnCounters(policy: Policy, manifest: string): Policy {
  const shared = new Set(policy.counters.filter(({ scope }) => scope === "shared").map(({ id }) => id));
  const own = (id: string): string => (shared.has(id) ? `${id} in ${manifest}` : id);
  return {
    ...policy,
    counters: policy.counters.map((counter) => ({ ...counter, id: own(counter.id) })),
    actions: policy.actions.map((action) => ({
      ...action,
      updates: action.updates.map((update) => ({ ...update, counter: own(update.counter) })),
      facts: action.facts.map((query) => ("counter" in query ? { ...query, counter: own(query.counter) } : query)),
    })),
  };
}
