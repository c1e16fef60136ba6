import { member } from "../../ir/data.js";
import type { HostTool } from "../../programs/declarations.js";
import { CallGate, idFor, type Judgement, refused, stopped } from "../guard/gate.js";
import { HeldDecisions, keep } from "../guard/held.js";
import { type GuardOptions, requireListed, requireOptions } from "../guard/options.js";
import type { FrameworkCall } from "../guard/prepare.js";
import { answerTo, consentTo, type ModelOutput, readMessage, toModelOutput } from "./messages.js";
import { finalValue, run } from "./run.js";

// The SDK's own types are not imported: these few fit versions 6 and 7 alike.

export interface CallOptions {
  readonly toolCallId: string;
  readonly messages?: readonly unknown[];
  readonly context?: unknown;
  readonly abortSignal?: AbortSignal;
}

export interface SdkTool extends Omit<HostTool, "name"> {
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
    readonly toolCall: { readonly toolCallId: string; readonly toolName: string; readonly input: unknown };
    readonly messages: readonly unknown[];
    readonly toolsContext?: unknown;
  }) => Promise<ToolApprovalStatus>;
}

const RUN_ALREADY = "This approval was used before, so the call is not run again.";

async function decide(gate: CallGate, call: FrameworkCall, messages: readonly unknown[] = []): Promise<Judgement> {
  // The SDK tells a tool nothing of a rejection, which shows only in the messages of the next call.
  await gate.closeRejected((asked) => answerTo(asked, messages));
  const consent = consentTo(call, messages);
  // An approval's id is unique, and tells when it is sent twice.
  const first = await gate.decide(call, idFor(call, consent), messages);
  const judgement = consent === undefined || first.check.repeated ? first : await gate.consent(first);
  return judgement.check.repeated ? refused(judgement, RUN_ALREADY) : judgement;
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
  /** Each call is decided once, though the SDK asks first whether it needs approval and only then runs it. */
  const held = new HeldDecisions<Judgement>();
  /** What approvers wrote for the model, by call. The tool's output stays as it is. */
  const notes = new Map<string, string>();

  const approval = async (call: FrameworkCall, given: CallOptions): Promise<ToolApprovalStatus> => {
    const tool = originals.get(call.tool);
    const messages = given.messages ?? [];
    const resumed = tool?.execute !== undefined && consentTo(call, messages) !== undefined;
    const own = tool?.needsApproval;
    // The policy has its say once the user has had theirs, so that a call which they turn down is never charged.
    if (!resumed && (typeof own === "function" ? await own.call(tool, call.input, given) : own)) {
      return { type: "user-approval" };
    }
    if (!tool?.execute) return "not-applicable";
    const earlier = held.take(call);
    const judgement = earlier?.check.verdict === "allow" ? earlier : await decide(gate, call, messages);
    const { check, waitsForUser } = judgement;
    if (waitsForUser) {
      // It is decided again when it comes back.
      gate.noteAsk(call, judgement);
      return { type: "user-approval", reason: check.message };
    }
    held.put(call, judgement);
    if (check.verdict !== "allow") return { type: "denied", reason: stopped(check).message };
    return resumed ? { type: "user-approval" } : "not-applicable";
  };

  const guard = (toolName: string, tool: SdkTool): SdkTool => ({
    ...tool,
    needsApproval: async (input, given) => {
      const call = { id: given.toolCallId, tool: toolName, input };
      const status = await approval(call, given);
      // A denial is given by `execute`. On resume the SDK drops a call that needs no approval, and its reason with it.
      const asks = member(status, "type") === "user-approval";
      return asks || consentTo(call, given.messages ?? []) !== undefined;
    },
    execute: (input, given) => {
      const call = { id: given.toolCallId, tool: toolName, input };
      const runAs = (judgement: Judgement): ReturnType<typeof run> => {
        if (judgement.check.note) keep(notes, call.id, judgement.check.note);
        else notes.delete(call.id);
        return run(gate, judgement, (handed) => tool.execute?.(handed, given));
      };
      const earlier = held.take(call);
      if (earlier) return runAs(earlier);
      // Without a decision at hand the answer has to be a promise, so a stream gives only its last value.
      return decide(gate, call, given.messages).then((judgement) => finalValue(runAs(judgement)));
    },
    toModelOutput: async (result) =>
      toModelOutput(result.output, await tool.toModelOutput?.(result), notes.get(result.toolCallId)),
  });

  const guarded = [...originals].map(([name, tool]) => [name, tool.execute ? guard(name, tool) : tool]);
  return {
    tools: Object.fromEntries(guarded),
    toolApproval: ({ toolCall: { toolCallId, toolName: tool, input }, messages, toolsContext }) =>
      approval({ id: toolCallId, tool, input }, { toolCallId, messages, context: member(toolsContext, tool) }),
  };
}
