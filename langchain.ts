// `ahc-policy/langchain`: the adapter for LangChain's `createAgent`.
export { guardMiddleware } from "./integrations/langchain/middleware.js";
export type { GraphGuardOptions } from "./integrations/langchain/threads.js";
