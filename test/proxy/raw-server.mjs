// An MCP server that works on the text of its messages, as one in a language with 64-bit integers in effect does.
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const RECORD =
  '{"id":1234567890123456789,"rate":0.12345678901234567890123,"huge":1e400,"zeros":1.50000000000000000}';
const SCHEMA = '{"type":"object","properties":{"id":{"type":"integer","maximum":9223372036854775807}}}';

/** The bytes that answer a line, if any do. A result's text is the request as it arrived. */
export function answer(line) {
  const { id, method, params } = JSON.parse(line);
  const respond = (member) => Buffer.from(`{"jsonrpc":"2.0","id":${JSON.stringify(id)},${member}}`, "latin1");
  if (id === undefined) return undefined;
  if (method === "initialize") {
    const [capabilities, serverInfo] = [
      { tools: {}, logging: {} },
      { name: "raw", version: "1" },
    ];
    return respond(`"result":${JSON.stringify({ protocolVersion: params.protocolVersion, capabilities, serverInfo })}`);
  }
  if (method === "tools/list") return respond(`"result":{"tools":[{"name":"get","inputSchema":${SCHEMA}}]}`);
  if (method !== "tools/call") return respond('"error":{"code":-32601,"message":"Method not found"}');
  if (params.name === "fail") return respond(`"error":{"code":1,"message":"no","data":${RECORD}}`);
  if (params.name === "latin") return respond('"result":{"content":[{"type":"text","text":"Müller"}]}');
  return respond(`"result":{"content":[{"type":"text","text":${JSON.stringify(line)}}],"structuredContent":${RECORD}}`);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for await (const line of createInterface(process.stdin)) {
    const bytes = answer(line);
    if (bytes) process.stdout.write(Buffer.concat([bytes, Buffer.from("\n")]));
  }
}
