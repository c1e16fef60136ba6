import { createRuntime, loadManifest } from "ahc-policy";
import { guardTools } from "ahc-policy/ai";
import { generateText, stepCountIs, tool } from "ai";
import { scriptedModel } from "./scripted/ai-sdk.mjs";
import { manifest, prompt, shop, turns, userApproves } from "./shop.mjs";

const runtime = createRuntime(await loadManifest(manifest));
const session = await runtime.open({ prompt });
const tools = Object.fromEntries(
  shop.map(({ name, schema, run }) => [name, tool({ inputSchema: schema, execute: run })]),
);
const settings = { model: scriptedModel(turns), stopWhen: stepCountIs(10), ...guardTools(tools, { runtime, session }) };

const messages = [{ role: "user", content: prompt }];
for (;;) {
  const result = await generateText({ ...settings, messages });
  const answers = result.content
    .filter(({ type }) => type === "tool-approval-request")
    .map(({ approvalId, toolCall }) => ({
      type: "tool-approval-response",
      approvalId,
      approved: userApproves(toolCall.toolName),
    }));
  if (answers.length === 0) break;
  messages.push(...result.response.messages, { role: "tool", content: answers });
}
