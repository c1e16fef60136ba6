import type { Decision } from "../../ir/decision.js";
import type { Request } from "../../ir/request.js";
import type { Hint, LoadedPolicy, Store, ToolCall, Usage } from "../../runtime/index.js";
import { type Assessment, Ledger, type Occasion } from "../../runtime/ledger/ledger.js";
import { CLEAN, readTally, writeTally } from "../../runtime/ledger/tally.js";
import { firstUnvouched, linkStandard } from "../../runtime/provenance/containment.js";
import { memoryToRead } from "../../runtime/provenance/storage/memory.js";
import { stepsTaken } from "../../runtime/session/calls.js";
import { Place, SHARED } from "../../runtime/session/registry.js";
import type { Json, State } from "../../runtime/state.js";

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
export type Replay = (trial: Trial) => Replayed | undefined;

type Entries = ReadonlyMap<string, Json>;

/** A session as it stood at one moment. */
export interface Snapshot {
  readonly session?: Entries;
  readonly shared?: Entries;
  readonly prompt?: string;
  readonly began?: number;
}

export async function takeSnapshot(store: Store, id: string, prompt: string | undefined): Promise<Snapshot> {
  const { space, identity } = await store.transact((transaction) => Place.find(transaction, id));
  const [session, shared] = [new Map(await store.entries(space)), new Map(await store.entries(SHARED))];
  return { session, shared, prompt, began: identity.began };
}

/** State that starts as `base`, and leaves it as it is. */
export function scratchState(base?: Entries): State {
  const changed = new Map<string, Json | undefined>();
  return {
    get: (key) => (changed.has(key) ? changed.get(key) : base?.get(key)),
    set: (key, value) => void changed.set(key, value),
    delete: (key) => void changed.set(key, undefined),
  };
}

/** Replays in a session, whose facts are answered anew for each trial. */
export function sessionReplay(loaded: LoadedPolicy, snapshot: Snapshot, original: Request): Replay {
  const ledger = new Ledger(loaded);
  const { now = Date.now() / 1000, depth = 0 } = original.sessionFacts ?? {};
  return (trial) => {
    const { actor, trust, context, taint, data, granted, before = [], said = [] } = trial;
    const base = trial.fresh ? undefined : snapshot.session;
    const states = { session: scratchState(base), shared: scratchState(snapshot.shared) };
    const { session } = states;
    writeTally(session, { ...(base ? readTally(session) : CLEAN), taint: taint ?? [], data: data ?? [] });
    if (!base && context) ledger.provenance.hearContext(session, context);
    if (!base && snapshot.prompt) ledger.provenance.hearUser(session, snapshot.prompt);
    for (const words of said) ledger.provenance.hearUser(session, words);

    const began = (base && snapshot.began) ?? now;
    const occasion: Occasion = { callers: [{ actor, trust, depth }], context, now, began, step: stepsTaken(session) };
    const assess = (call: ToolCall): Assessment => ledger.assess(states, call, occasion);
    for (const call of before) {
      const assessment = assess(call);
      if (ledger.decide(assessment).decision.verdict !== "allow") return undefined;
      ledger.settle(states, ledger.admit(states, assessment, now), {}, now);
    }
    const assessment = assess(trial);
    const ruling = ledger.decide(assessment, granted);
    const { call, hint } = assessment;
    const found =
      call && ruling.decision.reason === "UNVOUCHED_ARGUMENT"
        ? firstUnvouched(memoryToRead(session), call, linkStandard(loaded.policy.linkVouchedWhen))
        : undefined;
    return { ...ruling, hint, unvouched: found && (found.link ?? String(found.leaf.value)) };
  };
}

/** Replays a request that came with no session. Only what must happen before the call needs one. */
export function requestReplay(loaded: LoadedPolicy, original: Request): Replay {
  const inSession = sessionReplay(loaded, {}, original);
  return (trial) => {
    if (trial.before || trial.said || trial.fresh) return inSession(trial);
    const { granted, ...fields } = trial;
    const request = { ...fields, sessionFacts: { ...original.sessionFacts, granted } };
    const decision = loaded.engine.decide(request);
    const unvouched = decision.reason === "UNVOUCHED_ARGUMENT" ? inSession(trial)?.unvouched : undefined;
    return { decision, request, unvouched };
  };
}
