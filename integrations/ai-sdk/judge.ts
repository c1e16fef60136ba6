import { randomUUID } from "node:crypto";
import type { Dict } from "../../ir/data.js";
import { isDict } from "../../ir/data.js";
import { refusal } from "../../ir/decision.js";
import type { Policy } from "../../ir/policy.js";
import type { Check } from "../../runtime/index.js";
import { approveForUser, isForUser } from "../approve.js";
import { callPreparer, type Prepare, type PreparedCall } from "../local/local-call.js";
import type { History } from "./history.js";
import { consentTo, isSameCall, type SdkCall } from "./messages.js";
import type { GuardToolsOptions } from "./options.js";

/** Decisions whose calls the SDK never came back for, as after an abort, are forgotten past this many. */
const MOST_HELD = 4096;
/** Leaves room in a session's call id for what makes it unique. */
const ID_PART_LENGTH = 200;
const RUN_ALREADY = refusal("INVALID_REQUEST", "This approval was used before, so the call is not run again.");

export interface Judgement extends PreparedCall {
  readonly check: Check;
  readonly waitsForUser?: boolean;
}

/** Decides each call once, though the SDK asks first whether it needs approval and only then runs it. */
export class Judge {
  readonly #options: GuardToolsOptions;
  readonly #history: History;
  readonly #held = new Map<string, { readonly call: SdkCall; readonly judgement: Judgement }>();
  #preparer: { readonly policy: Policy; readonly prepare: Prepare } | undefined;

  constructor(options: GuardToolsOptions, history: History) {
    this.#options = options;
    this.#history = history;
  }

  /** Decides a call ahead of its running, and keeps the decision for `take`. */
  async hold(call: SdkCall, messages: readonly unknown[]): Promise<Judgement> {
    const earlier = this.take(call);
    const judgement = earlier?.check.verdict === "allow" ? earlier : await this.decide(call, messages);
    // A call that waits for the user is decided again when it comes back.
    if (!judgement.waitsForUser) this.#held.set(call.toolCallId, { call, judgement });
    if (this.#held.size > MOST_HELD) this.#held.delete(this.#held.keys().next().value as string);
    return judgement;
  }

  take(call: SdkCall): Judgement | undefined {
    const held = this.#held.get(call.toolCallId);
    if (!isSameCall(held?.call, call)) return undefined;
    this.#held.delete(call.toolCallId);
    return held?.judgement;
  }

  async decide(sdkCall: SdkCall, messages: readonly unknown[]): Promise<Judgement> {
    const { runtime, session } = this.#options;
    const consent = consentTo(sdkCall, messages);
    // Some providers give every call the same id. An approval's id is unique, and tells when it is sent twice.
    const id = [sdkCall.toolCallId, consent ?? randomUUID()]
      .map((part) => `${part}`.slice(0, ID_PART_LENGTH))
      .join(":");
    let prepared: PreparedCall = { call: { tool: sdkCall.toolName, args: sdkCall.input as Dict }, handed: {} };
    try {
      await this.#history.catchUp(messages);
      prepared = await this.#withContext(this.#prepare(sdkCall, await session.context()), sdkCall);
      let check = await session.check({ ...prepared.call, id });
      if (check.repeated) return { ...prepared, check: { ...RUN_ALREADY, id } };
      while (consent !== undefined && (await isForUser(runtime, check))) {
        await approveForUser(runtime, check);
        check = await session.check({ ...prepared.call, id });
      }
      if (check.repeated) return { ...prepared, check: { ...RUN_ALREADY, id } };
      return { ...prepared, check, waitsForUser: await isForUser(runtime, check) };
    } catch (error) {
      const fault = refusal("ENGINE_ERROR", `The call is denied after a fault. ${(error as Error).message}`);
      return { ...prepared, check: { ...fault, id } };
    }
  }

  async #withContext(prepared: PreparedCall, { toolCallId: id }: SdkCall): Promise<PreparedCall> {
    const { context } = this.#options;
    if (!context) return prepared;
    const { call } = prepared;
    // A copy, so that what runs is what was checked.
    const facts = await context({ id, tool: call.tool, args: structuredClone(call.args ?? {}) });
    if (facts === undefined) return prepared;
    if (!isDict(facts) || ![Object.prototype, null].includes(Object.getPrototypeOf(facts))) {
      throw new TypeError("The context function must give a plain object.");
    }
    return { ...prepared, call: { ...call, context: { ...facts, ...call.context } } };
  }

  #prepare({ toolName: tool, input }: SdkCall, context: Dict | undefined): PreparedCall {
    const { runtime, local = {} } = this.#options;
    const { policy } = runtime;
    if (this.#preparer?.policy !== policy)
      this.#preparer = { policy, prepare: callPreparer(policy, local || undefined) };
    // A copy would make an instance of a class look like plain data, which the session must see to refuse.
    const isPlain = isDict(input) && Object.getPrototypeOf(input) === Object.prototype;
    return isPlain
      ? this.#preparer.prepare(tool, input, context)
      : { call: { tool, args: input as Dict }, handed: input as Dict };
  }
}
