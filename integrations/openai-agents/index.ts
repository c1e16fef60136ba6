import type { Agent, FunctionTool, Handoff, Tool } from "@openai/agents";
import { CallGate } from "../guard/gate.js";
import { NO_MESSAGES } from "../guard/history.js";
import { type GuardOptions, requireListed, requireOptions } from "../guard/options.js";
import { guardTool } from "./tool.js";

// biome-ignore lint/suspicious/noExplicitAny: the SDK's own way to say "any agent".
type AnyAgent = Agent<any, any>;

export type GuardAgentOptions = Omit<GuardOptions, "userMessagesVouch">;

/** The tools made by `asTool` from a guarded agent, with the id of its session and the tools that it uses unseen. */
const guardedAgentTools = new WeakMap<object, { readonly session: string; readonly providerTools: string[] }>();

/** Only `asTool` gives a tool events. */
const isAgentTool = (tool: Tool): boolean => "on" in tool;

/**
 * A copy of the agent, and of those that it hands off to, in which each call is checked before it runs and each result
 * is recorded before the model sees it.
 */
export function guardAgent<Given extends AnyAgent>(agent: Given, options: GuardAgentOptions): Given {
  requireOptions("guardAgent", options, ["userMessagesVouch"]);
  const { session } = options;
  const providerTools: string[] = [];
  const gate = new CallGate(options, { ...NO_MESSAGES, providerTools });
  const copies = new Map<AnyAgent, AnyAgent>();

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
    else return guardTool(gate, session.id, tool as FunctionTool);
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
    for (const { name } of original.mcpServers) {
      unseen(name, "is an MCP server, whose tools are not among the agent's (add them with getAllMcpTools)");
    }
    // Its file and shell tools are added during the run.
    if ("capabilities" in original) unseen(original.name, "is a sandbox agent");
    const copy = original.clone({ tools: original.tools.map(guardAny) });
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
