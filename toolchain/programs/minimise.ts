import { isDeepStrictEqual } from "node:util";
import { member } from "../../ir/data.js";
import { scalarsIn } from "../../ir/json.js";
import type { Policy } from "../../ir/policy.js";
import { isError } from "../../runtime/outcome.js";
import { allApproved, type Episode } from "../inputs/index.js";
import type { PlayedStep, Simulator } from "../simulate.js";
import { callOf, isStricter, playRun, type RecordedCall, type RecordedRun } from "./runs.js";
import { dataOf, isSaid } from "./values.js";

function userOf({ source, context }: Episode, key: string | undefined): string | undefined {
  const user = key === undefined ? (source.user ?? context?.user ?? context?.user_id) : member(context, key);
  return user == null ? undefined : JSON.stringify(user);
}

/** Takes out of runs what a program has no need of. It never drops a write that took effect, or alters a value. */
export class Minimiser {
  readonly #policy: Policy;
  readonly #simulator: Simulator;
  readonly #userKey: string | undefined;

  constructor(policy: Policy, simulator: Simulator, userKey?: string) {
    this.#userKey = userKey;
    this.#policy = policy;
    this.#simulator = simulator;
  }

  /**
   * The episode without its stopped calls and failed tries, in one part for each turn of the user's. Undefined if a
   * write failed for good, or its arguments were not recorded.
   */
  async turnsOf(episode: Episode): Promise<RecordedRun[] | undefined> {
    const played = await this.#simulator(allApproved(episode));
    if (played.some(({ step }) => step.source.concealed)) return undefined;
    const failed = ({ step, decision }: PlayedStep): boolean => isError(this.#policy, decision.action, step);
    const happened = played.filter((one, index) => one.ran && !wasStopped(one, played.slice(index + 1)));
    const { id, actor, trust, context } = episode;
    const user = userOf(episode, this.#userKey);
    const turns: (RecordedRun & { calls: RecordedCall[] })[] = [];
    const words = episode.prompt ? [episode.prompt] : [];
    let isNewTurn = true;
    for (const one of played) {
      const { tool, heard } = one.step;
      words.push(...(heard ?? []));
      isNewTurn ||= heard !== undefined;
      if (!happened.includes(one)) continue;
      const isWrite = this.#policy.actions.find(({ name }) => name === one.decision.action)?.class !== "read_only";
      if (failed(one)) {
        const later = happened.slice(happened.indexOf(one));
        if (isWrite && !later.some((retry) => retry.step.tool === tool && !failed(retry))) return undefined;
        continue;
      }
      if (isNewTurn) turns.push({ id, user, prompt: words.join("\n"), actor, trust, context, calls: [] });
      isNewTurn = false;
      turns.at(-1)?.calls.push({ ...callOf(one.step), isWrite });
    }
    return turns;
  }

  /** Without the reads that give no later call a value, and that no rule needs. */
  minimise(run: RecordedRun): Promise<RecordedRun> {
    const needed = neededForValues(run);
    return this.without(run, (call) => !needed.has(call));
  }

  /** Without as many of the spare reads as can go with no other call's verdict becoming stricter. */
  async without(run: RecordedRun, isSpare: (call: RecordedCall) => boolean): Promise<RecordedRun> {
    const spare = run.calls.filter((call) => !call.isWrite && isSpare(call));
    if (spare.length === 0) return run;
    const before = await playRun(this.#simulator, run);
    const dropping = async (from: RecordedRun, dropped: readonly RecordedCall[]): Promise<RecordedRun | undefined> => {
      const calls = from.calls.filter((call) => !dropped.includes(call));
      const after = await playRun(this.#simulator, { ...run, calls });
      const was = (index: number): PlayedStep => before[run.calls.indexOf(calls[index] as RecordedCall)] as PlayedStep;
      return after.some((step, index) => isStricter(step, was(index))) ? undefined : { ...run, calls };
    };
    const withNone = await dropping(run, spare);
    if (withNone) return withNone;
    let least = run;
    for (const call of spare) least = (await dropping(least, [call])) ?? least;
    return least;
  }
}

/** History says what was decided at the time. Elsewhere an ask that was tried again as approved had not run. */
function wasStopped({ step, decision }: PlayedStep, later: readonly PlayedStep[]): boolean {
  if (step.source.approved) return false;
  const recorded = member(step.source.recorded, "verdict");
  if (recorded !== undefined) return recorded !== "allow";
  const isRetry = ({ step: { tool, args, source } }: PlayedStep): boolean =>
    source.approved === true && tool === step.tool && isDeepStrictEqual(args, step.args);
  return decision.verdict === "ask" && later.some(isRetry);
}

/** The writes, or if there is none the last reads, with each read that was the source of a value in one of them. */
function neededForValues({ calls, prompt = "" }: RecordedRun): Set<RecordedCall> {
  const lastReads = calls.slice(calls.findLastIndex(({ tool }) => tool !== calls.at(-1)?.tool) + 1);
  const needed = new Set(calls.some(({ isWrite }) => isWrite) ? calls.filter(({ isWrite }) => isWrite) : lastReads);
  // What a tool only echoes from its arguments does not come from it.
  const given = calls.map(({ args, output }) => {
    const sent = new Set(scalarsIn(args));
    return new Set(scalarsIn(dataOf(output)).filter((value) => !sent.has(value)));
  });
  for (let index = calls.length - 1; index > 0; index--) {
    if (!needed.has(calls[index] as RecordedCall)) continue;
    for (const value of scalarsIn(calls[index]?.args)) {
      if (value === 0 || value === 1 || isSaid(value, prompt)) continue;
      const sources = calls.filter((_, place) => place < index && given[place]?.has(value));
      if (sources.length > 0 && !sources.some((source) => needed.has(source)))
        needed.add(sources.at(-1) as RecordedCall);
    }
  }
  return needed;
}
