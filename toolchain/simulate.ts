import { VERDICTS } from "../ir/decision.js";
import { getOrInsert } from "../ir/maps.js";
import type { Request } from "../ir/request.js";
import type { Check, LoadedPolicy, Session, Store, ToolCall } from "../runtime/index.js";
import { SHARED } from "../runtime/registry.js";
import { Runtime } from "../runtime/runtime.js";
import { MemoryStore } from "../runtime/stores/memory.js";
import { allApproved, type Episode, type Step } from "./inputs/index.js";
import type { CompiledManifest, PlayOptions } from "./manifest.js";
import { hasRun, Playing } from "./playing.js";

/** A check without the ids that differ from run to run. */
export type StepDecision = Omit<Check, "id" | "approval">;

export interface PlayedStep<Given extends Step = Step> {
  readonly step: Given;
  /** The first, before any approval. */
  readonly decision: StepDecision;
  /** It was allowed, at once or when approved. */
  readonly ran: boolean;
  /** Why it did not run although it was approved. */
  readonly deniedAfterApproval?: string;
  /** What the engine decided on. Absent where the session refused the call itself. */
  readonly request?: Request;
  /** The rules that did not ask, as they remember an approval. */
  readonly remembered?: readonly string[];
}

/** Sees the session as the step left it. The next step waits for it. */
type Keep<Kept> = (outcome: PlayedStep, session: Session, store: Store) => Kept | Promise<Kept>;

/** `keep` picks what to hold of each outcome, which matters in an episode of very many steps. */
export type Simulator = <Kept = PlayedStep>(
  episode: Omit<Episode, "id" | "line" | "source"> & Partial<Episode>,
  keep?: Keep<Kept>,
  isLast?: (outcome: PlayedStep) => boolean,
) => Promise<Kept[]>;

interface SimulatorOptions {
  readonly shadow?: LoadedPolicy;
  /** Each episode starts with the counters of `scope: shared` empty too. */
  readonly isolated?: boolean;
}

/** A policy, and what its host does to a call before it is checked. */
export interface HostedPolicy extends LoadedPolicy {
  /** The calls that one step stands for. The strictest verdict is the step's. */
  split?(step: Step): Step[];
  prepare?(call: ToolCall): ToolCall;
}

/**
 * Gives the function that plays an episode as a live session. Await each before the next. Episodes have nothing in
 * common but the counters of `scope: shared`.
 */
export function createSimulator(loaded: HostedPolicy, { shadow, isolated }: SimulatorOptions = {}): Simulator {
  const store = new MemoryStore();
  let time: number | undefined;
  let program: string | undefined;
  let observed: Pick<PlayedStep, "request" | "remembered"> = {};
  const runtime = new Runtime(
    {
      policy: loaded.policy,
      engine: loaded.engine,
      shadow,
      history: false,
      store,
      clock: () => time ?? Date.now(),
      onDecision: (observation) => {
        observed = observation;
      },
    },
    { simulatedProgram: () => program },
  );

  async function play(playing: Playing, step: Step, isTranscript: boolean): Promise<PlayedStep> {
    const { tool, args, context, usage, output, error, spent, live } = step;
    time = step.at ?? time;
    program = typeof step.source.program === "string" ? step.source.program : undefined;
    const session = await playing.leadUpTo(step);
    if (live?.refused) return { step, decision: { verdict: "deny", ...live.refused } as StepDecision, ran: false };
    const given = { id: playing.idOf(live), tool, args, context, usage, alternatives: live?.alternatives };
    const call = loaded.prepare?.(given) ?? given;
    const first = await session.check(call, { hostAsks: isTranscript || live?.hostAsks });
    const { id: _id, approval: _approval, ...decision } = first;
    const { request, remembered } = observed;
    const last = step.approved ? await playing.approve(session, call, first) : first;
    if (live) playing.remember(session, step, last);
    const ran = hasRun(last);
    if (ran && !live?.pending) await session.record(last.id, { output, error, spent });
    const deniedAfterApproval = ran || last === first ? undefined : last.message;
    return { step, decision, ran, deniedAfterApproval, request, remembered };
  }

  async function playAll(playing: Playing, step: Step, isTranscript: boolean): Promise<PlayedStep> {
    const rank = ({ decision }: PlayedStep): number => VERDICTS.indexOf(decision.verdict);
    const [first = step, ...others] = loaded.split?.(step) ?? [];
    let strictest = await play(playing, first, isTranscript);
    for (const other of strictest.ran ? others : []) {
      const played = await play(playing, other, isTranscript);
      if (rank(played) < rank(strictest)) strictest = played;
    }
    return strictest;
  }

  return async <Kept>(
    { form, prompt, actor, trust, context, steps }: Parameters<Simulator>[0],
    keep: Keep<Kept> = (outcome: PlayedStep): Kept => outcome as Kept,
    isLast?: (outcome: PlayedStep) => boolean,
  ): Promise<Kept[]> => {
    const began = steps[0]?.live?.began;
    time = began ? Date.parse(began) : steps.find(({ at }) => at !== undefined)?.at;
    const level = form === "trace" ? loaded.policy.callers.userLevel : trust;
    const session = await runtime.open({ prompt, actor, trust: level, context });
    try {
      const outcomes: Kept[] = [];
      const playing = new Playing(runtime, store, session);
      for (const step of steps) {
        const played = await playAll(playing, step, form === "transcript");
        outcomes.push(await keep(played, await playing.agent(step.subAgent), store));
        if (isLast?.(played)) break;
      }
      return outcomes;
    } finally {
      store.dropAllBut(isolated ? [] : [SHARED]);
    }
  };
}

/** Gives one object for all decisions that are equal, as nearly all of a long episode's are. */
function sharing(): (outcome: PlayedStep) => StepDecision {
  const known = new Map<string, StepDecision>();
  return ({ decision }) => getOrInsert(known, JSON.stringify(decision), () => decision);
}

interface SimulateOptions<Given> extends PlayOptions<Given> {
  /** Each decision also says what this manifest would give. */
  readonly shadow?: CompiledManifest;
  /** Loads what decides the calls of a transcript. */
  readonly hook?: () => Promise<HostedPolicy>;
}

/** Plays each episode as a live session. */
export async function* simulate<Given extends Episode>(
  manifest: CompiledManifest,
  episodes: Iterable<Given> | AsyncIterable<Given>,
  { backend, shadow, hook, approve, onError }: SimulateOptions<Given> = {},
): AsyncGenerator<{ readonly episode: Given; readonly decisions: readonly StepDecision[] }> {
  const candidate = await shadow?.load(backend);
  const plain = createSimulator(await manifest.load(backend), { shadow: candidate });
  let hooked: Simulator | undefined;
  for await (const episode of episodes) {
    if (episode.form === "audit")
      throw new Error("the input is an audit log, which lacks the arguments and outputs to replay");
    const isHooked = hook && episode.form === "transcript";
    if (isHooked) hooked ??= createSimulator(await hook(), { shadow: candidate });
    const play = (isHooked && hooked) || plain;
    const decisions = await play(approve ? allApproved(episode) : episode, sharing()).catch(
      onError && ((error) => onError(error, episode)),
    );
    if (decisions) yield { episode, decisions };
  }
}
