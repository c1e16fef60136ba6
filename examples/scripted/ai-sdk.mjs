import { MockLanguageModelV3 } from "ai/test";
import { nextCalls } from "./calls.mjs";

const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };

/** `onResults` gets what the model has read of its calls, by their ids. */
export function scriptedModel(turns, onResults = () => {}) {
  return new MockLanguageModelV3({
    async doGenerate({ prompt }) {
      const results = prompt.flatMap(({ role, content }) => (role === "tool" ? content : []));
      onResults(results.map(({ toolCallId, output }) => [toolCallId, output.value ?? output.reason ?? output.type]));
      const content = nextCalls(turns, results.length).map(({ id, name, args }) => ({
        type: "tool-call",
        toolCallId: id,
        toolName: name,
        input: JSON.stringify(args),
      }));
      return { content, finishReason: { unified: content.length > 0 ? "tool-calls" : "stop" }, usage, warnings: [] };
    },
  });
}
