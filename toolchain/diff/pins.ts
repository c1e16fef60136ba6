import type { Policy } from "../../ir/policy.js";
import { withProfile } from "../../runtime/ledger/pinned.js";
import { DIRECTIONS, type Differences, type Undecided } from "./findings.js";

/**
 * Adds what shows only in a session that an operator has pinned. It is undecided, since no request or episode can
 * replay a pin, and a call must pass in the profile that `linking` picks as well.
 */
export async function addPinned(
  findings: Differences,
  before: Policy,
  after: Policy,
  compare: (before: Policy, after: Policy) => Promise<Differences>,
): Promise<void> {
  const all = (found: Differences): Undecided[] => [
    ...DIRECTIONS.flatMap((direction) => found[direction].map(({ tool, why }) => ({ tool, direction, why }))),
    ...found.undecided,
  ];
  const between = async (old: string, young: string): Promise<Undecided[]> =>
    all(await compare(withProfile(before, old), withProfile(after, young)));
  const movesIn = async (profile: string): Promise<Undecided[]> => {
    if (after.profiles?.includes(profile)) return between(profile, profile);
    for (const added of after.profiles?.filter((name) => !before.profiles?.includes(name)) ?? []) {
      const isRenamed = (await between(profile, added)).length === 0;
      if (isRenamed) return [];
    }
    return [{ tool: "*", direction: "narrowed", why: "every call is denied, as that profile is gone" }];
  };
  const known = new Set(all(findings).map(({ tool, direction }) => `${direction} ${tool}`));
  for (const profile of before.profiles ?? []) {
    for (const { tool, direction, why } of await movesIn(profile)) {
      if (known.has(`${direction} ${tool}`)) continue;
      known.add(`${direction} ${tool}`);
      findings.undecided.push({ tool, direction, why: `in a session pinned to ${JSON.stringify(profile)}, ${why}` });
    }
  }
}
