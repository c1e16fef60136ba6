import { type Dict, isDict } from "../../ir/data.js";
import { definitionsOf, type Policy } from "../../ir/policy.js";
import { guardFinder } from "../../ir/reference.js";
import { withValueAt } from "../../search/places.js";
import { aimedRequests, SHAPE_GATES, type Specimen } from "./aim.js";
import { CallGenerator } from "./calls.js";
import { type Dice, drawWithSeed } from "./dice.js";
import { NAMES } from "./pools.js";
import { partsOf, spoil, spoilPart } from "./spoil.js";

/** Gives the draw of a fresh call. Nothing is worked out for a tool until it is drawn. */
function specimensOf(policy: Policy): (dice: Dice) => Specimen | undefined {
  const definitions = definitionsOf(policy);
  const actions = new Map(policy.actions.map((action) => [action.name, action]));
  const targets = policy.tools.flatMap((tool) =>
    (tool.routes.length > 0 ? tool.routes : [undefined]).map((route) => {
      let calls: CallGenerator | undefined;
      return (): CallGenerator =>
        (calls ??= new CallGenerator(policy, definitions, tool, route && actions.get(route.action)));
    }),
  );
  return (dice) => {
    const calls = dice.some(targets.length > 0 ? [dice.pick(targets)] : [], 1, 1)[0]?.();
    return calls && { calls, request: calls.draw(dice) };
  };
}

function spoilt(dice: Dice, specimen: Specimen | undefined): unknown {
  if (!specimen) return spoil(dice, { tool: dice.pick(NAMES) });
  const { request } = specimen;
  if (!dice.chance(0.015)) {
    const once = spoil(dice, request);
    // Only a request with two faults shows which of them is reported first.
    return isDict(once) && dice.chance(0.3) ? spoil(dice, once) : once;
  }
  const tool = request.tool as string;
  return { ...request, tool: dice.pick([`${tool} `, tool.toUpperCase(), tool.slice(1), "", dice.pick(NAMES)]) };
}

const AIMED_SHARE = 0.6;
const SPOILT_SHARE = 0.18;

/** Requests for a policy: first those aimed at its guards, then neighbours of those and fresh ones, some spoilt. */
export function sampleRequests(policy: Policy, count: number, seed: number): unknown[] {
  const [drawSpecimen, findGuard] = [specimensOf(policy), guardFinder(policy)];
  return drawWithSeed(seed, (dice) => {
    const aimed = aimedRequests(dice, policy, Math.floor(count * AIMED_SHARE));
    const sound = aimed.filter(({ request }) => !SHAPE_GATES.includes(findGuard(request)?.gate ?? "request"));
    const first = [...aimed.map(({ request }) => request), ...(sound[0] ? gateEdges(sound[0].request) : [])];
    const owed = dice.some(spoiltOnce(sound), count, count);
    const drawAnother = (): unknown => {
      const parent = sound.length > 0 && dice.chance(0.65) ? dice.pick(sound) : undefined;
      const specimen = parent ?? drawSpecimen(dice);
      if (!specimen || dice.chance(SPOILT_SHARE))
        return owed.length > 0 && dice.chance(0.7) ? owed.pop() : spoilt(dice, specimen);
      return parent ? parent.calls.vary(dice, parent.request) : specimen.request;
    };
    return dice.times(count, count, (index) => first[index] ?? drawAnother());
  });
}

/** Chance alone seldom spoils a given field deep in a request, so each that a tool has is spoilt once. */
function spoiltOnce(specimens: readonly Specimen[]): unknown[] {
  const parts = specimens.flatMap(({ request }) =>
    Array.from(partsOf(request), (part) => [JSON.stringify([request.tool, part.path]), part] as const),
  );
  return [...new Map(parts).values()].filter(({ path }) => path.length > 1).flatMap(spoilPart);
}

/** The request with each number of the session at, and just past, the limits that the request gate sets. */
function gateEdges(request: Dict): Dict[] {
  const withValue = (value: number): Dict[] =>
    ["now", "depth"].map((name) => withValueAt(request, ["sessionFacts", name], value));
  // Few policies read these two, so few other requests have them.
  const withRareFields = withValueAt({ ...request, data: null }, ["sessionFacts", "program"], "a");
  return [...[0, -1, 2 ** 53, 2 ** 53 + 2].flatMap(withValue), withRareFields];
}
