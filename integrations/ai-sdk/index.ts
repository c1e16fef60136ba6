import { member } from "../../ir/data.js";
import { History } from "./history.js";
import { Judge } from "./judge.js";
import { consentTo, type SdkCall } from "./messages.js";
import { type GuardToolsOptions, requireOptions } from "./options.js";
import { finalValue, run, stopped } from "./run.js";

// The SDK's own types are not imported: these few fit versions 6 and 7 alike.

interface CallOptions {
  readonly toolCallId: string;
  readonly messages?: readonly unknown[];
  readonly context?: unknown;
}

interface SdkTool {
  readonly type?: string;
  readonly needsApproval?: boolean | ((input: unknown, options: CallOptions) => boolean | PromiseLike<boolean>);
  readonly execute?: (input: unknown, options: CallOptions) => unknown;
}

export type ToolApprovalStatus = "not-applicable" | { type: "denied" | "user-approval"; reason?: string };

export interface GuardedTools<Tools> {
  readonly tools: Tools;
  /** For version 7, where it gives the user and the model the policy's reason. Version 6 ignores it. */
  readonly toolApproval: (options: {
    readonly toolCall: SdkCall;
    readonly messages: readonly unknown[];
    readonly toolsContext?: unknown;
  }) => Promise<ToolApprovalStatus>;
}

function requireExecute(tools: ReadonlyMap<string, SdkTool>, unchecked: readonly string[]): void {
  for (const [name, { execute }] of tools) {
    if (execute || unchecked.includes(name)) continue;
    throw new TypeError(
      `The tool ${JSON.stringify(name)} has no execute, so no policy can stop it. Give it one, or list it in unchecked.`,
    );
  }
}

/** The same tools, with each call checked before it runs and its result recorded. Spread it into `generateText`. */
export function guardTools<Tools extends Readonly<Record<string, object>>>(
  tools: Tools,
  options: GuardToolsOptions,
): GuardedTools<Tools> {
  requireOptions(options);
  const { session, unchecked = [] } = options;
  const originals = new Map<string, SdkTool>(Object.entries(tools));
  requireExecute(originals, unchecked);
  const names = (test: (tool: SdkTool) => unknown): string[] =>
    [...originals].filter(([, tool]) => test(tool)).map(([name]) => name);
  const providerTools = names(({ type, execute }) => type === "provider" && !execute);
  const judge = new Judge(options, new History(options, new Set(names(({ execute }) => execute)), providerTools));

  const approval = async (call: SdkCall, given: CallOptions): Promise<ToolApprovalStatus> => {
    const tool = originals.get(call.toolName);
    const messages = given.messages ?? [];
    const resumed = tool?.execute !== undefined && consentTo(call, messages) !== undefined;
    const own = tool?.needsApproval;
    // The policy has its say once the user has had theirs, so that a call which they turn down is never charged.
    if (!resumed && (typeof own === "function" ? await own.call(tool, call.input, given) : own)) {
      return { type: "user-approval" };
    }
    if (!tool?.execute) return "not-applicable";
    const { check, waitsForUser } = await judge.hold(call, messages);
    if (waitsForUser) return { type: "user-approval", reason: check.message };
    if (check.verdict !== "allow") return { type: "denied", reason: stopped(check).message };
    return resumed ? { type: "user-approval" } : "not-applicable";
  };

  const guard = (toolName: string, tool: SdkTool): SdkTool => ({
    ...tool,
    needsApproval: async (input, given) => {
      const call = { toolCallId: given.toolCallId, toolName, input };
      const status = await approval(call, given);
      // A denial is given by `execute`. On resume the SDK drops a call that needs no approval, and its reason with it.
      const asks = member(status, "type") === "user-approval";
      return asks || consentTo(call, given.messages ?? []) !== undefined;
    },
    execute: (input, given) => {
      const call = { toolCallId: given.toolCallId, toolName, input };
      const execute = (handed: unknown): unknown => tool.execute?.(handed, given);
      const held = judge.take(call);
      if (held) return run(session, held, execute);
      // Without a decision at hand the answer has to be a promise, so a stream gives only its last value.
      return judge.decide(call, given.messages ?? []).then((judgement) => finalValue(run(session, judgement, execute)));
    },
  });

  const guarded = [...originals].map(([name, tool]) => [name, tool.execute ? guard(name, tool) : tool]);
  return {
    tools: Object.fromEntries(guarded),
    toolApproval: ({ toolCall, messages, toolsContext }) =>
      approval(toolCall, {
        toolCallId: toolCall.toolCallId,
        messages,
        context: member(toolsContext, toolCall.toolName),
      }),
  };
}
