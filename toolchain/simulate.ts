import type { Request } from "../ir/request.js";
import {
  type Check,
  createRuntime,
  type LoadedPolicy,
  memoryStore,
  type Session,
  type Store,
} from "../runtime/index.js";
import { REGISTRY } from "../runtime/registry.js";
import { overrideTally } from "../runtime/session/dry-run.js";
import type { Episode, Step } from "./inputs/index.js";

/** A check without the ids that differ from run to run. */
export type StepDecision = Omit<Check, "id" | "approval">;

export interface Outcome {
  readonly step: Step;
  readonly decision: StepDecision;
  /** What the engine decided on. Absent where the session refused the call itself. */
  readonly request?: Request;
}

/** Sees the session as the step left it. The next step waits for it. */
type Keep<Kept> = (outcome: Outcome, session: Session, store: Store) => Kept | Promise<Kept>;

/** `keep` picks what to hold of each outcome, which matters in an episode of very many steps. */
export type Simulator = <Kept = Outcome>(episode: Episode, keep?: Keep<Kept>) => Promise<Kept[]>;

/** The channel that taints a call which one of upstream's traces marks as not safe. */
export const TRACE_CHANNEL = "trace";

/**
 * Gives the function that plays an episode as a live session. Await each before the next. Episodes have nothing in
 * common but the counters of `scope: shared`.
 */
export function createSimulator(loaded: LoadedPolicy, shadow?: LoadedPolicy): Simulator {
  const store = memoryStore();
  let time: number | undefined;
  let request: Request | undefined;
  const runtime = createRuntime({
    policy: loaded.policy,
    engine: loaded.engine,
    shadow,
    store,
    clock: () => time ?? Date.now(),
    onDecision: (observation) => {
      request = observation.request;
    },
  });

  async function play(session: Session, step: Step): Promise<Outcome> {
    const { tool, args, context, usage, output, error, spent } = step;
    time = step.at ?? time;
    if (step.tainted) await session.taint(TRACE_CHANNEL);
    else if (step.tainted === false) await overrideTally(store, session.id, (tally) => ({ ...tally, taint: [] }));
    const { id, approval: _, ...decision } = await session.check({ tool, args, context, usage });
    if (decision.verdict === "allow") await session.record(id, { output, error, spent });
    return { step, decision, request };
  }

  return async <Kept>(
    { form, prompt, actor, trust, context, steps }: Episode,
    keep: Keep<Kept> = (outcome: Outcome): Kept => outcome as Kept,
  ): Promise<Kept[]> => {
    time = steps.find(({ at }) => at !== undefined)?.at;
    const level = form === "trace" ? loaded.policy.callers.userLevel : trust;
    const session = await runtime.open({ prompt, actor, trust: level, context });
    try {
      const outcomes: Kept[] = [];
      for (const step of steps) outcomes.push(await keep(await play(session, step), session, store));
      return outcomes;
    } finally {
      await session.end();
      // No id is ever opened again here, so the marks of ended sessions would only fill memory.
      await store.transact((transaction) => transaction.drop(REGISTRY));
    }
  };
}
