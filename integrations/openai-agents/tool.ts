import type { FunctionTool, RunContext } from "@openai/agents";
import { jsonOr } from "../../ir/json.js";
import { type CallGate, type Judgement, stopped, withNote } from "../guard/gate.js";
import { HeldDecisions } from "../guard/held.js";
import type { FrameworkCall } from "../guard/prepare.js";
import { decideResumable } from "../guard/resume.js";
import { ToolInvocation } from "./invocation.js";
import { isMcpError } from "./mcp.js";

type JudgedInvocation = { readonly invocation: ToolInvocation; readonly judgement: Judgement };

/** With its namespace, which the SDK keeps under a symbol that it does not export. */
function qualifiedName(tool: FunctionTool): string {
  const key = Object.getOwnPropertySymbols(tool).find(({ description }) => description === "functionToolNamespace");
  const namespace: unknown = key && Reflect.get(tool, key);
  return namespace ? `${namespace}.${tool.name}` : tool.name;
}

export function closeRejected(gate: CallGate, context: RunContext): Promise<void> {
  return gate.closeRejected(({ id, tool }) => context.isToolApproved({ toolName: tool, callId: id }));
}

/** A copy of the tool, whose `invoke` enforces the policy and whose `needsApproval` puts an ask to the user. */
export function guardTool(gate: CallGate, tool: FunctionTool): FunctionTool {
  const name = qualifiedName(tool);
  const held = new HeldDecisions<JudgedInvocation>();

  const needsApproval: FunctionTool["needsApproval"] = async (context, written, id = "") => {
    const invocation = new ToolInvocation(tool, written);
    const { input, fits } = invocation;
    // The policy has its say once the user has had theirs, so that a call which they turn down is never charged.
    if (fits && (await tool.needsApproval(context, input as never, id))) return true;
    const { judgement } = await decideResumable(gate, { id, tool: name, input });
    if (judgement.waitsForUser) gate.noteAsk({ id, tool: name, input }, judgement);
    else held.put({ id, tool: name, input: written }, { invocation, judgement });
    return judgement.waitsForUser === true;
  };

  // A rejected call never comes back to its tool. But the SDK asks this before each turn of the model.
  const isEnabled: FunctionTool["isEnabled"] = async (context, agent) => {
    await closeRejected(gate, context);
    return typeof tool.isEnabled === "function" ? tool.isEnabled(context, agent) : (tool.isEnabled ?? true);
  };

  const decide = async (context: Parameters<FunctionTool["invoke"]>[0], call: FrameworkCall): Promise<Judgement> => {
    if (context?.isToolApproved({ toolName: name, callId: call.id }) !== true) return gate.decide(call);
    const { judgement, wasAsked, answersUsed } = await decideResumable(gate, call);
    if (!judgement.waitsForUser || answersUsed > 0) return judgement;
    // `alwaysApprove` also covers calls that the user never saw.
    const wasSeen = wasAsked || (await tool.needsApproval(context, call.input as never, call.id));
    return wasSeen ? gate.consent(judgement) : judgement;
  };

  const invoke: FunctionTool["invoke"] = async (context, text, details) => {
    // What is not JSON stays, for the session to refuse.
    const call = { id: details?.toolCall?.callId ?? "", tool: name, input: jsonOr(text || "{}", text) };
    const earlier = held.take(call);
    const invocation = earlier?.invocation ?? new ToolInvocation(tool, call.input);
    const judgement = earlier?.judgement ?? (await decide(context, { ...call, input: invocation.input }));
    if (judgement.check.verdict !== "allow") {
      const error = stopped(judgement.check);
      if (!tool.outputSchema) return error.message;
      if (!tool.errorFunction) throw error;
      return tool.errorFunction(context, error, details);
    }
    const { output, error } = await invocation.run(context, judgement.handed, details).catch(async (thrown) => {
      await gate.record(judgement, thrown, true);
      throw thrown;
    });
    await gate.record(judgement, output, error || isMcpError(output));
    return withNote(judgement.check, output);
  };

  const copy = Object.create(Object.getPrototypeOf(tool), Object.getOwnPropertyDescriptors(tool));
  return Object.assign(copy, { needsApproval, isEnabled, invoke });
}
