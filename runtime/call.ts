import type { Money } from "../ir/action.js";
import type { Dict } from "../ir/data.js";
import type { Decision } from "../ir/decision.js";
import type { Request } from "../ir/request.js";

/** What a call expects to use. `model` and `maxOutputTokens` default to those of its action. */
export interface Usage {
  readonly model?: string;
  readonly inputTokens?: number;
  readonly maxOutputTokens?: number;
}

/** What a call did use. Without `cost` the tokens are priced. What is left out stays as it was estimated. */
export interface Spent {
  readonly cost?: number | Money;
  /** All of the input, with what was read from the cache or written to it. */
  readonly inputTokens?: number;
  readonly outputTokens?: number;
  readonly cachedInputTokens?: number;
  readonly cacheWriteTokens?: number;
}

/** The `usage` of a response from Anthropic, OpenAI or the AI SDK, as it comes. */
export type ProviderUsage =
  | { readonly input_tokens?: number | null; readonly output_tokens: number }
  | { readonly prompt_tokens: number }
  | { readonly totalTokens: number | undefined };

export interface ToolCall {
  /** Made up if absent. Checking an id again charges nothing twice. */
  readonly id?: string;
  readonly tool: string;
  readonly args?: Dict;
  /** Laid over the session's context for this call alone. Unlike that, it vouches for nothing. */
  readonly context?: Dict;
  readonly usage?: Usage;
  /** The kind of work, for routing. No rule sees it. `context.task_type` by default, else the action's name. */
  readonly task?: string;
  /** Other spellings of the same call, such as a path by way of a link. The strictest verdict holds. */
  readonly alternatives?: readonly { readonly args: Dict; readonly context?: Dict }[];
}

/** The request in each of its call's other spellings. */
export function respellingsOf(request: Request, alternatives: ToolCall["alternatives"] = []): Request[] {
  return alternatives.map(({ args, context }) => ({ ...request, args, context: { ...request.context, ...context } }));
}

export interface CheckOptions {
  /**
   * The host will itself put an `ask` that needs nobody else to the user, and may never learn the answer. The call is
   * then charged and taints as if it were allowed, and no approval is opened.
   */
  readonly hostAsks?: boolean;
  /** Where several rules ask the user about the call, one approval names all their reasons and answers them all. */
  readonly asksOnce?: boolean;
  /** The W3C header under which to trace the decision. By default its span is a child of the active one. */
  readonly traceparent?: string;
}

export interface CallResult {
  /** Text, JSON or an MCP tool result. For a failed call, the error's text. */
  readonly output?: unknown;
  readonly error?: boolean;
  readonly spent?: Spent;
}

/** A result, with what its conditions may read. */
export interface ArrivedResult extends CallResult {
  readonly context: Dict | undefined;
  readonly now: number;
  /** The session's latest step. */
  readonly step: number;
}

/** A result as the host gives it. */
export interface GivenResult extends Omit<CallResult, "spent"> {
  readonly spent?: Spent | ProviderUsage | null;
}

/** A call that fits the budget. `other_model` is for one that was denied, as by a quota. */
export interface Hint {
  readonly kind: "cheaper_model" | "other_model" | "lower_output_cap" | "shorter_context" | "split";
  /** To check in place of the call's own. With `split`, once for each of the `parts`. */
  readonly usage: Required<Usage>;
  readonly parts: number;
  /** The estimate for one part. */
  readonly cost: Money;
}

/** A decision, with what only the session knows. Run the tool only if `verdict` is `allow`. */
export interface Check extends Decision {
  /** The call's id, under which to record its result. */
  readonly id: string;
  /** The one that `linking` picked, where the policy has profiles. */
  readonly profile?: string;
  /** On an `ask`: the id of the pending approval. */
  readonly approval?: string;
  /** What the people who approved or rejected the call wrote for the agent. The message ends with it. */
  readonly note?: string;
  /** The estimate, where the policy prices calls. */
  readonly cost?: Money;
  /** On a `replan`, and with weights on a denial that another model would not get. */
  readonly hint?: Hint;
  /** This id was let through before, and is not charged again. */
  readonly repeated?: true;
  /** What became of this id before: it asked the user, its result was recorded, or it named another call. */
  readonly earlier?: { readonly asked: boolean; readonly ran: boolean; readonly differs: boolean };
  /** What the shadow policy would have decided. */
  readonly shadow?: Decision;
}

/** A check as `onDecision` and the audit log see it. */
export interface Observation {
  readonly session: string;
  readonly check: Check;
  /** What the engine decided on. Absent where it was not asked. */
  readonly request?: Request;
  /** The approvals that the call used up. */
  readonly used?: readonly string[];
  /** The rules that did not ask, as they remember an approval. */
  readonly remembered?: readonly string[];
  /** Present where the profile is another than at the call before. */
  readonly switched?: { readonly from: string; readonly to: string };
  /** The rule that has stopped the session on this call. */
  readonly stoppedBy?: string;
}

export function noteForAgent(note: string): string {
  return `The approver's note: ${note}`;
}

/** Thrown by a guarded function in place of running. Its message is fit to show the model. */
export class CallStopped extends Error {
  override readonly name = "CallStopped";
  readonly check: Check;

  constructor(check: Check) {
    super(
      check.approval ? `${check.message} Try the same call again once ${check.approval} is approved.` : check.message,
    );
    this.check = check;
  }
}
