import { randomBytes } from "node:crypto";
import type { Dict } from "../../ir/data.js";
import { refusal } from "../../ir/decision.js";
import { CallStopped, type Check, noteForAgent } from "../../runtime/call.js";
import { approveForUser, isForUser } from "../approve.js";
import type { HandedCall } from "../local/local-call.js";
import { keep } from "./held.js";
import { type Conversation, ConversationReader } from "./history.js";
import type { GuardOptions } from "./options.js";
import { type FrameworkCall, frameworkPreparer } from "./prepare.js";

/** Leaves room in a session's call id for what makes it unique. */
const ID_PART_LENGTH = 200;
const PROCESS = randomBytes(12).toString("base64url");
let madeIds = 0;

/** The approvals of the calls that were put to the user, by session, since a run may be resumed with another gate. */
const openAsks = new Map<string, Map<string, FrameworkCall>>();

export interface Judgement extends HandedCall {
  readonly check: Check;
  /** It is an ask that the framework's own approval can answer. */
  readonly waitsForUser?: boolean;
}

/** A session's id for a call. Some providers give every call the same one, so `unique` tells them apart. */
export function idFor({ id }: FrameworkCall, unique: string = PROCESS + ++madeIds): string {
  return `${String(id).slice(0, ID_PART_LENGTH)}:${unique.slice(-ID_PART_LENGTH)}`;
}

/** Why a call did not run, in words for the model. */
export function stopped(check: Check): CallStopped {
  const what = check.verdict === "simulate" ? "The call was simulated, and not run." : "The policy stopped this call.";
  return new CallStopped({ ...check, message: `${what} ${check.message}` });
}

/** An output that is text, with what those who approved the call wrote for the agent. */
export function withNote<Output>({ note }: Check, output: Output): Output | string {
  return note && typeof output === "string" ? `${output}\n\n${noteForAgent(note)}` : output;
}

export function refused({ call, handed, check }: Judgement, message: string): Judgement {
  return { call, handed, check: { ...refusal("INVALID_REQUEST", message), id: check.id } };
}

export const denial = (error: unknown): string =>
  `The call is denied after a fault. ${(error as Error)?.message ?? error}`;

/** What every adapter does with a call: decide it, pass on the user's Yes, and record its result. */
export class CallGate {
  readonly history: ConversationReader;
  readonly prepare: ReturnType<typeof frameworkPreparer>;
  readonly #options: GuardOptions;

  constructor(options: GuardOptions, conversation: Conversation = { partsOf: () => [] }) {
    this.#options = options;
    this.history = new ConversationReader(options, conversation);
    this.prepare = frameworkPreparer(options);
  }

  /** Decides a call and charges it if it is allowed. A fault is a denial. */
  async decide(given: FrameworkCall, id = idFor(given), messages: readonly unknown[] = []): Promise<Judgement> {
    const { session } = this.#options;
    let prepared: HandedCall;
    try {
      await this.history.catchUp(messages);
      prepared = await this.prepare(given);
    } catch (error) {
      // No session takes such a context, so it logs a denial.
      const call = { tool: given.tool, args: {}, context: "failed" as unknown as Dict };
      return { call, handed: {}, check: { ...(await session.check({ ...call, id })), message: denial(error) } };
    }
    return this.#judge(prepared, await session.check({ id, ...prepared.call }));
  }

  /** Passes on the user's Yes to a call that waits for it, and decides it again. */
  async consent(asked: Judgement): Promise<Judgement> {
    const { runtime, session } = this.#options;
    const { id } = asked.check;
    let judgement = asked;
    try {
      while (judgement.waitsForUser) {
        // A server takes no answer with the agent's token unless the rule names the user. It does let the host ask.
        const hostAsks = !(await approveForUser(runtime, judgement.check));
        const check = await session.check({ ...asked.call, id }, { hostAsks });
        if (!hostAsks) judgement = await this.#judge(asked, check);
        else {
          const isLetThrough = check.verdict === "ask" && !check.approval;
          return { ...asked, waitsForUser: false, check: isLetThrough ? { ...check, verdict: "allow" } : check };
        }
      }
      return judgement;
    } catch (error) {
      return { ...asked, waitsForUser: false, check: { ...refusal("ENGINE_ERROR", denial(error)), id } };
    }
  }

  /** Passes on the user's No. The framework stops the call, so this only closes its approval, if that is still open. */
  async decline({ approval }: Pick<Check, "approval">): Promise<void> {
    if (approval) await this.#options.runtime.approvals.reject(approval, undefined, { once: true }).catch(() => {});
  }

  /** Declines the call, and gives the denial for the model to read. */
  async reject(asked: Judgement, reason: unknown): Promise<Judgement> {
    await this.decline(asked.check);
    return refused(asked, `The user rejected it. ${reason ?? ""}`.trim());
  }

  /** For a framework in which a rejected call never comes back to its tool. */
  noteAsk(call: FrameworkCall, { check }: Judgement): void {
    const { id } = this.#options.session;
    keep(openAsks.get(id) ?? keep(openAsks, id, new Map()), check.approval as string, call);
  }

  /** Declines each noted ask to which the user has said No. */
  async closeRejected(answerTo: (call: FrameworkCall) => boolean | undefined): Promise<void> {
    const asks = openAsks.get(this.#options.session.id);
    for (const [approval, call] of asks ?? []) {
      const answer = answerTo(call);
      if (answer !== undefined) asks?.delete(approval);
      if (answer === false) await this.decline({ approval });
    }
  }

  /** If this throws, the model must not see the output. */
  record({ call, check }: Judgement, output: unknown, error = false): Promise<void> {
    return this.#options.session.record({ id: check.id, tool: call.tool, args: call.args }, { output, error });
  }

  async #judge({ call, handed }: HandedCall, check: Check): Promise<Judgement> {
    // If nobody can tell whom it waits for, it stays stopped.
    const waitsForUser = check.verdict === "ask" && (await isForUser(this.#options.runtime, check).catch(() => false));
    return { call, handed, check, waitsForUser };
  }
}
