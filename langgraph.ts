// `ahc-policy/langgraph`: the adapter for a LangGraph `ToolNode`.
export type { GraphGuardOptions } from "./integrations/langchain/threads.js";
export { guardToolNode } from "./integrations/langchain/tool-node.js";
