import type { Agent, FunctionTool, Handoff, InputGuardrail, Tool } from "@openai/agents";
import { type Dict, member } from "../../ir/data.js";
import { CallGate } from "../guard/gate.js";
import { type MessagePart, userParts } from "../guard/history.js";
import { type GuardOptions, requireListed, requireOptions } from "../guard/options.js";
import { isMcpTool, watched } from "./mcp.js";
import { closeRejected, guardTool } from "./tool.js";

// biome-ignore lint/suspicious/noExplicitAny: the SDK's own way to say "any agent".
type AnyAgent = Agent<any, any>;

export type GuardAgentOptions = Omit<GuardOptions, "userMessagesVouch">;

/** The tools made by `asTool` from a guarded agent, with the id of its session and the tools that it uses unseen. */
const guardedAgentTools = new WeakMap<object, { readonly session: string; readonly providerTools: string[] }>();

/** Only `asTool` gives a tool events. */
const isAgentTool = (tool: Tool): boolean => "on" in tool;

function partsOf({ role, content, type, name, output }: Dict): MessagePart[] {
  if (role === "user") return userParts(content);
  // A handoff is written as a call too, and its result is the SDK's own.
  const isHandoff =
    String(name).startsWith("transfer_to_") && String(member(output, "text")).startsWith('{"assistant":');
  return type === "function_call_result" && !isHandoff ? [{ tool: String(name), output }] : [];
}

/**
 * A copy of the agent, and of those that it hands off to, in which each call is checked before it runs and each result
 * is recorded before the model sees it.
 */
export function guardAgent<Given extends AnyAgent>(agent: Given, options: GuardAgentOptions): Given {
  requireOptions("guardAgent", options, ["userMessagesVouch"]);
  const { session } = options;
  const providerTools: string[] = [];
  const gate = new CallGate(options, { partsOf, providerTools });
  const copies = new Map<AnyAgent, AnyAgent>();

  /** The only place in which an agent sees a run's input. */
  const readInput: InputGuardrail = {
    name: "ahc",
    runInParallel: false,
    async execute({ input }) {
      if (Array.isArray(input)) await gate.history.catchUp(input);
      return { tripwireTriggered: false, outputInfo: null };
    },
  };

  const unseen = (name: string, why: string): void => {
    requireListed(options, name, why);
    providerTools.push(name);
  };

  const guardAny = (tool: Tool): Tool => {
    const inner = guardedAgentTools.get(tool);
    // Like a handoff, it only leads to calls that this session checks. It may also make none, and just search the web.
    if (inner?.session === session.id) {
      providerTools.push(...inner.providerTools);
      return tool;
    }
    if (tool.type !== "function") unseen(tool.name, "is not a function tool");
    else if (isAgentTool(tool) && !inner) unseen(tool.name, "is an agent that is not guarded");
    else if (!isMcpTool(tool)) return guardTool(gate, tool);
    else throw new TypeError(`The SDK hides the errors of the MCP tool ${tool.name}. Give its server in mcpServers.`);
    return tool;
  };

  const guardHandoff = (handoff: AnyAgent | Handoff): AnyAgent | Handoff => {
    if (!("onInvokeHandoff" in handoff)) return guard(handoff);
    const onInvokeHandoff: Handoff["onInvokeHandoff"] = async (context, args) =>
      guard(await handoff.onInvokeHandoff(context, args));
    return handoff.clone({ agent: guard(handoff.agent), onInvokeHandoff });
  };

  const guard = (original: AnyAgent): AnyAgent => {
    const known = copies.get(original);
    if (known) return known;
    // Its file and shell tools are added during the run.
    if ("capabilities" in original) unseen(original.name, "is a sandbox agent");
    // With no servers of its own, a clone of the copy cannot reach them unguarded.
    const inputGuardrails = [...original.inputGuardrails, readInput];
    const copy = original.clone({ tools: original.tools.map(guardAny), mcpServers: [], inputGuardrails });
    const withServers = original.clone({ mcpServers: original.mcpServers.map(watched) });
    copy.getMcpTools = async (context, span) => {
      await closeRejected(gate, context);
      return (await withServers.getMcpTools(context, span)).map((tool) => guardTool(gate, tool as FunctionTool));
    };
    copies.set(original, copy);
    copy.handoffs = original.handoffs.map(guardHandoff);
    const asTool = copy.asTool.bind(copy);
    copy.asTool = ((settings: never) => {
      const tool = asTool(settings);
      guardedAgentTools.set(tool, { session: session.id, providerTools });
      return tool;
    }) as AnyAgent["asTool"];
    return copy;
  };

  return guard(agent) as Given;
}
