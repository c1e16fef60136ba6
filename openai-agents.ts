// `ahc-policy/openai-agents`: the adapter for the OpenAI Agents SDK.
export { type GuardAgentOptions, guardAgent } from "./integrations/openai-agents/index.js";
