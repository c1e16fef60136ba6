import { setTracingDisabled, Usage } from "@openai/agents";
import { nextCalls } from "./calls.mjs";

setTracingDisabled(true);

const DONE = {
  type: "message",
  role: "assistant",
  status: "completed",
  content: [{ type: "output_text", text: "Done." }],
};

/** `onResults` gets what the model has read of its calls, by their ids. */
export function scriptedModel(turns, onResults = () => {}) {
  return {
    async getResponse({ input }) {
      const results = [...input].filter(({ type }) => type === "function_call_result");
      onResults(results.map(({ callId, output }) => [callId, output.text]));
      const calls = nextCalls(turns, results.length).map(({ id, name, args }) => ({
        type: "function_call",
        callId: id,
        name,
        arguments: JSON.stringify(args),
      }));
      return { output: calls.length > 0 ? calls : [DONE], usage: new Usage() };
    },
  };
}
