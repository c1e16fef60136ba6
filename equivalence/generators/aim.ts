import { type Dict, isDict, isKind } from "../../ir/data.js";
import type { Expression } from "../../ir/expression.js";
import { definitionsOf, type Gate, type Guard, type Policy, type Tool } from "../../ir/policy.js";
import { toolFinder } from "../../ir/resolve.js";
import { requestPath } from "../../ir/traverse.js";
import { type Demand, Gauge } from "../../search/distance.js";
import { withValueAt } from "../../search/places.js";
import { CallGenerator } from "./calls.js";
import type { Dice } from "./dice.js";
import { type Goal, goalsOf } from "./goals.js";
import { MISFITS } from "./pools.js";
import { outsideAnswers, spoilAt } from "./spoil.js";

/** For each request that may be given. It bounds the time that goals out of reach take. */
const STEPS = 20;
/** The steps that a goal gets in each round. */
const ROUNDS = [6, 12, 25, 50, 100];
/** How many earlier requests are looked at for a place to start from. */
const STARTS = 10;

/** The gates that judge a request's form, and not what it asks for. */
export const SHAPE_GATES: readonly Gate[] = ["request", "resolution", "schema", "facts"];
/** Goals on form are many and easy, and would leave a short run no room for the rules. */
const MOST_ON_SHAPE = 0.5;

/** A request, and the calls that it is one of. */
export interface Specimen {
  readonly calls: CallGenerator;
  readonly request: Dict;
}

/** At most `count` requests, each found by changing another step by step until it meets a goal. */
export function aimedRequests(dice: Dice, policy: Policy, count: number): Specimen[] {
  const definitions = definitionsOf(policy);
  const setting = {
    dice,
    policy,
    definitions,
    gauge: new Gauge(definitions),
    findTool: toolFinder(policy),
    stepsLeft: STEPS * count,
  };
  let open: [Climber, Goal][] = [];
  for (const tool of dice.some(policy.tools, count, count)) {
    const climber = new Climber(setting, tool);
    for (const goal of goalsOf(climber.guards, definitions)) if (open.push([climber, goal]) > 4 * count) break;
    if (open.length > 4 * count) break;
  }
  const found = new Map<Dict, CallGenerator>();
  let onShape = 0;
  for (const steps of ROUNDS) {
    open = dice.some(open, open.length, open.length).filter(([climber, goal]) => {
      if (found.size >= count || setting.stepsLeft <= 0) return false;
      const isOnShape = SHAPE_GATES.includes((climber.guards[goal.position] as Guard).gate);
      if (isOnShape && onShape >= MOST_ON_SHAPE * count) return false;
      const request = climber.reach(goal, steps);
      if (request && isOnShape && !found.has(request)) onShape++;
      for (const each of request ? withNullMember(request, goal) : []) found.set(each, climber.callsFor(goal));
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
  readonly definitions: ReadonlyMap<string, Expression>;
  readonly gauge: Gauge;
  readonly findTool: (name: string) => Tool | undefined;
  stepsLeft: number;
}

interface Foothold {
  readonly request: Dict;
  readonly distance: number;
  /** The conditions and earlier guards that stand in the way. */
  readonly obstacles: readonly Demand[];
}

/** Looks for calls of one tool. */
class Climber {
  readonly guards: readonly Guard[];
  /** The requests that met a goal, each with the position of a guard that it gets as far as. */
  private readonly reached = new Map<Dict, number>();
  private readonly calls = new Map<string | null, CallGenerator>();
  private readonly focused = new Map<Goal, CallGenerator>();

  constructor(
    private readonly setting: Setting,
    private readonly tool: Tool,
  ) {
    this.guards = [...setting.policy.entry, ...tool.guards];
  }

  /** The usual calls of the action that the goal's guard belongs to. */
  callsFor({ position }: Goal): CallGenerator {
    const action = this.guards[position]?.decision.action ?? null;
    const calls = this.calls.get(action) ?? this.callsOf(action);
    this.calls.set(action, calls);
    return calls;
  }

  reach(goal: Goal, steps: number): Dict | undefined {
    const { dice } = this.setting;
    const usual = this.callsFor(goal);
    const earlier = [...this.reached.keys()].filter(
      (request) => (this.reached.get(request) as number) >= goal.position,
    );
    let best: Foothold | undefined;
    // Those that met another goal of this very guard are often one step away.
    const close = earlier.filter((request) => this.reached.get(request) === goal.position);
    for (const request of [...dice.some(close, STARTS, STARTS), ...dice.some(earlier, STARTS, STARTS)]) {
      best = this.measure(request, goal, best ? best.distance - 1 : Infinity) ?? best;
      if (best?.distance === 0) return best.request;
    }
    if (!best || dice.chance(0.05)) best = this.measure(usual.draw(dice), goal, Infinity);
    const pickCalls = (): CallGenerator => {
      if (dice.chance(0.3)) return usual;
      const focused =
        this.focused.get(goal) ?? this.callsOf(this.guards[goal.position]?.decision.action ?? null, goal.conditions);
      this.focused.set(goal, focused);
      return focused;
    };
    for (let step = 0; best && best.distance > 0 && step < steps; step++) {
      this.setting.stepsLeft--;
      const changed = this.change(best, pickCalls);
      // Now and then a step back is taken, as two changes may be needed where one alone does harm.
      best = this.measure(changed, goal, best.distance + Number(dice.chance(0.1))) ?? best;
    }
    if (best?.distance !== 0) return undefined;
    this.reached.set(best.request, goal.position);
    return best.request;
  }

  /** The request with a change to something that an obstacle reads. */
  private change({ request, obstacles }: Foothold, pickCalls: () => CallGenerator): unknown {
    const { dice, gauge, definitions } = this.setting;
    const [test, wanted] = dice.pick(gauge.obstacles(dice.pick(obstacles), { request, definitions }));
    const [path] = dice.some(gauge.pathsOf(test), 1, 1);
    if (!path) return undefined;
    if (path.length > 0 && outsideAnswers(path).length === path.length && dice.chance(0.7)) {
      if (test.op === "has" && !wanted) return withValueAt(request, path, dice.pick([undefined, undefined, null]));
      if (test.op === "is" && path[0] !== "sessionFacts" && dice.chance(0.6)) {
        return withValueAt(request, path, dice.pick(MISFITS.filter((value) => isKind(value, test.kind) === wanted)));
      }
    }
    const isOnShape = ["wellFormed", "is", "closed", "filled"].includes(test.op);
    return dice.chance(isOnShape ? 0.6 : 0.15) ? spoilAt(dice, request, path) : pickCalls().redraw(dice, request, path);
  }

  private callsOf(name: string | null, conditions?: readonly Expression[]): CallGenerator {
    const { policy, definitions } = this.setting;
    const route = this.tool.routes.find(({ action }) => action === name) ?? this.tool.routes[0];
    const action = policy.actions.find((each) => each.name === route?.action);
    return new CallGenerator(policy, definitions, this.tool, action, conditions);
  }

  /** Nothing if the request is further from the goal than `limit`, or calls another tool. */
  private measure(request: unknown, { position, conditions }: Goal, limit: number): Foothold | undefined {
    const { definitions, gauge, findTool } = this.setting;
    if (!isDict(request) || typeof request.tool !== "string" || findTool(request.tool) !== this.tool) return undefined;
    const scope = { request, definitions };
    const obstacles: Demand[] = [];
    let distance = 0;
    const isNear = (...demand: Demand): boolean => {
      const part = gauge.measure(demand, scope);
      if (part > 0) obstacles.push(demand);
      distance += part;
      return distance <= limit;
    };
    const isPassed = (this.reached.get(request) ?? -1) >= position;
    return conditions.every((condition) => isNear(condition, true)) &&
      (isPassed || this.guards.slice(0, position).every(({ when }) => isNear(when, false)))
      ? { request, distance, obstacles }
      : undefined;
  }
}
