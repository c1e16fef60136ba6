import { randomUUID } from "node:crypto";
import type { Dict } from "../../ir/data.js";
import { refusal } from "../../ir/decision.js";
import { refuseUnknownOptions } from "../../ir/options.js";
import type { Check, CheckOptions, GivenResult, Observation, Spent, ToolCall } from "../call.js";
import { readSpent } from "../cost/spent.js";
import { logEvent, secondsNow, transactLogged } from "../facilities.js";
import { type KeyOption, loadKey } from "../key.js";
import { readContext, readRegistration, type StoredSession } from "../registry.js";
import { checkOutcome, OUTCOME, type TaskOutcome } from "../routing/outcome.js";
import type { Route } from "../routing/rank.js";
import type { Transaction } from "../stores/store.js";
import { isTraced, traceDecision } from "../tracing.js";
import { decisionFields } from "./audit-record.js";
import { checkCall, toCheck } from "./check.js";
import { sealCheckpoint } from "./checkpoint.js";
import { SessionControl } from "./control.js";
import { fingerprint, MAX_ID_LENGTH } from "./fingerprint.js";
import { errorText, guardFunction } from "./guard.js";
import { historyOf, isRecording } from "./history-writer.js";
import { limitIdleTime, noteUse } from "./idle.js";
import { findOrCreate, hear, requireOptions, type SessionOptions, type SubAgentOptions } from "./open.js";
import { lastProfile, noteProfile, SessionPreview } from "./profile.js";
import { recordReading } from "./record.js";
import { noteOutcome, type RouteOptions, routesFor } from "./route.js";
import type { FromProgram, Program, Run, RunHost, RunOptions, StateChange } from "./run.js";
import type { ReportedResult, Services, SessionTransaction, Settlement } from "./services.js";
import { type SessionStatus, statusOf } from "./status.js";

/** A handle on a session. Its state is all in the store, so any number of handles and processes may share it. */
export class Session {
  readonly id: string;
  readonly #services: Services;
  readonly #stored: StoredSession;
  #idPrefix: string | undefined;
  #madeIds = 0;

  constructor(services: Services, stored: StoredSession) {
    this.id = stored.id;
    this.#services = services;
    this.#stored = stored;
  }

  /** Decides a call and, in the same step, charges it if it is allowed. A fault is a denial with `ENGINE_ERROR`. */
  check(call: ToolCall, options?: CheckOptions): Promise<Check> {
    return this.#check(call, options);
  }

  async #check(call: ToolCall, options?: CheckOptions, from?: FromProgram): Promise<Check> {
    const services = this.#services;
    const { ledgers, approvalSeconds } = services;
    const stored = this.#stored;
    const id = typeof call?.id === "string" ? call.id.slice(0, MAX_ID_LENGTH) : this.#newCallId();
    const fieldsOf = (made: Observation): object => decisionFields(ledgers, stored, call?.tool, made);
    const tracedFrom = isTraced() && performance.now();
    let observed: Observation;
    try {
      while (services.recorder?.underWay(stored)) await services.recorder.underWay(stored);
      if (options) refuseUnknownOptions("check", options, { hostAsks: true, asksOnce: true, traceparent: true });
      const print = from?.refusal ?? fingerprint(call);
      if (typeof print === "string") {
        const program = from?.program ?? services.simulatedProgram?.();
        const now = secondsNow(services);
        const asking = { hostAsks: options?.hostAsks === true, asksOnce: options?.asksOnce === true, approvalSeconds };
        const work = (transaction: Transaction): Observation => {
          const input = { transaction, ledgers, stored, now, call, id, fingerprint: print, program, asking };
          const made = checkCall(input);
          historyOf(input)?.called(call, made);
          from?.alongside(transaction.space(stored.space), made.check);
          return made;
        };
        const outcome = transactLogged(services, work, "decision", fieldsOf);
        observed = outcome instanceof Promise ? await outcome : outcome;
        if (observed.switched || observed.stoppedBy !== undefined) await logEffects(services, observed);
      } else {
        observed = { session: this.id, check: toCheck(id, print) };
        await logEvent(services, "decision", fieldsOf(observed));
        // Of a call that the session does not take, only the tool's name is recorded.
        const bare = { tool: typeof call?.tool === "string" ? call.tool : "" };
        if (isRecording(ledgers)) await this.#transact((within) => historyOf(within)?.called(bare, observed));
      }
      if (isRecording(ledgers)) await ledgers.upkeep?.follow(stored.root);
    } catch (error) {
      const fault = refusal("ENGINE_ERROR", `The call is denied after a fault. ${errorText(error)}`);
      observed = { session: this.id, check: toCheck(id, fault) };
      // The log may be the very fault, which the denial names.
      await logEvent(services, "decision", fieldsOf(observed)).catch(() => {});
    }
    if (tracedFrom) {
      const { check } = observed;
      const about = { session: this.id, call: check.id, approval: check.approval };
      await traceDecision(ledgers.live.policy, check, tracedFrom, options?.traceparent, about);
    }
    services.onDecision?.(observed);
    return observed.check;
  }

  /**
   * Takes in a call's result, by its id. Do so before the model sees it. If the session did not let that id through,
   * the output vouches for nothing, and it taints unless the whole call is given and its action's output does not.
   */
  record(call: string | (ToolCall & { readonly id: string }), result: GivenResult = {}): Promise<void> {
    return this.#record(call, result);
  }

  async #record(call: Parameters<Session["record"]>[0], result: GivenResult, alongside?: StateChange): Promise<void> {
    const [id, whole] = typeof call === "string" ? [call] : [call.id, typeof call.tool === "string" ? call : undefined];
    const { spent, fault } = spentOf(result);
    const taken = { output: result.output, error: Boolean(result.error), spent };
    const key = this.#stored.callPrefix + id;
    const settled = await this.#read({ key, call: whole, channel: "unknown", result: taken }, alongside);
    if (fault) throw fault;
    if (!settled) return;
    const { inputTokens, outputTokens } = spent ?? {};
    await logEvent(this.#services, "cost", { session: this.id, call: id, ...settled, inputTokens, outputTokens });
  }

  /** The candidates that the policy would allow now, by success for the cost, best first. It charges nothing. */
  async route(call: ToolCall, options: RouteOptions = {}): Promise<Route[]> {
    refuseUnknownOptions("route", options, { candidates: true });
    return this.#transact((within) => routesFor(within, call, options), "read");
  }

  /** Logs whether the model of a call did its task, for `ahc learn`. Record the call's result first, with its cost. */
  async outcome(call: string, outcome: TaskOutcome): Promise<void> {
    const checked = checkOutcome(outcome);
    await this.#transact((within) => noteOutcome(within, call, checked));
    await logEvent(this.#services, OUTCOME, { session: this.id, call, ...checked });
  }

  /** The function with each call checked and recorded. A call that is not allowed throws `CallStopped`. */
  guard<Args extends object, Rest extends unknown[], Output>(
    tool: string,
    run: (args: Args, ...rest: Rest) => Output | Promise<Output>,
  ): (args: Args, ...rest: Rest) => Promise<Output> {
    return guardFunction(this, tool, run);
  }

  /** Runs a program in a sandbox. Each of its calls is checked, run and recorded, and an `ask` suspends it. */
  async run(program: Program, options: RunOptions): Promise<Run> {
    const services = this.#services;
    if (!services.execute) throw new Error("This runtime was made without the sandbox for programs.");
    const host: RunHost = {
      session: this.id,
      policy: services.ledgers.live.policy,
      store: services.store,
      now: () => secondsNow(services),
      check: (call, from) => this.#check(call, undefined, from),
      record: (...given) => this.#record(...given),
      transact: (work) => this.#transact(({ transaction, now }) => work(this.#stored.enter(transaction, now))),
    };
    return services.execute(host, program, options);
  }

  /** Adds words that the user wrote, which vouch for the values in them. */
  async hear(prompt: string): Promise<void> {
    requireOptions({ prompt }, undefined);
    await this.#transact((within) => {
      noteUse(this.#stored.enter(within.transaction, within.now), within.now);
      historyOf(within)?.opened(false, { prompt });
      hear(within, { prompt });
    });
  }

  /** Taints the session with something untrusted that reached the agent by no tool call. */
  async taint(channel: string, content?: unknown): Promise<void> {
    await this.#read({ channel: String(channel), result: { output: content } });
  }

  /** A sub-agent. It shares this session's taint, budgets and context, and may do only what this session may. */
  spawn(options: SubAgentOptions = {}): Promise<Session> {
    return openSession(this.#services, options, this.#stored);
  }

  status(): Promise<SessionStatus> {
    return this.#transact((within) => {
      const status = statusOf(within.transaction, this.#stored, within.now);
      return within.ledgers.live.policy.profiles
        ? { ...status, profile: new SessionPreview(within).profile() }
        : status;
    }, "read");
  }

  /**
   * The names of the tools that the caller's level, the profile and an operator's pins and blocks leave it now, with
   * each `*` as the manifest has it. `context` is what each call would lay over the session's.
   */
  async tools(options: { readonly context?: Dict } = {}): Promise<string[]> {
    refuseUnknownOptions("tools", options, { context: true });
    return this.#transact((within) => new SessionPreview(within, options.context).tools(), "read");
  }

  /** The context that the host has given. */
  async context(): Promise<Dict | undefined> {
    const { space } = this.#stored;
    return structuredClone(await this.#services.store.read((transaction) => readContext(transaction.space(space))));
  }

  /** The session's whole state as signed text, for `restore`. It is not encrypted. */
  async checkpoint(options: KeyOption = {}): Promise<string> {
    refuseUnknownOptions("checkpoint", options, { key: true });
    const entries = await this.#services.store.entries(this.#stored.space);
    await this.status();
    return sealCheckpoint(options.key || loadKey("sign"), this.#stored.identity, entries);
  }

  /** Frees the session's state for good. */
  end(): Promise<void> {
    return new SessionControl(this.#services).end(this.id);
  }

  /** `alongside` is a program's, and a runtime with a recorder runs none. */
  #read(reading: ReportedResult, alongside?: StateChange): Promise<Settlement | undefined> {
    const { ledgers, recorder } = this.#services;
    const work = (within: SessionTransaction): Settlement | undefined => {
      alongside?.(within.transaction.space(this.#stored.space));
      return recordReading(within, reading);
    };
    const read = recorder ? recorder.record(this.#services, this.#stored, reading) : this.#transact(work);
    return isRecording(ledgers) ? read.finally(() => ledgers.upkeep?.follow(this.#stored.root)) : read;
  }

  async #transact<T>(work: (within: SessionTransaction) => T, kind: "transact" | "read" = "transact"): Promise<T> {
    const { store, ledgers } = this.#services;
    const now = secondsNow(this.#services);
    return store[kind]((transaction) => work({ transaction, ledgers, stored: this.#stored, now }));
  }

  #newCallId(): string {
    this.#idPrefix ??= `${randomUUID().slice(-12)}-`;
    return this.#idPrefix + ++this.#madeIds;
  }
}

async function logEffects(services: Services, { session, check, switched, stoppedBy }: Observation): Promise<void> {
  if (switched) await logEvent(services, "profile", { session, call: check.id, ...switched });
  if (stoppedBy !== undefined) await logEvent(services, "stop", { session, call: check.id, rule: stoppedBy });
}

/** The fault is thrown only once the output is taken in, as the model may see it all the same. */
function spentOf(result: GivenResult): { readonly spent?: Spent; readonly fault?: Error } {
  try {
    refuseUnknownOptions("record", result, { output: true, error: true, spent: true });
    return { spent: result.spent == null ? undefined : readSpent(result.spent) };
  } catch (error) {
    const fault = error as Error;
    if (fault instanceof RangeError) fault.message = `The call's estimate stands, since ${fault.message}.`;
    return { fault };
  }
}

export async function openSession(
  services: Services,
  options: SessionOptions,
  parent?: StoredSession,
): Promise<Session> {
  requireOptions(options, parent);
  const [id, now, { ledgers }] = [options.id ?? randomUUID(), secondsNow(services), services];
  const { idleSeconds } = options;
  const { stored, addsToSweep } = await services.store.transact((transaction) => {
    const isNew = readRegistration(transaction, id) === undefined;
    const opened = findOrCreate(transaction, id, options, parent, now);
    const within = { transaction, ledgers, stored: opened, now };
    historyOf(within)?.opened(isNew, options);
    hear(within, options);
    const session = transaction.space(opened.space);
    noteUse(session, now);
    if (ledgers.live.policy.profiles && lastProfile(session, opened) === undefined) {
      const profile = new SessionPreview(within).profile();
      if (profile) noteProfile(session, opened, profile);
    }
    return { stored: opened, addsToSweep: idleSeconds && limitIdleTime(transaction, opened, idleSeconds, now) };
  });
  // Each new session clears away some old ones, so no timer is needed. A fault in one of those is not this one's.
  if (addsToSweep) await new SessionControl(services).sweepIdle().catch(() => {});
  // Also where recording was switched off, what it left must be erased in time.
  if (addsToSweep || isRecording(ledgers)) await ledgers.upkeep?.follow(stored.root);
  return new Session(services, stored);
}
