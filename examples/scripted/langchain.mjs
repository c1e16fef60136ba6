import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage } from "@langchain/core/messages";
import { nextCalls } from "./calls.mjs";

/** `onResults` gets what the model has read of its calls, by their ids. */
export function scriptedModel(turns, onResults = () => {}) {
  class Scripted extends BaseChatModel {
    _llmType() {
      return "scripted";
    }

    bindTools() {
      return this;
    }

    async _generate(messages) {
      const results = messages.filter(({ type }) => type === "tool");
      onResults(results.map(({ tool_call_id, content }) => [tool_call_id, content]));
      const message = new AIMessage({ content: "", tool_calls: nextCalls(turns, results.length) });
      return { generations: [{ text: "", message }] };
    }
  }
  return new Scripted({});
}
