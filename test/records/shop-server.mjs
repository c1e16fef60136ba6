// An MCP server whose order A1 is pending until it is cancelled. It refuses the first cancellation.
import { createInterface } from "node:readline";

const order = { id: "A1", user: "ann", status: "pending", refunded: 0, placed: "2029-12-20" };
let cancellations = 0;

function resultOf(method, params) {
  if (method === "initialize") {
    const serverInfo = { name: "shop", version: "1" };
    return { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo };
  }
  if (method === "tools/list")
    return { tools: ["get_order", "cancel"].map((name) => ({ name, inputSchema: { type: "object" } })) };
  if (method !== "tools/call") return undefined;
  if (params.name === "cancel") {
    if (cancellations++ === 0) return { content: [{ type: "text", text: "Error: try again" }], isError: true };
    order.status = "cancelled";
  }
  return { content: [{ type: "text", text: JSON.stringify(order) }] };
}

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  const result = resultOf(method, params);
  const answer = result ? { result } : { error: { code: -32601, message: "Method not found" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
