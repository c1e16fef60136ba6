import { closest } from "fastest-levenshtein";
import type { Policy } from "../../ir/policy.js";
import type { Store } from "../stores/store.js";

// An operator's command has a store and no manifest, and a misspelt block must not pass for one that holds.

const SPACE = "vocabulary";

type NameKind = "action" | "profile";
type PolicyNames = Readonly<Record<NameKind, readonly string[]>>;

export function vocabularyOf({ actions, profiles = [] }: Policy): PolicyNames {
  const names = actions.flatMap(({ name, tags }) => [name, ...tags.map((tag) => `@${tag}`)]);
  return { action: [...new Set(names)], profile: profiles };
}

/** Leaves the policy's names in the store. Those of earlier policies stay, as one of them may still be running. */
export async function noteVocabulary(store: Store, policy: Policy): Promise<void> {
  const own = vocabularyOf(policy);
  await store.transact((transaction) => {
    const state = transaction.space(SPACE);
    for (const kind of ["action", "profile"] as const) {
      const known = state.get(kind) as string[] | undefined;
      const all = [...new Set([...(known ?? []), ...own[kind]])];
      if (all.length !== known?.length) state.set(kind, all);
    }
  });
}

/** Without a policy at hand, a store on which none has left its names takes any. */
export async function requireKnown(
  store: Store,
  policy: Policy | undefined,
  kind: NameKind,
  name: string,
): Promise<void> {
  if (typeof name !== "string" || name === "") throw new TypeError(`Give the name of the ${kind}.`);
  const stored = (await store.read((transaction) => transaction.space(SPACE).get(kind))) as string[] | undefined;
  const known = [...(policy ? vocabularyOf(policy)[kind] : []), ...(stored ?? [])];
  if ((!policy && !stored) || known.includes(name)) return;
  const hint = known.length > 0 ? ` The nearest is ${JSON.stringify(closest(name, known))}.` : "";
  throw new RangeError(`The policy has no ${kind} ${JSON.stringify(name)}.${hint}`);
}
