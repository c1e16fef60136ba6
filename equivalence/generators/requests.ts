import type fc from "fast-check";
import { type Dict, isDict } from "../../ir/data.js";
import { holds, type Scope } from "../../ir/evaluate.js";
import type { Expression } from "../../ir/expression.js";
import { definitionsOf, type Policy } from "../../ir/policy.js";
import { isRequest } from "../../ir/request.js";
import { toolFinder } from "../../ir/resolve.js";
import { aimedRequests } from "./aim.js";
import { Calls } from "./calls.js";
import { type Dice, drawn, drawWithSeed } from "./dice.js";
import { NAMES } from "./pools.js";
import { spoil, spoilEach, withValueAt } from "./spoil.js";

/** A well-formed request, and what it came from. */
interface Specimen {
  readonly calls: Calls;
  readonly request: Dict;
}

/** Gives the draw of a fresh call. Nothing is worked out for a tool until it is drawn. */
function specimensOf(policy: Policy): (dice: Dice) => Specimen | undefined {
  const definitions = definitionsOf(policy);
  const actions = new Map(policy.actions.map((action) => [action.name, action]));
  const targets = policy.tools.flatMap((tool) =>
    (tool.routes.length > 0 ? tool.routes : [undefined]).map((route) => {
      let calls: Calls | undefined;
      return (): Calls => (calls ??= new Calls(policy, definitions, tool, route && actions.get(route.action)));
    }),
  );
  return (dice) => {
    const calls = dice.some(targets.length > 0 ? [dice.pick(targets)] : [], 1, 1)[0]?.();
    return calls && { calls, request: calls.draw(dice) };
  };
}

function finish(dice: Dice, specimen: Specimen | undefined): unknown {
  if (!specimen) return spoil(dice, { tool: dice.pick(NAMES) });
  const { request } = specimen;
  if (!dice.chance(0.015)) {
    const spoilt = spoil(dice, request);
    // Only a request with two faults shows which of them is reported first.
    return isDict(spoilt) && dice.chance(0.3) ? spoil(dice, spoilt) : spoilt;
  }
  const tool = request.tool as string;
  return { ...request, tool: dice.pick([`${tool} `, tool.toUpperCase(), tool.slice(1), "", dice.pick(NAMES)]) };
}

const SPOILT_SHARE = 0.25;

/** Independent requests aimed at a policy: JSON, and mostly valid enough to reach its rules. */
export function requestsFor(policy: Policy): fc.Arbitrary<unknown> {
  const drawSpecimen = specimensOf(policy);
  return drawn((dice) => {
    const specimen = drawSpecimen(dice);
    return specimen && !dice.chance(SPOILT_SHARE) ? specimen.request : finish(dice, specimen);
  });
}

const AIMED_SHARE = 0.6;

/** Requests for a policy: first those aimed at its guards, then as many that explore it as make up the count. */
export function sampleRequests(policy: Policy, count: number, seed: number): unknown[] {
  const aimed = drawWithSeed(seed, (dice) => aimedRequests(dice, policy, Math.floor(count * AIMED_SHARE)));
  const first = [...aimed, ...aimed.filter(isRequest).slice(0, 1).flatMap(gateEdges)].slice(0, count);
  return [...first, ...exploringRequests(policy, count - first.length, seed)];
}

/** The request with each number of the session at, and just past, the limits that the request gate sets. */
function gateEdges(request: Dict): Dict[] {
  const withValue = (value: number): Dict[] =>
    ["now", "depth"].map((name) => withValueAt(request, ["sessionFacts", name], value));
  return [0, -1, 2 ** 53, 2 ** 53 + 2].flatMap(withValue);
}

/**
 * Requests that explore a policy. One that takes a new way through the guards is kept, and later ones differ from a
 * kept one in a single part. That reaches deep conditions, and puts requests on either side of each.
 */
function exploringRequests(policy: Policy, count: number, seed: number): unknown[] {
  const drawSpecimen = specimensOf(policy);
  const wayOf = wayFinder(policy);
  const ways = new Set<string>();
  const kept: Specimen[] = [];
  // Chance alone seldom spoils a given field deep in a request, so each is spoilt once for certain.
  const owed: unknown[] = [];
  const places = new Map<Calls, Set<string>>();
  const keep = (specimen: Specimen): void => {
    kept.push(specimen);
    const seen = places.get(specimen.calls) ?? new Set();
    places.set(specimen.calls, seen);
    for (const [place, requests] of spoilEach(specimen.request)) {
      if (!seen.has(place)) owed.push(...requests);
      seen.add(place);
    }
  };
  return drawWithSeed(seed, (dice) =>
    dice.times(count, count, () => {
      const parent = kept.length > 0 && dice.chance(0.65) ? dice.pick(kept) : undefined;
      if (dice.chance(SPOILT_SHARE)) {
        return owed.length > 0 && dice.chance(0.7) ? owed.pop() : finish(dice, parent ?? drawSpecimen(dice));
      }
      const specimen = parent ? { ...parent, request: parent.calls.vary(dice, parent.request) } : drawSpecimen(dice);
      if (!specimen) return finish(dice, specimen);
      const way = wayOf(specimen.request);
      if (way !== undefined && !ways.has(way)) {
        ways.add(way);
        keep(specimen);
      }
      return specimen.request;
    }),
  );
}

/** Gives the truth of each test that a request meets on the way to its decision, unless its shape stops it. */
function wayFinder(policy: Policy): (request: Dict) => string | undefined {
  const definitions = definitionsOf(policy);
  const findTool = toolFinder(policy);
  return (request) => {
    const scope: Scope = { request, definitions };
    const tool = findTool(request.tool as string);
    let way = `${tool?.name} `;
    const trace = (node: Expression): boolean => {
      if (node.op === "and") return node.operands.every(trace);
      if (node.op === "or") return node.operands.some(trace);
      if (node.op === "not") return !trace(node.operands[0]);
      if (node.op === "definition") return trace(definitions.get(node.name) as Expression);
      const result = holds(node, scope);
      way += Number(result);
      return result;
    };
    for (const { when, gate } of [...policy.entry, ...(tool?.guards ?? [])]) {
      const isOnShape = gate === "request" || gate === "resolution" || gate === "schema";
      if (isOnShape ? holds(when, scope) : trace(when)) return isOnShape ? undefined : way;
    }
    return undefined;
  };
}
