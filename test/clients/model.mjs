// A model that makes the calls of a script, one a turn, in each of the four protocols that the clients speak.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const events = (list) =>
  list.map((data) => `${data.type ? `event: ${data.type}\n` : ""}data: ${JSON.stringify(data)}\n\n`).join("");
const blocksOf = (messages, key) =>
  (messages ?? []).flatMap((message) => (Array.isArray(message[key]) ? message[key] : []));

const anthropic = {
  results: (body) => blocksOf(body.messages, "content").filter(({ type }) => type === "tool_result"),
  answer(call, id) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [content_block, delta] = call
      ? [
          { type: "tool_use", id, name: call.tool, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(call.args) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text: "Done." },
        ];
    return events([
      {
        type: "message_start",
        message: { id: `m${id}`, type: "message", role: "assistant", model: "mock", content: [], usage },
      },
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ]);
  },
};

const responses = {
  results: (body) => body.input.filter(({ type }) => type?.endsWith("_call_output")),
  answer(call, id) {
    const item = call
      ? { type: "function_call", call_id: id, name: call.tool, arguments: JSON.stringify(call.args) }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] };
    return events([
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id } },
    ]);
  },
};

const chat = {
  results: (body) => body.messages.filter(({ role }) => role === "tool"),
  answer(call, id) {
    const made = call && {
      index: 0,
      id,
      type: "function",
      function: { name: call.tool, arguments: JSON.stringify(call.args) },
    };
    const chunk = (delta, finish_reason) => ({
      id,
      object: "chat.completion.chunk",
      model: "mock",
      choices: [{ index: 0, delta, finish_reason }],
    });
    const delta = { role: "assistant", ...(call ? { tool_calls: [made] } : { content: "Done." }) };
    return `${events([chunk(delta, null), chunk({}, call ? "tool_calls" : "stop")])}data: [DONE]\n\n`;
  },
};

const gemini = {
  results: (body) => blocksOf(body.contents, "parts").filter((part) => part.functionResponse),
  answer(call) {
    const part = call ? { functionCall: { name: call.tool, args: call.args } } : { text: "Done." };
    return events([{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }]);
  },
};

const PROTOCOLS = {
  "/messages": anthropic,
  "/responses": responses,
  "/chat/completions": chat,
  ":streamGenerateContent": gemini,
};

/** `onResults` gets what the model has been told of its calls so far, before it makes the next. */
export function scriptedModel(calls, onResults) {
  return createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://model");
    const protocol = Object.entries(PROTOCOLS).find(([ending]) => pathname.endsWith(ending))?.[1];
    if (!protocol || request.method !== "POST") return response.writeHead(404).end("{}");
    const body = await json(request);
    // A request without tools is for a title or the like.
    const results = body.tools?.length ? protocol.results(body).map((result) => JSON.stringify(result)) : undefined;
    if (results) onResults(results, body);
    const answer = protocol.answer(results && calls[results.length], `call_${results?.length}`);
    response.writeHead(200, { "content-type": "text/event-stream" }).end(answer);
  });
}
