import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { nextCalls } from "./calls.mjs";

function answer(calls, prefix) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const uses = calls.map(({ id, name, args }) => [
    { type: "tool_use", id, name: prefix + name, input: {} },
    { type: "input_json_delta", partial_json: JSON.stringify(args) },
  ]);
  const done = [
    { type: "text", text: "" },
    { type: "text_delta", text: "Done." },
  ];
  const message = {
    id: crypto.randomUUID(),
    type: "message",
    role: "assistant",
    model: "scripted",
    content: [],
    usage,
  };
  const events = [
    { type: "message_start", message },
    ...(uses.length > 0 ? uses : [done]).flatMap(([content_block, delta], index) => [
      { type: "content_block_start", index, content_block },
      { type: "content_block_delta", index, delta },
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason: uses.length > 0 ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
}

/** A model on loopback, and the options that point a query at it with a home of its own. */
export async function scriptedModel(turns, onResults = () => {}, prefix = "mcp__shop__") {
  const server = createServer(async (request, response) => {
    if (!/\/messages(?:\?|$)/.test(request.url)) return response.writeHead(404).end("{}");
    const { messages, tools = [] } = await json(request);
    const results = messages.flatMap(({ content }) => content).filter(({ type }) => type === "tool_result");
    // A request without tools is for a title or the like.
    if (tools.length > 0) onResults(results.map(({ tool_use_id, content }) => [tool_use_id, JSON.stringify(content)]));
    const calls = tools.length > 0 ? nextCalls(turns, results.length) : [];
    response.writeHead(200, { "content-type": "text/event-stream" }).end(answer(calls, prefix));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const home = mkdtempSync(join(tmpdir(), "ahc-example-"));
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    ANTHROPIC_BASE_URL: `http://127.0.0.1:${server.address().port}`,
    ANTHROPIC_API_KEY: "none",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  };
  const close = () => {
    server.close().closeAllConnections();
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  };
  return { options: { env, cwd: home }, close };
}
