import { type AgentMiddleware, createMiddleware, ToolInvocationError } from "langchain";
import { member } from "../../ir/data.js";
import type { Judgement } from "../guard/gate.js";
import { requireListed } from "../guard/options.js";
import { decideCalls, runCall } from "./calls.js";
import { parseCall } from "./parse.js";
import { type GraphGuardOptions, gateFinder } from "./threads.js";

/** Checks each call of a `createAgent` before it runs, and records its result. Put it last, so that it sees the final call. */
export function guardMiddleware(options: GraphGuardOptions): AgentMiddleware {
  const findGate = gateFinder("guardMiddleware", options);
  return createMiddleware({
    name: "ahc",

    async wrapModelCall(request, handler) {
      for (const tool of request.tools) {
        if ("invoke" in tool) continue;
        const name = String(tool.name ?? member(tool.function, "name") ?? tool.type ?? Object.keys(tool)[0]);
        requireListed(options, name, "runs at the provider");
        await (await findGate(request.runtime.configurable)).history.take({ tool: name, output: undefined });
      }
      return handler(request);
    },

    async wrapToolCall(request, handler) {
      const { runtime, state } = request;
      const { call, tool } = await parseCall(request.toolCall, request.tool);
      const gate = await findGate(runtime.configurable);
      const [judgement] = await decideCalls(gate, [call], runtime.configurable, state.messages);
      // Any other error that passes through a middleware ends the run. With no middleware the model reads it.
      const forModel = (error: unknown): unknown =>
        ToolInvocationError.isInstance(error)
          ? error
          : Object.assign(new ToolInvocationError(error, call), { message: `${error}\n Please fix your mistakes.` });
      const execute = (toolCall: typeof call) => handler({ ...request, toolCall, tool });
      return runCall(gate, judgement as Judgement, call, execute, forModel);
    },
  });
}
