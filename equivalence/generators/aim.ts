import { type Dict, isDict, isKind } from "../../ir/data.js";
import { definitionsOf, FOUNDATIONS, type Guard, type Policy, type Tool } from "../../ir/policy.js";
import { toolFinder } from "../../ir/resolve.js";
import { ADDRESS_TESTS } from "../../ir/text.js";
import { requestPath } from "../../ir/traverse.js";
import { type Demand, Gauge } from "../../search/distance.js";
import { flippingValues } from "../../search/flip.js";
import { valueAt, withValueAt } from "../../search/places.js";
import type { CallGenerator, CallsOf } from "./calls.js";
import type { Dice } from "./dice.js";
import { type Goal, goalsOf } from "./goals.js";
import { MISFITS } from "./pools.js";
import { outsideAnswers, spoil, WRONG_ANSWERS, withStrayAddress } from "./spoil.js";

/** For each request that may be given. It bounds the time that goals out of reach take. */
const STEPS = 30;
/** The steps that a goal gets in each round, and how many times as many for each kind, in the order of their turns. */
const ROUNDS = [6, 12, 25, 50];
const EFFORT: Readonly<Record<Goal["kind"], number>> = { main: 4, pair: 4, case: 1 };
/** How many earlier requests are looked at for a place to start from, or for values to borrow. */
const STARTS = 8;

/** Goals on a request's form are many and easy, and would leave a short run no room for the rules. */
const MOST_ON_FORM = 0.4;

/** A request, and the calls that it is one of. */
export interface Specimen {
  readonly calls: CallGenerator;
  readonly request: Dict;
}

/** At most `count` requests, each found by changing another step by step until it meets a goal. */
export function aimedRequests(dice: Dice, policy: Policy, callsOf: CallsOf, count: number): Specimen[] {
  const [gauge, findTool] = [new Gauge(definitionsOf(policy)), toolFinder(policy)];
  const found = new Map<Dict, CallGenerator>();
  const setting = { dice, policy, gauge, findTool, found, stepsLeft: STEPS * count };
  let open: [Climber, Goal][] = [];
  for (const tool of dice.some(policy.tools, count)) {
    const climber = new Climber(setting, tool);
    for (const goal of goalsOf(climber.guards, gauge.definitions)) if (open.push([climber, goal]) > 4 * count) break;
    if (open.length > 4 * count) break;
  }
  let onForm = 0;
  for (const steps of ROUNDS) {
    const shuffled = dice.some(open, open.length);
    const inTurn = Object.keys(EFFORT).flatMap((kind) => shuffled.filter(([, goal]) => goal.kind === kind));
    open = inTurn.filter(([climber, goal]) => {
      if (found.size >= count || setting.stepsLeft <= 0) return false;
      const { gate, decision } = climber.guards[goal.position] as Guard;
      const isOnForm = FOUNDATIONS.includes(gate);
      if (isOnForm && onForm >= MOST_ON_FORM * count) return false;
      const calls = callsOf(climber.tool, decision.action);
      const request = climber.reach(goal, calls, EFFORT[goal.kind] * steps);
      if (request && isOnForm && !found.has(request)) onForm++;
      for (const each of request ? withNullMember(request, goal) : []) found.set(each, calls);
      return !request;
    });
  }
  return Array.from(found, ([request, calls]) => ({ request, calls })).slice(0, count);
}

/** No condition tells a null member from none, so a dict that must be closed is also given one. */
function withNullMember(request: Dict, { conditions: [first] }: Goal): Dict[] {
  const path = first?.op === "closed" && requestPath(first.operands[0]);
  return path ? [request, withValueAt(request, [...path, "stray"], null)] : [request];
}

interface Setting {
  readonly dice: Dice;
  readonly policy: Policy;
  readonly gauge: Gauge;
  readonly findTool: (name: string) => Tool | undefined;
  readonly found: ReadonlyMap<Dict, unknown>;
  stepsLeft: number;
}

interface Foothold {
  readonly request: Dict;
  readonly distance: number;
  /** Of the goal's conditions and the earlier guards, those that stand in the way. */
  readonly unmet: readonly Demand[];
}

/** Looks for calls of one tool. */
class Climber {
  readonly guards: readonly Guard[];
  /** The requests that met a goal, each with the position of a guard that it gets as far as. */
  private readonly reached = new Map<Dict, number>();

  constructor(
    private readonly setting: Setting,
    readonly tool: Tool,
  ) {
    this.guards = [...setting.policy.entry, ...tool.guards];
  }

  reach(goal: Goal, calls: CallGenerator, steps: number): Dict | undefined {
    const { dice } = this.setting;
    const earlier = [...this.reached].filter(([, position]) => position >= goal.position);
    // A guard that nothing has got as far as may be out of reach, and its many goals would use up the steps.
    if (earlier.length === 0 && goal.kind !== "main") return undefined;
    const reachedWithin = (most: number): Dict[] =>
      earlier.filter(([, position]) => position <= most).map(([request]) => request);
    let best: Foothold | undefined;
    // Those that met another goal of this very guard, or one of the next, are often one step away.
    const starts = [0, 1, Infinity].flatMap((span) => dice.some(reachedWithin(goal.position + span), STARTS));
    // Of two that are as near, one may lack what is hard to find, so each round takes them in another order.
    for (const request of dice.some(starts, starts.length)) {
      best = this.measure(request, goal, best ? best.distance - 1 : Infinity) ?? best;
      if (best?.distance === 0) return best.request;
    }
    if (!best || dice.chance(0.05)) best = this.measure(calls.draw(dice), goal, Infinity);
    for (let step = 0; best && best.distance > 0 && step < steps; step++) {
      this.setting.stepsLeft--;
      const changed = (dice.chance(0.3) && this.borrow(best)) || this.change(best, calls);
      // Now and then a step back is taken, as two changes may be needed where one alone does harm.
      best = this.measure(changed, goal, best.distance + Number(dice.chance(0.2))) ?? best;
    }
    if (best?.distance !== 0) return undefined;
    this.reached.set(best.request, goal.position);
    return best.request;
  }

  /** The request with all that an unmet condition reads taken from one that meets it, which may have been hard to find. */
  private borrow({ request, unmet }: Foothold): Dict | undefined {
    const { dice, gauge, found } = this.setting;
    const demand = dice.pick(unmet);
    const lender = dice.some([...found.keys()], STARTS).find((each) => gauge.measure(demand, each) === 0);
    const paths = gauge.pathsOf(demand[0]).filter((path) => path.length > 0);
    return (
      lender && paths.map(outsideAnswers).reduce((to, path) => withValueAt(to, path, valueAt(lender, path)), request)
    );
  }

  /** The request with a change to something that a test in the way reads: searched for, spoilt or drawn anew. */
  private change({ request, unmet }: Foothold, calls: CallGenerator): unknown {
    const { dice, gauge, policy } = this.setting;
    const demand = dice.pick(gauge.obstacles(dice.pick(unmet), request));
    const [test, wanted] = demand;
    const path = dice.any(gauge.pathsOf(test));
    if (!path) return undefined;
    if (path.length > 0 && outsideAnswers(path).length === path.length && dice.chance(0.7)) {
      if (test.op === "has" && !wanted) return withValueAt(request, path, dice.pick([undefined, undefined, null]));
      if (test.op === "is" && path[0] !== "sessionFacts" && dice.chance(0.6)) {
        return withValueAt(request, path, dice.pick(MISFITS.filter((value) => isKind(value, test.kind) === wanted)));
      }
    }
    // Of what is inside an answer, only a field whose kind a guard tests may have a wrong one.
    if (test.op === "is" && outsideAnswers(path).length < path.length && dice.chance(0.8))
      return withValueAt(
        request,
        path,
        dice.pick(WRONG_ANSWERS.filter((value) => isKind(value, test.kind) === wanted)),
      );
    const needsStray = wanted ? Object.hasOwn(ADDRESS_TESTS, test.op) : test.op === "closed";
    if (needsStray && dice.chance(0.5)) return withStrayAddress(dice, request, path);
    const isOnForm = ["wellFormed", "is", "closed", "filled"].includes(test.op);
    if (dice.chance(isOnForm ? 0.6 : 0.15)) return spoil(dice, request, path);
    const [root, name] = path;
    if ((root === "args" || root === "context") && name !== undefined && test.op !== "has" && dice.chance(0.3)) {
      const declaration = (root === "args" ? calls.action?.params : policy.context)?.find((each) => each.name === name);
      const values = flippingValues(gauge, demand, request, { root, name, declaration });
      if (values.length > 0) return withValueAt(request, [root, name], dice.pick(values));
    }
    return calls.redraw(dice, request, path);
  }

  /** Nothing if the request is further from the goal than `limit`, or calls another tool. */
  private measure(request: unknown, { position, conditions }: Goal, limit: number): Foothold | undefined {
    const { gauge, findTool } = this.setting;
    if (!isDict(request) || typeof request.tool !== "string" || findTool(request.tool) !== this.tool) return undefined;
    const unmet: Demand[] = [];
    let distance = 0;
    const isNear = (...demand: Demand): boolean => {
      const part = gauge.measure(demand, request);
      if (part > 0) unmet.push(demand);
      distance += part;
      return distance <= limit;
    };
    const isPassed = (this.reached.get(request) ?? -1) >= position;
    return conditions.every((condition) => isNear(condition, true)) &&
      (isPassed || this.guards.slice(0, position).every(({ when }) => isNear(when, false)))
      ? { request, distance, unmet }
      : undefined;
  }
}
