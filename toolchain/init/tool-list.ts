import { type Dict, isDict, member } from "../../ir/data.js";

/** A tool as its provider describes it. None of it is to be trusted. */
export interface ListedTool {
  readonly name: string;
  readonly description?: string;
  /** The JSON Schema of its arguments. */
  readonly schema: unknown;
  readonly outputSchema?: unknown;
  readonly annotations: Dict;
}

function toTool(entry: unknown, index: number): ListedTool {
  const tool = member(entry, "function") ?? entry;
  const [name, description, annotations] = ["name", "description", "annotations"].map((key) => member(tool, key));
  if (typeof name !== "string" || name === "") throw new Error(`tool ${index + 1} has no name`);
  const schema = member(tool, "inputSchema") ?? member(tool, "input_schema") ?? member(tool, "parameters") ?? {};
  if (!isDict(schema)) throw new Error(`the schema of tool ${index + 1} is not an object`);
  return {
    name,
    description: typeof description === "string" ? description.trim() || undefined : undefined,
    schema,
    outputSchema: member(tool, "outputSchema"),
    annotations: isDict(annotations) ? annotations : {},
  };
}

/** Takes MCP's, OpenAI's and Anthropic's tools: as a list, under `tools`, or in a JSON-RPC response. */
export function toToolList(value: unknown): ListedTool[] {
  const page = member(value, "result") ?? value;
  const entries = member(page, "tools") ?? page;
  if (!Array.isArray(entries)) throw new Error('expected a list of tools, or an object with one under "tools"');
  if (member(page, "nextCursor") != null) throw new Error("this is only one page of the tools: it has a nextCursor");
  const tools = entries.map(toTool);
  const names = new Set<string>();
  for (const { name } of tools) {
    if (names.has(name)) throw new Error(`two tools are named ${JSON.stringify(name)}`);
    names.add(name);
  }
  return tools;
}

export function parseToolList(text: string, file: string): ListedTool[] {
  try {
    return toToolList(JSON.parse(text.trim()));
  } catch (error) {
    throw new Error(`cannot read the tools in ${file}: ${(error as Error).message}`);
  }
}
