import { type Dict, isDict } from "../../ir/data.js";
import { FOUNDATIONS, type Policy, type Tool } from "../../ir/policy.js";
import { guardFinder } from "../../ir/reference.js";
import { withValueAt } from "../../search/places.js";
import { aimedRequests, type Specimen } from "./aim.js";
import { callsIn } from "./calls.js";
import { type Dice, drawWithSeed } from "./dice.js";
import { NAMES } from "./pools.js";
import { FIELDS, partsOf, SESSION_FIELDS, spoil, spoilPart } from "./spoil.js";

function spoilt(dice: Dice, request: Dict): unknown {
  if (!dice.chance(0.015)) {
    const once = spoil(dice, request);
    // Only a request with two faults shows which of them is reported first.
    return isDict(once) && dice.chance(0.3) ? spoil(dice, once) : once;
  }
  const tool = request.tool as string;
  return { ...request, tool: dice.pick([`${tool} `, tool.toUpperCase(), tool.slice(1), "", dice.pick(NAMES)]) };
}

const AIMED_SHARE = 0.8;
const SPOILT_SHARE = 0.18;
const RESPELT_ACTIONS = 8;

/** How often a request that was given already is drawn again. A small policy may have few to give. */
const REDRAWS = 8;

/** Requests for a policy: first those aimed at its guards, then neighbours of those and fresh ones, some spoilt. */
export function sampleRequests(policy: Policy, count: number, seed: number): unknown[] {
  const [callsOf, findGuard] = [callsIn(policy), guardFinder(policy)];
  return drawWithSeed(seed, (dice) => {
    const aimed = aimedRequests(dice, policy, callsOf, Math.floor(count * AIMED_SHARE));
    const sound = aimed.filter(({ request }) => !FOUNDATIONS.includes(findGuard(request)?.gate ?? "request"));
    const ofEachAction = [...new Map(sound.map(({ calls, request }) => [calls, request])).values()];
    const first = [
      ...aimed.map(({ request }) => request),
      ...ofEachAction.slice(0, 1).flatMap(gateEdges),
      ...ofEachAction.slice(0, RESPELT_ACTIONS).flatMap((request) => withCallersRespelt(request, policy)),
    ].values();
    const owed = dice.some(spoiltOnce(sound), count, count);
    const drawFresh = (tool: Tool): Specimen => {
      const calls = callsOf(tool, dice.any(tool.routes)?.action ?? null);
      return { calls, request: calls.draw(dice) };
    };
    const drawAnother = (): unknown => {
      if (policy.tools.length === 0) return spoil(dice, { tool: dice.pick(NAMES) });
      const parent = sound.length > 0 && dice.chance(0.65) ? dice.pick(sound) : undefined;
      const { request } = parent ?? drawFresh(dice.pick(policy.tools));
      if (dice.chance(SPOILT_SHARE)) return owed.length > 0 && dice.chance(0.7) ? owed.pop() : spoilt(dice, request);
      return parent ? parent.calls.vary(dice, request) : request;
    };
    const given = new Set<string>();
    return dice.times(count, count, () => {
      for (let redraws = 0; ; redraws++) {
        const request = first.next().value ?? drawAnother();
        if (given.size < given.add(JSON.stringify(request)).size || redraws >= REDRAWS) return request;
      }
    });
  });
}

/** Chance alone seldom spoils a given field deep in a request, so each that a tool has is spoilt once. */
function spoiltOnce(specimens: readonly Specimen[]): unknown[] {
  const parts = specimens.flatMap(({ request }) =>
    Array.from(partsOf(request), (part) => [JSON.stringify([request.tool, part.path]), part] as const),
  );
  return [...new Map(parts).values()].filter(({ path }) => path.length > 1).flatMap(spoilPart);
}

/** The request with each field null, each list mistyped, and each number of the session at and past the gate's limits. */
function gateEdges(request: Dict): Dict[] {
  const withFact = (name: string, value: unknown): Dict => withValueAt(request, ["sessionFacts", name], value);
  return [
    ...[0, -1, 2 ** 53, 2 ** 53 + 2].flatMap((value) => [withFact("now", value), withFact("depth", value)]),
    // Few policies read it, so few other requests have it.
    withFact("program", "a"),
    ...FIELDS.map((name) => ({ ...request, [name]: null })),
    // A backend may have a short way for a request with few fields.
    ...["taint", "data"].map((name) => ({ tool: request.tool, args: request.args, [name]: [1] })),
    ...SESSION_FIELDS.map((name) => withFact(name, null)),
  ];
}

/** The request from each level and each actor, named in other letter cases. */
function withCallersRespelt({ actor: _actor, trust: _trust, ...request }: Dict, { callers }: Policy): Dict[] {
  const respelt = (name: string): string[] => [name.toUpperCase(), name.toLowerCase()].filter((each) => each !== name);
  return [
    ...callers.levels.flatMap(respelt).map((trust) => ({ ...request, trust })),
    ...callers.actors.flatMap(({ name }) => respelt(name)).map((actor) => ({ ...request, actor })),
  ];
}
