import { Agent, run, tool } from "@openai/agents";
import { createRuntime, loadManifest } from "ahc-policy";
import { guardAgent } from "ahc-policy/openai-agents";
import { scriptedModel } from "./scripted/openai-agents.mjs";
import { manifest, prompt, shop, turns, userApproves } from "./shop.mjs";

const runtime = createRuntime(await loadManifest(manifest));
const session = await runtime.open({ prompt });
const tools = shop.map(({ name, description, schema, run }) =>
  tool({ name, description, parameters: schema, execute: run }),
);
const agent = guardAgent(new Agent({ name: "Support", model: scriptedModel(turns), tools }), { runtime, session });

let result = await run(agent, prompt);
while (result.interruptions.length > 0) {
  for (const ask of result.interruptions) {
    if (userApproves(ask.name)) result.state.approve(ask);
    else result.state.reject(ask);
  }
  result = await run(agent, result.state);
}
