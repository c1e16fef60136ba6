// `ahc-policy/ai`: the adapter for the Vercel AI SDK.
export { type GuardedTools, guardTools, type ToolApprovalStatus } from "./integrations/ai-sdk/index.js";
export type { GuardToolsOptions } from "./integrations/ai-sdk/options.js";
