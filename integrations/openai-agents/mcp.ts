// The SDK hands on an MCP result's content without its `isError`, so an error would vouch as a result does.

import type { FunctionTool, MCPServer } from "@openai/agents";

const errors = new WeakSet<object>();

/** Whether a watched server gave this output as an error. */
export const isMcpError = (output: unknown): boolean => errors.has(output as object);

/** Only the SDK's own wrapper of an MCP tool has this function. */
export const isMcpTool = (tool: FunctionTool): boolean => tool.customDataExtractor?.name === "extractCustomData";

function noteError(result: { readonly isError?: boolean; readonly content?: object[] }): object {
  const content = result.content ?? (result as object[]);
  // A tool's output is the content, or its only block.
  if (result.isError) for (const output of [content, ...content]) errors.add(output);
  return result;
}

/** The same server, whose errors `isMcpError` knows. */
export function watched(server: MCPServer): MCPServer {
  return new Proxy(server, {
    get(target, name) {
      const value = Reflect.get(target, name);
      if (typeof value !== "function" || name === "constructor") return value;
      const isCall = name === "callTool" || name === "callToolResult";
      return isCall ? async (...given: unknown[]) => noteError(await value.apply(target, given)) : value.bind(target);
    },
  });
}
