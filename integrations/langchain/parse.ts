import type { ToolCall } from "@langchain/core/messages";
import { ToolInputParsingException } from "@langchain/core/tools";
import { interopParseAsync, isInteropZodSchema } from "@langchain/core/utils/types";

interface GraphTool {
  readonly schema?: unknown;
  invoke(input: unknown, config: unknown): unknown;
  /** Runs with the parsed input. A tool that `asTool` made has none. */
  _call?(...given: unknown[]): unknown;
}

/** The same tool, except that it takes its input as it is given. */
function withoutSchema(tool: GraphTool): GraphTool {
  const changes = tool._call
    ? { schema: {}, _call: tool._call.bind(tool) }
    : { invoke: (call: ToolCall, config: unknown) => tool.invoke(call.args, config) };
  return Object.assign(Object.create(tool), changes);
}

/**
 * A call after its schema's defaults and transforms, and the tool to run it with, which does not apply them again.
 * One that does not fit stays as the model wrote it, and its tool only says so.
 */
export async function parseCall<Tool>(call: ToolCall, tool: Tool): Promise<{ call: ToolCall; tool: Tool }> {
  const { schema } = (tool ?? {}) as GraphTool;
  if (!isInteropZodSchema(schema)) return { call, tool };
  let args: unknown;
  try {
    args = await interopParseAsync(schema, call.args);
  } catch {
    // A schema that asks a database may think otherwise the second time.
    const _call = () =>
      Promise.reject(new ToolInputParsingException("Received tool input did not match expected schema"));
    return { call, tool: Object.assign(Object.create(tool as object), { _call }) };
  }
  // A tool that takes one text is called with `{input}`.
  if (typeof args !== "object") return { call, tool };
  return { call: { ...call, args: args as ToolCall["args"] }, tool: withoutSchema(tool as GraphTool) as Tool };
}
