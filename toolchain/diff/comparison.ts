import { loadEngine } from "../../backends/index.js";
import { givesVerdict } from "../../equivalence/solver/guards.js";
import type { Solver } from "../../equivalence/solver/index.js";
import { isFromSession, type Served } from "../../equivalence/solver/sessions.js";
import { Subject } from "../../equivalence/solver/subject.js";
import type { Action } from "../../ir/action.js";
import { withClock } from "../../ir/clock.js";
import { and } from "../../ir/construct.js";
import type { Decision } from "../../ir/decision.js";
import type { Expression } from "../../ir/expression.js";
import type { Policy } from "../../ir/policy.js";
import type { Request } from "../../ir/request.js";
import type { LoadedPolicy } from "../../runtime/index.js";
import { toEpisode } from "../inputs/episode.js";
import { createSimulator } from "../simulate.js";
import { type Direction, type Finding, type Findings, hasMoved, type WrittenEpisode } from "./findings.js";
import { type Region, regionsOf } from "./regions.js";

/** An action as each policy has it, and tool names that lead to it in both. */
export interface Pair {
  readonly region: Region;
  readonly actions: readonly [before: Action, after: Action];
}

export type Shown = Pick<Finding, "tool" | "request" | "episode" | "before" | "after">;

/** How long episodes are tried for one finding. */
const EPISODE_MILLISECONDS = 3000;

/** Two policies side by side, and what has been found between them. */
export class Comparison {
  readonly findings: Findings = { widened: [], narrowed: [], undecided: [] };
  readonly subjects: readonly [before: Subject, after: Subject];
  readonly regions: readonly Region[];
  readonly pairs: readonly Pair[];
  #loaded: Promise<LoadedPolicy[]> | undefined;

  constructor(
    before: Policy,
    after: Policy,
    readonly solver: Solver,
  ) {
    this.subjects = [new Subject(before, solver.interner), new Subject(after, solver.interner)];
    this.regions = regionsOf(before, after);
    this.pairs = this.regions.flatMap((region) => this.#pairsIn(region));
  }

  served({ tools }: Region): readonly [Served, Served] {
    const [before, after] = this.subjects;
    return [
      { subject: before, tool: tools[0] },
      { subject: after, tool: tools[1] },
    ];
  }

  /** A call of the action that both policies, or the one on `side`, allow. */
  isAllowed({ region, actions }: Pair, side?: 0 | 1): Expression {
    const served = this.served(region);
    const allowed = served.map(({ subject, tool }, index) =>
      and(
        subject.passesEntry,
        subject.routesTo(tool, actions[index]?.name ?? null),
        givesVerdict(subject.guardsOf(tool), "allow"),
      ),
    );
    return and(region.condition(), isFromSession(served), ...allowed.filter((_, index) => index === (side ?? index)));
  }

  /** As `ahc decide` would. */
  async decide(request: Request): Promise<Shown> {
    const timed = this.subjects.some(({ readsClock }) => readsClock) ? withClock(request) : request;
    const [before, after] = (await this.#load()).map(({ engine }) => engine.decide(timed)) as [Decision, Decision];
    return { tool: request.tool, request, before, after };
  }

  /** As `ahc simulate` would: each step, with the episode up to it. */
  async play(episode: WrittenEpisode): Promise<(index: number) => Shown> {
    const written = JSON.parse(JSON.stringify({ id: "witness", ...episode })) as WrittenEpisode;
    const [before = [], after = []] = await Promise.all(
      (await this.#load()).map((loaded) => createSimulator(loaded)(toEpisode(written, 1))),
    );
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
    const deadline = Math.min(this.solver.nextDeadline(), performance.now() + EPISODE_MILLISECONDS);
    for await (const episode of episodes) {
      const upTo = await this.play(episode);
      for (const index of episode.steps.keys()) {
        const shown = upTo(index);
        if (hasMoved(direction, shown.before, shown.after)) return shown;
      }
      if (performance.now() > deadline) break;
    }
    return undefined;
  }

  #load(): Promise<LoadedPolicy[]> {
    this.#loaded ??= Promise.all(
      this.subjects.map(async ({ policy }) => ({ policy, engine: await loadEngine(policy) })),
    );
    return this.#loaded;
  }

  #pairsIn(region: Region): Pair[] {
    const [old, young] = this.served(region).map(({ subject, tool }) => subject.actionsOf(tool)) as [
      Action[],
      Action[],
    ];
    return old.flatMap((action) => {
      const namesake = young.find(({ name }) => name === action.name);
      const others = young.filter((other) => young.length === 1 || !old.some(({ name }) => name === other.name));
      return (namesake ? [namesake] : others).map((other) => ({ region, actions: [action, other] as const }));
    });
  }
}
