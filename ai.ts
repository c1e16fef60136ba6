// `ahc-policy/ai`: the adapter for the Vercel AI SDK.
export { codeMode, guardWithPrograms, type ProgramToolOptions } from "./integrations/ai-sdk/code-mode.js";
export { type GuardedTools, guardTools, type ToolApprovalStatus } from "./integrations/ai-sdk/index.js";
export type { GuardOptions, GuardOptions as GuardToolsOptions } from "./integrations/guard/options.js";
