// `ahc-policy/claude-agent-sdk`: the adapter for the Claude Agent SDK.
export { type GuardQueryOptions, guardQuery } from "./integrations/claude-agent-sdk/index.js";
