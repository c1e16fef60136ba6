import { type CallToolResult, INVALID_PARAMS, ProtocolError, type Server } from "@modelcontextprotocol/server";
import { type Dict, isDict, member } from "../../ir/data.js";
import { RUN_PROGRAM } from "../code-mode/tool.js";
import type { McpCaller, McpMessage } from "./caller.js";
import { declaredTools, type GuardedServer, programNamed, programTools, runProgram } from "./programs.js";

interface ProxyEnds extends GuardedServer {
  readonly server: Server;
}

type MethodHandler = (request: McpMessage, caller: McpCaller, ends: ProxyEnds) => Promise<Dict>;

function textParam({ method, params }: McpMessage, name: string): string {
  const value = member(params, name);
  if (typeof value !== "string") throw new ProtocolError(INVALID_PARAMS, `${method} needs a ${name}.`);
  return value;
}

const pass: MethodHandler = (request, caller, { upstream }) => upstream.send(request, caller);

function read(channel: string): MethodHandler {
  return (request, caller, { guard, upstream }) => guard.read(channel, () => upstream.send(request, caller));
}

/** A page keeps its cursor even when nothing is left on it. */
const listTools: MethodHandler = async (request, caller, ends) => {
  const { guard, upstream } = ends;
  if (guard.options.codeMode) return { tools: await programTools(ends, caller) };
  const page = await upstream.send(request, caller);
  const tools = declaredTools(ends, page).filter(({ name }) => guard.lists(name));
  return { ...page, tools: page.nextCursor == null ? [...tools, ...(await programTools(ends, caller))] : tools };
};

const callTool: MethodHandler = async (request, caller, ends) => {
  const { guard, upstream, server } = ends;
  const name = textParam(request, "name");
  const args = request.params?.arguments ?? {};
  if (!isDict(args)) throw new ProtocolError(INVALID_PARAMS, "The arguments of a tool are an object.");
  // This is no call of the session: those of its program are.
  if (name === RUN_PROGRAM && guard.options.codeMode) {
    if (typeof args.code !== "string") throw new ProtocolError(INVALID_PARAMS, `${RUN_PROGRAM} needs code.`);
    return runProgram(ends, args.code, {}, caller);
  }
  const program = programNamed(ends, name);
  const outcome = await guard.call(name, args, caller, (handed) => {
    // Only what was judged goes on. With `task`, for one, the result would come back by a way that is not recorded.
    const params = { name, arguments: handed, _meta: request.params?._meta };
    return program ? runProgram(ends, program, handed, caller) : upstream.send({ ...request, params }, caller);
  });
  const outputSchema = upstream.tools.get(name)?.outputSchema;
  if ("result" in outcome)
    return server.projectCallToolResult({ content: [], ...outcome.result } as CallToolResult, outputSchema);
  // Clients refuse a success that lacks the output which the tool's schema promises.
  const isError = !outcome.simulated || outputSchema !== undefined;
  return { content: [{ type: "text", text: outcome.stopped }], isError };
};

const subscribe: MethodHandler = async (request, _caller, { upstream }) => {
  const uri = textParam(request, "uri");
  await upstream.subscriptions.add(uri, [uri]);
  return {};
};

const unsubscribe: MethodHandler = async (request, _caller, { upstream }) => {
  await upstream.subscriptions.remove(textParam(request, "uri"));
  return {};
};

/** What a client may ask of the server. Any other method could act or read unseen, so it is not found. */
export const METHODS: ReadonlyMap<string, MethodHandler> = new Map([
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
