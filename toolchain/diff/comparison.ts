import { decidedBy, givesVerdict } from "../../analysis/guards.js";
import type { Solver } from "../../analysis/index.js";
import { guardsOf, isFromSession, type Served } from "../../analysis/sessions.js";
import { Subject } from "../../analysis/subject.js";
import { loadEngine } from "../../backends/index.js";
import type { Action } from "../../ir/action.js";
import { withClock } from "../../ir/clock.js";
import { and, not, or } from "../../ir/construct.js";
import type { Decision } from "../../ir/decision.js";
import type { Expression } from "../../ir/expression.js";
import type { Gate, Policy } from "../../ir/policy.js";
import type { Request } from "../../ir/request.js";
import type { LoadedPolicy } from "../../runtime/index.js";
import { toEpisode } from "../inputs/episode.js";
import { createSimulator } from "../simulate.js";
import { both, type Difference, type Differences, type Direction, hasMoved, type WrittenEpisode } from "./findings.js";
import { type Region, regionsOf } from "./regions.js";

/** An action as each policy has it, and tool names that lead to it in both. */
export interface Pair {
  readonly region: Region;
  readonly actions: readonly [before: Action, after: Action];
}

export type Shown = Pick<Difference, "tool" | "request" | "episode" | "before" | "after">;

/** For one finding. They are counted, not timed, so that a slow machine finds the same. */
const MAX_STEPS_PLAYED = 20_000;

/** Two policies side by side, and what has been found between them. */
export class Comparison {
  readonly findings: Differences = { widened: [], narrowed: [], undecided: [] };
  readonly subjects: readonly [before: Subject, after: Subject];
  readonly regions: readonly Region[];
  readonly pairs: Pair[] = [];
  readonly readsClock: boolean;
  #loaded: Promise<[LoadedPolicy, LoadedPolicy]> | undefined;

  static async of(before: Policy, after: Policy, solver: Solver): Promise<Comparison> {
    const comparison = new Comparison(before, after, solver);
    for (const region of comparison.regions) await comparison.#addPairs(region);
    return comparison;
  }

  private constructor(
    before: Policy,
    after: Policy,
    readonly solver: Solver,
  ) {
    this.subjects = [new Subject(before, solver.interner), new Subject(after, solver.interner)];
    this.readsClock = before.readsClock || after.readsClock;
    this.regions = regionsOf(before, after);
  }

  served({ tools }: Region): readonly [Served, Served] {
    return both(this.subjects, (subject, side) => ({ subject, tool: tools[side] }));
  }

  /** A call under these names that a session could make, and that comes as far as the tool's guards in both policies. */
  isCallOf(region: Region): Expression {
    const served = this.served(region);
    return and(region.condition(), isFromSession(served), ...served.map(({ subject }) => subject.passesEntry));
  }

  /** Each policy gives the call one of these verdicts. */
  gets(region: Region, ...verdicts: Decision["verdict"][]): Expression {
    return and(...this.served(region).map((each) => givesVerdict(guardsOf(each), ...verdicts)));
  }

  /** Neither policy stops the call at this gate. */
  passes(region: Region, at: Gate): Expression {
    return not(or(...this.served(region).map((each) => decidedBy(guardsOf(each), ({ gate }) => gate === at))));
  }

  /** A call that each policy takes for its own of the two actions. */
  isCallOfAction(pair: Pair): Expression {
    return and(this.isCallOf(pair.region), this.#routesTo(pair));
  }

  isAllowed(pair: Pair): Expression {
    return and(this.isCallOfAction(pair), this.gets(pair.region, "allow"));
  }

  /** As `ahc decide` would. */
  async decide(request: Request): Promise<Shown> {
    const timed = this.readsClock ? withClock(request) : request;
    const [before, after] = both(await this.#load(), ({ engine }) => engine.decide(timed));
    return { tool: request.tool, request, before, after };
  }

  /** As `ahc simulate` would: each step, with the episode up to it. */
  async play(episode: WrittenEpisode): Promise<(index: number) => Shown> {
    const written = JSON.parse(JSON.stringify({ id: "witness", ...episode })) as WrittenEpisode;
    const loaded = await this.#load();
    const [before, after] = await Promise.all(both(loaded, (each) => createSimulator(each)(toEpisode(written, 1))));
    return (index) => ({
      tool: written.steps[index]?.tool ?? "",
      get episode() {
        return { ...written, steps: written.steps.slice(0, index + 1) };
      },
      before: before[index]?.decision as Decision,
      after: after[index]?.decision as Decision,
    });
  }

  /** The first of the episodes that shows a move, cut off where it does. */
  async firstMove(direction: Direction, episodes: AsyncIterable<WrittenEpisode>): Promise<Shown | undefined> {
    const deadline = this.solver.nextDeadline();
    let played = 0;
    for await (const episode of episodes) {
      const upTo = await this.play(episode);
      for (const index of episode.steps.keys()) {
        const shown = upTo(index);
        if (hasMoved(direction, shown.before, shown.after)) return shown;
      }
      played += episode.steps.length;
      if (played > MAX_STEPS_PLAYED || performance.now() > deadline) break;
    }
    return undefined;
  }

  #routesTo({ region, actions }: Pair): Expression {
    return and(...both(this.served(region), ({ subject, tool }, side) => subject.routesTo(tool, actions[side].name)));
  }

  #load(): Promise<[LoadedPolicy, LoadedPolicy]> {
    this.#loaded ??= Promise.all(
      both(this.subjects, async ({ policy }) => ({ policy, engine: await loadEngine(policy) })),
    );
    return this.#loaded;
  }

  /** An edit to `tools` or `predicates` can lead a call to another action than before. */
  async #addPairs(region: Region): Promise<void> {
    const served = this.served(region);
    const [old, young] = both(served, ({ subject, tool }) => subject.actionsOf(tool));
    const routesAlike = new Set(served.map(({ subject, tool }) => subject.fingerprint(tool?.routes))).size === 1;
    const namesAlike = region.isExact || region.tools[0]?.name === region.tools[1]?.name;
    const isCertain = namesAlike && (routesAlike || old.length * young.length === 1);
    for (const actions of old.flatMap((action) => young.map((other) => [action, other] as const))) {
      if (routesAlike && actions[0].name !== actions[1].name) continue;
      const pair = { region, actions };
      const isRouted = and(region.condition(), this.#routesTo(pair), this.passes(region, "resolution"));
      if (isCertain || (await this.solver.find(isRouted)).status !== "none") this.pairs.push(pair);
    }
  }
}
