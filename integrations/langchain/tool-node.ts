import { AIMessage, type BaseMessage, type ToolCall, ToolMessage } from "@langchain/core/messages";
import type { RunnableConfig } from "@langchain/core/runnables";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { decideCalls, runCall } from "./calls.js";
import { parseCall } from "./parse.js";
import { type GraphGuardOptions, gateFinder } from "./threads.js";

/** A `Send` may name one call. */
interface NodeState {
  readonly messages?: BaseMessage[];
  readonly lg_tool_call?: ToolCall;
}

function unansweredCalls(messages: readonly BaseMessage[]): ToolCall[] {
  const last = messages.findLastIndex((message) => AIMessage.isInstance(message));
  if (last < 0) throw new TypeError("A tool node needs messages, with one from the model among them.");
  const answered = messages.slice(last).map((message) => ToolMessage.isInstance(message) && message.tool_call_id);
  return (messages[last] as AIMessage).tool_calls?.filter(({ id }) => !id || !answered.includes(id)) ?? [];
}

/** What `ToolNode` leaves to its subclasses. */
interface NodeParts {
  run(input: unknown, config: unknown): Promise<unknown>;
  runTool(call: ToolCall, config: unknown, state: unknown): Promise<unknown>;
}

/** A node to use in place of this one, which checks each call before it runs and records its result. */
export function guardToolNode<State>(node: ToolNode<State>, options: GraphGuardOptions): ToolNode<State> {
  const findGate = gateFinder("guardToolNode", options);
  const nodeWith = (changes: object): NodeParts => Object.assign(Object.create(node), changes);
  const run = async (input: State, config: RunnableConfig): Promise<unknown> => {
    const { messages = [], lg_tool_call } = (Array.isArray(input) ? { messages: input } : input) as NodeState;
    const given = lg_tool_call ? [lg_tool_call] : unansweredCalls(messages);
    const toolOf = (call: ToolCall) => node.tools.find(({ name }) => name === call.name);
    const parsed = await Promise.all(given.map((call) => parseCall(call, toolOf(call))));
    const gate = await findGate(config.configurable);
    const calls = parsed.map(({ call }) => call);
    const judgements = await decideCalls(gate, calls, config.configurable, messages);
    const runTool: NodeParts["runTool"] = (original, ...rest) => {
      const index = given.indexOf(original);
      const [{ tool } = {}, judgement] = [parsed[index], judgements[index]];
      if (!judgement) throw new Error(`The node came to a call of ${original.name} that was not checked.`);
      return runCall(gate, judgement, original, (call) =>
        nodeWith({ tools: tool ? [tool] : [] }).runTool(call, ...rest),
      );
    };
    // With no tools of its own, it can run nothing but through `runTool`.
    return nodeWith({ tools: [], runTool }).run(input, config);
  };
  return Object.assign(new ToolNode<State>(node.tools, { name: node.name, tags: node.tags }), { run });
}
