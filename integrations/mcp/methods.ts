import { type CallToolResult, INVALID_PARAMS, ProtocolError, type Server } from "@modelcontextprotocol/server";
import { type Dict, isDict, member } from "../../ir/data.js";
import { RUN_PROGRAM } from "../code-mode/tool.js";
import type { McpCaller, McpMessage } from "./caller.js";
import { declaredTools, type GuardedServer, programNamed, programTools, runProgram } from "./programs.js";
import type { Subscriptions } from "./subscriptions.js";

export interface Parts extends GuardedServer {
  readonly subscriptions: Subscriptions;
  readonly server: Server;
}

type Method = (request: McpMessage, caller: McpCaller, parts: Parts) => Promise<Dict>;

function textParam({ method, params }: McpMessage, name: string): string {
  const value = member(params, name);
  if (typeof value !== "string") throw new ProtocolError(INVALID_PARAMS, `${method} needs a ${name}.`);
  return value;
}

const pass: Method = (request, caller, { upstream }) => upstream.send(request, caller);

function read(channel: string): Method {
  return (request, caller, { guard, upstream }) => guard.read(channel, () => upstream.send(request, caller));
}

/** A page keeps its cursor even when nothing is left on it. */
const listTools: Method = async (request, caller, parts) => {
  const { guard, upstream } = parts;
  if (guard.options.codeMode) return { tools: await programTools(parts, caller) };
  const page = await upstream.send(request, caller);
  const tools = declaredTools(parts, page).filter(({ name }) => guard.lists(name));
  return { ...page, tools: page.nextCursor == null ? [...tools, ...(await programTools(parts, caller))] : tools };
};

const callTool: Method = async (request, caller, parts) => {
  const { guard, upstream, server } = parts;
  const name = textParam(request, "name");
  const args = request.params?.arguments ?? {};
  if (!isDict(args)) throw new ProtocolError(INVALID_PARAMS, "The arguments of a tool are an object.");
  // This is no call of the session: those of its program are.
  if (name === RUN_PROGRAM && guard.options.codeMode) {
    if (typeof args.code !== "string") throw new ProtocolError(INVALID_PARAMS, `${RUN_PROGRAM} needs code.`);
    return runProgram(parts, args.code, {}, caller);
  }
  const program = programNamed(parts, name);
  const outcome = await guard.call(name, args, caller, (handed) => {
    // Only what was judged goes on. With `task`, for one, the result would come back by a way that is not recorded.
    const params = { name, arguments: handed, _meta: request.params?._meta };
    return program ? runProgram(parts, program, handed, caller) : upstream.send({ ...request, params }, caller);
  });
  const outputSchema = upstream.tools.get(name)?.outputSchema;
  if ("result" in outcome)
    return server.projectCallToolResult({ content: [], ...outcome.result } as CallToolResult, outputSchema);
  // Clients refuse a success that lacks the output which the tool's schema promises.
  const isError = !outcome.simulated || outputSchema !== undefined;
  return { content: [{ type: "text", text: outcome.stopped }], isError };
};

const subscribe: Method = async (request, _caller, { subscriptions }) => {
  const uri = textParam(request, "uri");
  await subscriptions.add(uri, [uri]);
  return {};
};

const unsubscribe: Method = async (request, _caller, { subscriptions }) => {
  await subscriptions.remove(textParam(request, "uri"));
  return {};
};

/** What a client may ask of the server. Any other method could act or read unseen, so it is not found. */
export const METHODS: ReadonlyMap<string, Method> = new Map([
  ["tools/list", listTools],
  ["tools/call", callTool],
  ["resources/list", pass],
  ["resources/templates/list", pass],
  ["resources/read", read("resource")],
  ["resources/subscribe", subscribe],
  ["resources/unsubscribe", unsubscribe],
  ["prompts/list", pass],
  ["prompts/get", read("prompt")],
  ["completion/complete", pass],
]);
