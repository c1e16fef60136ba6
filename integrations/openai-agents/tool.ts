import type { FunctionTool } from "@openai/agents";
import { type CallGate, type Judgement, stopped, withNote } from "../guard/gate.js";
import { HeldDecisions } from "../guard/held.js";
import type { FrameworkCall } from "../guard/prepare.js";
import { decideResumable } from "../guard/resume.js";

/** The SDK catches what a tool throws, and this text is the only sign of it. */
const FAILED = "An error occurred while running the tool.";

/** With its namespace, which the SDK keeps under a symbol that it does not export. */
function qualifiedName(tool: FunctionTool): string {
  const key = Object.getOwnPropertySymbols(tool).find(({ description }) => description === "functionToolNamespace");
  const namespace: unknown = key && Reflect.get(tool, key);
  return namespace ? `${namespace}.${tool.name}` : tool.name;
}

function parsed(input: string): unknown {
  try {
    return JSON.parse(input || "{}");
  } catch {
    // For the session to refuse.
    return input;
  }
}

/** A copy of the tool, whose `invoke` enforces the policy and whose `needsApproval` puts an ask to the user. */
export function guardTool(gate: CallGate, tool: FunctionTool): FunctionTool {
  const name = qualifiedName(tool);
  const held = new HeldDecisions<Judgement>();

  const needsApproval: FunctionTool["needsApproval"] = async (context, input, id = "") => {
    // The policy has its say once the user has had theirs, so that a call which they turn down is never charged.
    if (await tool.needsApproval(context, input, id)) return true;
    const call = { id, tool: name, input };
    const { judgement } = await decideResumable(gate, call);
    if (!judgement.waitsForUser) held.put(call, judgement);
    return judgement.waitsForUser === true;
  };

  const decide = async (context: Parameters<FunctionTool["invoke"]>[0], call: FrameworkCall): Promise<Judgement> => {
    if (context?.isToolApproved({ toolName: name, callId: call.id }) !== true) return gate.decide(call);
    const { judgement, wasAsked, answersUsed } = await decideResumable(gate, call);
    if (!judgement.waitsForUser || answersUsed > 0) return judgement;
    // `alwaysApprove` also covers calls that the user never saw.
    const wasSeen = wasAsked || (await tool.needsApproval(context, call.input as never, call.id));
    return wasSeen ? gate.consent(judgement) : judgement;
  };

  const invoke: FunctionTool["invoke"] = async (context, input, details) => {
    const call = { id: details?.toolCall?.callId ?? "", tool: name, input: parsed(input) };
    const judgement = held.take(call) ?? (await decide(context, call));
    if (judgement.check.verdict !== "allow") {
      const error = stopped(judgement.check);
      if (!tool.outputSchema) return error.message;
      if (!tool.errorFunction) throw error;
      return tool.errorFunction(context, error, details);
    }
    let output: unknown;
    try {
      output = await tool.invoke(context, JSON.stringify(judgement.handed), details);
    } catch (error) {
      await gate.record(judgement, error, true);
      throw error;
    }
    await gate.record(judgement, output, typeof output === "string" && output.startsWith(FAILED));
    return withNote(judgement.check, output);
  };

  const copy = Object.create(Object.getPrototypeOf(tool), Object.getOwnPropertyDescriptors(tool));
  return Object.assign(copy, { needsApproval, invoke });
}
