import {
  type CallToolResult,
  INVALID_PARAMS,
  ProtocolError,
  type Server,
  type Tool,
} from "@modelcontextprotocol/server";
import { type Dict, isDict, member } from "../../ir/data.js";
import type { McpCaller, McpMessage } from "./caller.js";
import type { TrafficGuard } from "./guard.js";
import { Programs } from "./programs.js";
import type { Subscriptions } from "./subscriptions.js";
import type { Upstream } from "./upstream.js";

export interface Parts {
  readonly guard: TrafficGuard;
  readonly upstream: Upstream;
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
const listTools: Method = async (request, caller, { guard, upstream }) => {
  const programs = new Programs(guard, upstream);
  if (guard.options.codeMode) return { tools: await programs.list(caller) };
  const page = await upstream.send(request, caller);
  const listed: Tool[] = Array.isArray(page.tools) ? page.tools : [];
  const tools = listed.filter((tool) => guard.declares(member(tool, "name")));
  for (const tool of tools) upstream.tools.set(tool.name, tool);
  const own = page.nextCursor == null ? await programs.list(caller) : [];
  return { ...page, tools: [...tools.filter(({ name }) => guard.lists(name)), ...own] };
};

const callTool: Method = async (request, caller, { guard, upstream, server }) => {
  const name = textParam(request, "name");
  const args = request.params?.arguments ?? {};
  if (!isDict(args)) throw new ProtocolError(INVALID_PARAMS, "The arguments of a tool are an object.");
  const programs = new Programs(guard, upstream);
  const ran = programs.runCode(name, args, caller);
  if (ran) return ran;
  // Only what was judged goes on. With `task`, for one, the result would come back by a way that is not recorded.
  const send = (handed: Dict): Promise<Dict> =>
    upstream.send(
      { method: request.method, params: { name, arguments: handed, _meta: request.params?._meta } },
      caller,
    );
  const outcome = await guard.call(name, args, caller, programs.accepted(name, caller) ?? send);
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
