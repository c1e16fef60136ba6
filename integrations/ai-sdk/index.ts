import { member } from "../../ir/data.js";
import { CallGate, type Judgement, stopped } from "../guard/gate.js";
import { keep } from "../guard/held.js";
import { type GuardOptions, requireListed, requireOptions } from "../guard/options.js";
import { SdkJudge } from "./judge.js";
import { consentTo, type ModelOutput, readMessage, type SdkCall, toModelOutput } from "./messages.js";
import { finalValue, run } from "./run.js";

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
  readonly toModelOutput?: (result: { toolCallId: string; output: unknown }) => ModelOutput | PromiseLike<ModelOutput>;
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

/** The same tools, with each call checked before it runs and its result recorded. Spread it into `generateText`. */
export function guardTools<Tools extends Readonly<Record<string, object>>>(
  tools: Tools,
  options: GuardOptions,
): GuardedTools<Tools> {
  requireOptions("guardTools", options);
  const originals = new Map<string, SdkTool>(Object.entries(tools));
  for (const [name, { execute }] of originals) if (!execute) requireListed(options, name, "has no execute");
  const gate = new CallGate(options, {
    partsOf: readMessage,
    isGuarded: (name) => originals.get(name)?.execute !== undefined,
    providerTools: [...originals]
      .filter(([, { type, execute }]) => type === "provider" && !execute)
      .map(([name]) => name),
  });
  const judge = new SdkJudge(gate);
  /** What approvers wrote for the model, by call. The tool's output stays as it is. */
  const notes = new Map<string, string>();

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
      const runAs = (judgement: Judgement): ReturnType<typeof run> => {
        if (judgement.check.note) keep(notes, call.toolCallId, judgement.check.note);
        else notes.delete(call.toolCallId);
        return run(gate, judgement, (handed) => tool.execute?.(handed, given));
      };
      const held = judge.take(call);
      if (held) return runAs(held);
      // Without a decision at hand the answer has to be a promise, so a stream gives only its last value.
      return judge.decide(call, given.messages ?? []).then((judgement) => finalValue(runAs(judgement)));
    },
    toModelOutput: async (result) =>
      toModelOutput(result.output, await tool.toModelOutput?.(result), notes.get(result.toolCallId)),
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
