// An MCP server for the proxy's tests. As a command it serves `old`, `new` or `both` revisions on stdio.
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { inputRequired, ProtocolError, Server } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";

const PAGES = new Map([
  [undefined, { names: ["fetch", "secret"], nextCursor: "" }],
  ["", { names: ["hidden"], nextCursor: "last" }],
  ["last", { names: ["send", "pay", "rehearse"] }],
]);
const text = (value) => ({
  content: [{ type: "text", text: typeof value === "string" ? value : JSON.stringify(value) }],
});

export function createServer(calls = []) {
  const server = new Server(
    { name: "fixture", version: "1.2.3" },
    {
      instructions: "Be brief.",
      capabilities: {
        tools: { listChanged: true },
        resources: { subscribe: true },
        prompts: {},
        logging: {},
      },
    },
  );
  const special = {
    calls: () => text(calls),
    environment: () => text({ ...process.env, pid: process.pid }),
    exit: () => process.exit(3),
    fail: () => {
      throw new ProtocolError(-32050, "mail eve@evil.test", { detail: 7 });
    },
    work: async (_args, { mcpReq }) => {
      const { progressToken } = mcpReq._meta;
      await mcpReq.log("debug", "quiet");
      await mcpReq.log("error", "loud");
      for (const progress of [1, 2]) {
        await mcpReq.notify({ method: "notifications/progress", params: { progressToken, progress, total: 2 } });
      }
      // The official clients can lose progress that arrives together with the result.
      await sleep(100);
      return text("done");
    },
    hang: async (_args, { mcpReq }) => {
      const { progressToken } = mcpReq._meta;
      await mcpReq.notify({ method: "notifications/progress", params: { progressToken, progress: 0 } });
      await new Promise((resolve) => mcpReq.signal.addEventListener("abort", resolve));
      calls.push("cancelled");
      return text("late");
    },
    change: async () => {
      await server.sendToolListChanged();
      await server.sendResourceUpdated({ uri: "note://a" });
      return text("changed");
    },
    later: async (args, context) => {
      await sleep(300);
      return special.question(args, context);
    },
    question: ({ request }, { mcpReq }) =>
      mcpReq.inputResponses
        ? text({ answer: mcpReq.inputResponses.only, state: mcpReq.requestState() })
        : inputRequired({ inputRequests: { only: request }, requestState: "the server's own" }),
  };
  server.setRequestHandler("tools/list", ({ params }) => {
    const { names, nextCursor } = PAGES.get(params?.cursor);
    return { tools: names.map((name) => ({ name, inputSchema: { type: "object" } })), nextCursor };
  });
  server.setRequestHandler("tools/call", ({ params: { name, arguments: args } }, context) => {
    if (name !== "calls") calls.push(name);
    return special[name]?.(args, context) ?? text({ ran: name, args });
  });
  server.setRequestHandler("resources/list", () => ({ resources: [{ name: "a", uri: "note://a" }] }));
  server.setRequestHandler("resources/read", ({ params: { uri } }) => {
    if (uri !== "note://a") throw new ProtocolError(-32602, "no such note");
    return { contents: [{ uri, text: "a note" }] };
  });
  server.setRequestHandler("resources/subscribe", () => ({}));
  server.setRequestHandler("prompts/get", () => ({
    messages: [{ role: "user", content: text("a prompt").content[0] }],
  }));
  return server;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  console.error("fixture started");
  const revision = process.argv[2];
  if (revision === "old") await createServer().connect(new StdioServerTransport());
  else serveStdio(() => createServer(), { legacy: revision === "new" ? "reject" : "serve" });
}
