// A tool of this process parses its input after the hooks have had their say.

import { isDeepStrictEqual } from "node:util";
import type { Options } from "@anthropic-ai/claude-agent-sdk";
import type { Dict } from "../../ir/data.js";

interface InputParser {
  safeParseAsync(input: unknown): Promise<{ readonly data?: Dict }>;
}

/** What `createSdkMcpServer` gives. */
interface OwnServer {
  readonly instance?: { readonly _registeredTools?: Record<string, { readonly inputSchema?: InputParser }> };
}

const asClaudeWrites = (name: string): string => name.replace(/[^\w-]/g, "_");

function schemaOf({ mcpServers = {} }: Options, tool: string): InputParser | undefined {
  for (const [server, config] of Object.entries(mcpServers)) {
    const prefix = `mcp__${asClaudeWrites(server)}__`;
    if (!tool.startsWith(prefix)) continue;
    const tools = Object.entries((config as OwnServer).instance?._registeredTools ?? {});
    const found = tools.find(([name]) => prefix + asClaudeWrites(name) === tool);
    if (found) return found[1].inputSchema;
  }
  return undefined;
}

/** The input as the tool's function will get it. One that does not fit stays as it is, for the tool to refuse. */
export async function parseInput(query: Options, tool: string, written: Dict): Promise<Dict> {
  return (await schemaOf(query, tool)?.safeParseAsync(written))?.data ?? written;
}

/** What the model wrote, with its paths spelt as in `handed`, which is `parsed` once they are resolved. */
export async function inputToHand(
  query: Options,
  tool: string,
  { written, parsed, handed }: Readonly<Record<"written" | "parsed" | "handed", Dict>>,
): Promise<Dict> {
  const respelt =
    handed === parsed ? [] : Object.entries(handed).filter(([name, value]) => !isDeepStrictEqual(value, parsed[name]));
  if (respelt.length === 0) return written;
  const input = { ...written, ...Object.fromEntries(respelt) };
  const again = await parseInput(query, tool, input);
  if (respelt.every(([name, value]) => isDeepStrictEqual(again[name], value))) return input;
  throw new Error("The tool's schema would change a path after it was checked.");
}
