import { or } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import type { Policy } from "../../ir/policy.js";
import { substitute } from "../../ir/traverse.js";
import { withProfile } from "../../runtime/ledger/pinned.js";
import type { Comparison } from "./comparison.js";
import { DIRECTIONS, type Differences, type Direction } from "./findings.js";

// What shows only in a session that an operator has pinned. No request or episode can hold a pin, so it is structural.

/** A guard also stops a call if it would in the pinned profile. */
function pinnedTo(policy: Policy, profile: string): Policy {
  const pinnedName = (name: string): string => `${name}_if_pinned`;
  const asPinned = (expression: Expression): Expression =>
    substitute(expression, (node) => (node.op === "definition" ? { ...node, name: pinnedName(node.name) } : undefined));
  const twins = withProfile(policy, profile).definitions.map(({ name, value }) => ({
    name: pinnedName(name),
    value: asPinned(value),
  }));
  const tools = policy.tools.map((tool) => ({
    ...tool,
    guards: tool.guards.map((guard) => {
      const twin = asPinned(guard.when);
      return twin === guard.when ? guard : { ...guard, when: or(guard.when, twin) };
    }),
  }));
  return { ...policy, definitions: [...policy.definitions, ...twins], tools };
}

export async function addPinned(
  comparison: Comparison,
  compare: (before: Policy, after: Policy) => Promise<Differences>,
): Promise<void> {
  const { findings, subjects } = comparison;
  const [{ policy: before }, { policy: after }] = subjects;
  const between = (old: string, young: string): Promise<Differences> =>
    compare(pinnedTo(before, old), pinnedTo(after, young));
  const isRenamed = async (profile: string): Promise<boolean> => {
    for (const added of after.profiles?.filter((name) => !before.profiles?.includes(name)) ?? [])
      if (Object.values(await between(profile, added)).flat().length === 0) return true;
    return false;
  };
  const isKnown = (tool: string, direction: Direction): boolean =>
    [...findings[direction], ...findings.undecided.filter((each) => each.direction === direction)].some(
      (each) => each.tool === tool,
    );

  for (const pinned of before.profiles ?? []) {
    const where = `in a session pinned to ${JSON.stringify(pinned)}`;
    if (!after.profiles?.includes(pinned)) {
      if (await isRenamed(pinned)) continue;
      const shown = await comparison.decide({ tool: comparison.pairs[0]?.region.label ?? "*" });
      const why = `${where}, every call is denied, as that profile is gone`;
      findings.narrowed.push({ ...shown, tool: "*", why, pinned, structural: true });
      continue;
    }
    const found = await between(pinned, pinned);
    for (const direction of DIRECTIONS) {
      for (const { tool, why, request, episode = { steps: [] } } of found[direction]) {
        if (isKnown(tool, direction)) continue;
        const shown = request
          ? await comparison.decide(request)
          : (await comparison.play(episode))(episode.steps.length - 1);
        findings[direction].push({ ...shown, why: `${where}, ${why}`, pinned, structural: true });
      }
    }
    for (const { tool, direction, why } of found.undecided)
      if (!isKnown(tool, direction)) findings.undecided.push({ tool, direction, why: `${where}, ${why}` });
  }
}
