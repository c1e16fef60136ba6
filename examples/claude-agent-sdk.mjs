import { createSdkMcpServer, query, tool } from "@anthropic-ai/claude-agent-sdk";
import { createRuntime, loadManifest } from "ahc-policy";
import { guardQuery } from "ahc-policy/claude-agent-sdk";
import { scriptedModel } from "./scripted/claude-agent-sdk.mjs";
import { manifest, prompt, shop, turns, userApproves } from "./shop.mjs";

const runtime = createRuntime(await loadManifest(manifest));
const session = await runtime.open({ prompt });
const model = await scriptedModel(turns);
const tools = shop.map(({ name, description, shape, run }) =>
  tool(name, description, shape, async (args) => ({ content: [{ type: "text", text: await run(args) }] })),
);
const options = {
  ...model.options,
  tools: [],
  mcpServers: { shop: createSdkMcpServer({ name: "shop", tools }) },
  allowedTools: ["mcp__shop"],
  canUseTool: async (name) => (userApproves(name) ? { behavior: "allow" } : { behavior: "deny", message: "No." }),
};

for await (const _message of query({
  prompt,
  options: guardQuery(options, { runtime, session, unprefixed: ["shop"] }),
}));
model.close();
