import type { Decision } from "../../ir/decision.js";
import type { Request } from "../../ir/request.js";
import type { Hint, LoadedPolicy, ToolCall, Usage } from "../../runtime/index.js";
import { Ledger } from "../../runtime/ledger/ledger.js";
import { DryRun, type DryRunOptions } from "../../runtime/session/dry-run.js";

/** A call, and the circumstances in which to try it. */
export interface Trial extends Omit<Request, "sessionFacts"> {
  readonly usage?: Usage;
  readonly granted?: readonly string[];
  /** Calls that are made first, and succeed. */
  readonly before?: readonly ToolCall[];
  /** What the user says first. */
  readonly said?: readonly string[];
  /** It is made in a new session. */
  readonly fresh?: boolean;
}

export interface Replayed {
  readonly decision: Decision;
  readonly request: Request;
  readonly hint?: Hint;
  /** The value that keeps the arguments from being vouched for. */
  readonly unvouched?: string;
}

/** Decides a trial on the engine, and changes nothing. Undefined if a call that was to come first is stopped. */
export type TrialDecider = (trial: Trial) => Replayed | undefined;

/** Replays in a session, whose facts are answered anew for each trial. */
export function sessionReplay(
  loaded: LoadedPolicy,
  original: Request,
  start?: Pick<DryRunOptions, "snapshot" | "prompt">,
): TrialDecider {
  const ledgers = { live: new Ledger(loaded) };
  const { now = Date.now() / 1000, depth = 0, program } = original.sessionFacts ?? {};
  return ({ tool, args, usage, actor, trust, context, taint, data, granted, fresh, before = [], said = [] }) => {
    const circumstances = { caller: { actor, trust, depth }, context, taint: taint ?? [], data: data ?? [], now };
    const run = new DryRun(ledgers, { ...start, fresh, program, ...circumstances });
    for (const words of said) run.hear(words);
    for (const call of before) {
      const { check } = run.check(call);
      if (check.verdict !== "allow") return undefined;
      run.record(check.id);
    }
    const { check, request } = run.check({ tool, args, usage }, granted);
    const { id: _id, approval: _approval, cost: _cost, hint, ...decision } = check;
    const unvouched = request && check.reason === "UNVOUCHED_ARGUMENT" ? run.unvouched(request) : undefined;
    return request && { decision, request, hint, unvouched };
  };
}

/** Replays a request that came with no session. Only what must happen before the call needs one. */
export function requestReplay(loaded: LoadedPolicy, original: Request): TrialDecider {
  const inSession = sessionReplay(loaded, original);
  return (trial) => {
    if (trial.before || trial.said || trial.fresh) return inSession(trial);
    const { granted, ...fields } = trial;
    const request = { ...fields, sessionFacts: { ...original.sessionFacts, granted } };
    const decision = loaded.engine.decide(request);
    const unvouched = decision.reason === "UNVOUCHED_ARGUMENT" ? inSession(trial)?.unvouched : undefined;
    return { decision, request, unvouched };
  };
}

export function trialOf({ sessionFacts, ...fields }: Request, usage?: Usage): Trial {
  return { ...fields, granted: sessionFacts?.granted ?? undefined, ...(usage && { usage }) };
}
