// An MCP server with a tool on each of three pages. With `circle` the pages never end, and with `mute` it never answers.
import { createInterface } from "node:readline";

const mode = process.argv[2];
const NEXT = new Map([
  [undefined, ""],
  ["", "last"],
  ["last", mode === "circle" ? "" : undefined],
]);

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined || mode === "mute") continue;
  const tools = [{ name: `page_${params?.cursor ?? "first"}`, inputSchema: { type: "object" } }];
  const result =
    method === "initialize"
      ? {
          protocolVersion: params.protocolVersion,
          capabilities: { tools: {} },
          serverInfo: { name: "pages", version: "1" },
        }
      : { tools, nextCursor: NEXT.get(params?.cursor) };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
}
