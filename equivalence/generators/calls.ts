import type { Action, Declaration } from "../../ir/action.js";
import { type Dict, isDict, member } from "../../ir/data.js";
import { grantKey } from "../../ir/decision.js";
import type { Expression, Scalar } from "../../ir/expression.js";
import { scalarsIn } from "../../ir/json.js";
import { getOrInsert } from "../../ir/maps.js";
import { definitionsOf, type Policy, type Tool } from "../../ir/policy.js";
import { ANY_STRING, hintsOf, type ValueHint } from "../../search/hints.js";
import { type RequestPath, valueAt, withMember, withValueAt } from "../../search/places.js";
import { amount, drawAnswer } from "./answers.js";
import type { Dice } from "./dice.js";
import { CHANNELS, NAMES } from "./pools.js";
import { outsideAnswers } from "./spoil.js";
import { ValueGenerator } from "./values.js";

/** Draws one part of a request anew. */
interface Step {
  readonly path: RequestPath;
  /** How many fresh requests take this step, if not all. */
  readonly share?: number;
  readonly draw: (request: Dict, values: ValueGenerator) => Dict;
}

const FOLDERS: Readonly<Record<string, readonly string[]>> = {
  cwd: ["/work", "/work", "/a", "/"],
  home: ["/home/u"],
  project: ["/work", "/work", "/"],
};

/** Gives the calls of an action through a tool, or of the tool's first action. */
export type CallsOf = (tool: Tool, action: string | null) => CallGenerator;

/** Nothing is worked out for a tool until it is drawn. */
export function callsIn(policy: Policy): CallsOf {
  const definitions = definitionsOf(policy);
  const actions = new Map(policy.actions.map((action) => [action.name, action]));
  const made = new Map<object, CallGenerator>();
  return (tool, name) => {
    const route = tool.routes.find(({ action }) => action === name) ?? tool.routes[0];
    const action = route && actions.get(route.action);
    return getOrInsert(made, route ?? tool, () => new CallGenerator(policy, definitions, tool, action));
  };
}

/** Well-formed calls of one action through one tool. */
export class CallGenerator {
  private readonly hint: ValueHint;
  private readonly steps: readonly Step[];

  constructor(
    private readonly policy: Policy,
    private readonly definitions: ReadonlyMap<string, Expression>,
    private readonly tool: Tool,
    readonly action: Action | undefined,
  ) {
    const conditions = [...policy.entry, ...tool.guards].map(({ when }) => when);
    const hint = hintsOf(conditions, definitions);
    const { levels } = policy.callers;
    const actors = policy.callers.actors.map((actor) => actor.name);
    const context = policy.context.filter(
      ({ name }) => hint.at("context").members.has(name) && !Object.hasOwn(FOLDERS, name),
    );
    const grants = tool.guards.flatMap(({ decision }) => (decision.verdict === "ask" ? grantKey(decision) : []));
    const session = hint.at("sessionFacts");
    const name = (values: ValueGenerator, field: string, known: readonly string[]): string =>
      known.length > 0 && values.dice.chance(0.8)
        ? inAnyCase(values.dice, values.dice.pick(known))
        : values.text(hint.at(field), NAMES);
    const declared = (parent: string, declaration: Declaration): Step =>
      inner(parent, declaration.name, (values) => values.member(declaration, hint.at(parent).at(declaration.name)));
    const ofSession = (
      field: string,
      share: number,
      draw: (values: ValueGenerator, place: ValueHint) => unknown,
    ): Step[] => {
      const place = session.members.get(field);
      return place
        ? [inner("sessionFacts", field, (values) => values.dice.maybe(share, () => draw(values, place)))]
        : [];
    };

    this.hint = hint;
    this.steps = [
      ...(tool.glob ? [this.toolName] : []),
      outer("trust", 0.8, (values) => name(values, "trust", [...levels, ...levels.slice(-1), ...levels.slice(-1)])),
      outer("actor", hint.members.has("actor") ? 0.35 : 0.03, (values) => name(values, "actor", actors)),
      outer("taint", 0.25, (values) => values.list(hint.at("taint"), () => values.text(hint.at("taint"), CHANNELS))),
      outer("data", policy.dataClasses.length > 0 ? 0.5 : 0.02, ({ dice }) =>
        dice.chance(0.2) ? [dice.pick(NAMES)] : dice.times(0, 3, () => dice.some(policy.dataClasses, 1)).flat(),
      ),
      ...Object.entries(FOLDERS).map(([field, folders]) =>
        inner("context", field, ({ dice }) => dice.maybe(0.9, () => dice.pick(folders))),
      ),
      ...context.map((declaration) => declared("context", declaration)),
      ...(action?.params ?? []).map((declaration) => declared("args", declaration)),
      ...(action?.open === false ? [] : [this.undeclaredArgument]),
      ...ofSession("now", 0.9, (values, place) => amount(values, place, false)),
      ...ofSession("depth", 0.9, (values, place) => amount(values, place, true)),
      ...ofSession("program", 0.7, (values, place) => values.text(place)),
      ...(grants.length > 0
        ? [inner("sessionFacts", "granted", ({ dice }) => dice.maybe(0.35, () => dice.some(grants, 0, grants.length)))]
        : []),
      ...(action?.facts.length ? [this.answers] : []),
    ];
  }

  draw(dice: Dice): Dict {
    const values = this.valuesFor(dice, []);
    const steps = this.steps.filter(({ share = 1 }) => dice.chance(share));
    return steps.reduce((request: Dict, step) => step.draw(request, values), { tool: this.tool.name });
  }

  /** The request with one part drawn anew. Now and then its answers, which speak of its values, follow. */
  vary(dice: Dice, request: Dict, step = dice.pick(this.steps)): Dict {
    const values = this.valuesFor(dice, scalarsIn([request.args, request.context, request.sessionFacts], 4));
    const varied = step.draw(request, values);
    return this.action?.facts.length && dice.chance(0.3) ? this.answers.draw(varied, values) : varied;
  }

  /** Varies the part of the request that the path leads into, or only what it leads to. */
  redraw(dice: Dice, request: Dict, path: RequestPath): Dict {
    const steps = this.steps.filter((step) => step.path.every((name, depth) => name === (path[depth] ?? name)));
    if (steps.length === 0) return request;
    const varied = this.vary(dice, request, dice.pick(steps));
    // One field of an answer can be taken over only where both requests have the dict that holds it.
    const hasHolder = [request, varied].every((each) => isDict(valueAt(each, path.slice(0, -1))));
    const place = hasHolder ? path : outsideAnswers(path);
    return place.length > 2 && dice.chance(0.6) ? withValueAt(request, place, valueAt(varied, place)) : varied;
  }

  private valuesFor(dice: Dice, earlier: Scalar[]): ValueGenerator {
    return new ValueGenerator(dice, earlier, this.hint.at("args").at(ANY_STRING));
  }

  private readonly toolName: Step = {
    path: ["tool"],
    draw: (request, values) => {
      const { dice } = values;
      if (dice.chance(0.2)) return { ...request, tool: values.text(this.hint.at("tool"), [this.tool.name]) };
      // Part of another tool's name makes a name that both serve.
      const filler = (): string =>
        dice.pick(["", "x", "\n", "\ud800", dice.pick(this.policy.tools).name.replaceAll("*", "")]);
      return { ...request, tool: this.tool.name.replace(/\*/g, filler) };
    },
  };

  private readonly undeclaredArgument: Step = {
    path: ["args"],
    draw: (request, values) => ({
      ...request,
      args: { ...values.members([], this.hint.at("args"), true), ...(request.args as Dict) },
    }),
  };

  private readonly answers = inner("sessionFacts", "answers", (values, request) => {
    const hint = this.hint.at("sessionFacts").at("answers");
    const draw = (): Dict => {
      const answers: Record<string, unknown> = {};
      // A question may be about the answer to an earlier one.
      const sessionFacts = { ...(request.sessionFacts as Dict), answers };
      const scope = { request: { ...request, sessionFacts }, definitions: this.definitions };
      for (const query of this.action?.facts ?? [])
        answers[query.id] = drawAnswer(values, query, hint.at(query.id), this.policy, scope);
      return answers;
    };
    return values.dice.maybe(0.8, draw);
  });
}

function inAnyCase(dice: Dice, name: string): string {
  return dice.pick([name, name, name, name.toUpperCase(), name.toLowerCase()]);
}

/** When it is drawn anew, a field that a request has is now and then left out. */
function outer(field: string, share: number, draw: (values: ValueGenerator) => unknown): Step {
  return {
    path: [field],
    share,
    draw: (request, values) =>
      withMember(request, field, request[field] !== undefined && values.dice.chance(0.4) ? undefined : draw(values)),
  };
}

function inner(parent: string, field: string, draw: (values: ValueGenerator, request: Dict) => unknown): Step {
  return {
    path: [parent, field],
    draw: (request, values) => {
      const members = withMember((member(request, parent) ?? {}) as Dict, field, draw(values, request));
      return withMember(request, parent, Object.keys(members).length > 0 ? members : undefined);
    },
  };
}
