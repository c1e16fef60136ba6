import { AIMessage, type BaseMessage, type ToolCall, ToolMessage } from "@langchain/core/messages";
import { RunnableLambda } from "@langchain/core/runnables";
import type { ToolNode } from "@langchain/langgraph/prebuilt";
import type { Judgement } from "../guard/gate.js";
import { decideCalls, runCall } from "./calls.js";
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

/** A node to use in place of this one, which checks each call before it runs and records its result. */
export function guardToolNode<State>(node: ToolNode<State>, options: GraphGuardOptions): RunnableLambda<State, State> {
  const findGate = gateFinder("guardToolNode", options);
  return RunnableLambda.from(async (input: State, config) => {
    const state = (Array.isArray(input) ? { messages: input } : input) as NodeState;
    const { messages = [], lg_tool_call } = state;
    const calls = lg_tool_call ? [lg_tool_call] : unansweredCalls(messages);
    const gate = await findGate(config.configurable);
    const judgements = await decideCalls(gate, calls, config.configurable, messages);
    const execute = (call: ToolCall): Promise<unknown> =>
      node.invoke({ ...state, lg_tool_call: call } as State, config);
    const outputs = await Promise.all(
      calls.map((call, index) => runCall(gate, judgements[index] as Judgement, call, execute)),
    );
    const updates = outputs.map((output) => (ToolMessage.isInstance(output) ? { messages: [output] } : output));
    // The node gives a list where a tool gave a `Command`.
    if (updates.some(Array.isArray)) return updates.flat() as State;
    const answers = updates.flatMap((update) => (update as NodeState).messages);
    return (Array.isArray(input) ? answers : { messages: answers }) as State;
  });
}
