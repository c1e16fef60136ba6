// The tools that the proxy serves itself, by running a program whose calls go to the server.

import type { Tool } from "@modelcontextprotocol/server";
import { type Dict, member } from "../../ir/data.js";
import { mcpValue } from "../../programs/mcp-value.js";
import { withDigitsAsText } from "../../runtime/long-numbers.js";
import type { Program, ToolFunction } from "../../runtime/session/run.js";
import { type AskUser, codeTool, offeredPrograms, runForModel } from "../code-mode/tool.js";
import { approvalQuestion, canBeAsked } from "./approval.js";
import type { McpCaller } from "./caller.js";
import type { TrafficGuard } from "./guard.js";
import type { Upstream } from "./upstream.js";

const MOST_PAGES = 1000;

export interface GuardedServer {
  readonly guard: TrafficGuard;
  readonly upstream: Upstream;
}

/** Those on a page of the server's list that the manifest declares, which are kept for its calls. */
export function declaredTools({ guard, upstream }: GuardedServer, page: Dict): Tool[] {
  const listed: Tool[] = Array.isArray(page.tools) ? page.tools : [];
  const tools = listed.filter((tool) => guard.declares(member(tool, "name")));
  for (const tool of tools) upstream.tools.set(tool.name, tool);
  return tools;
}

async function serverTools(server: GuardedServer, caller: McpCaller): Promise<Tool[]> {
  const tools: Tool[] = [];
  let cursor: unknown;
  for (let pages = 0; pages === 0 || (cursor != null && pages < MOST_PAGES); pages++) {
    const page = await server.upstream.send({ method: "tools/list", params: pages > 0 ? { cursor } : {} }, caller);
    tools.push(...declaredTools(server, page));
    cursor = page.nextCursor;
  }
  return tools;
}

/** The accepted programs, and in code mode the tool that runs any other. */
export async function programTools(server: GuardedServer, caller: McpCaller): Promise<object[]> {
  const { guard, upstream } = server;
  const { runtime, prefix, codeMode, registry } = guard.options;
  const offered = (await offeredPrograms(runtime, registry.folder))
    .filter(({ name }) => name.startsWith(prefix))
    .map((program) => ({ ...program, name: program.name.slice(prefix.length) }))
    .filter(({ name }) => !upstream.tools.has(name) && guard.lists(name));
  if (!codeMode) return offered;
  const tools = (await serverTools(server, caller)).filter(({ name }) => guard.lists(name));
  const named = tools.map((tool) => ({ ...tool, name: prefix + tool.name }));
  return [codeTool(runtime, named), ...offered];
}

/** The registry's program of this name, if it has one, which is then never a call of the server. */
export function programNamed({ guard, upstream }: GuardedServer, name: string): Program | undefined {
  const { runtime, prefix, registry } = guard.options;
  const isProgram = runtime.policy.programs && registry.has(prefix + name) && !upstream.tools.has(name);
  return isProgram ? { name: prefix + name, registry: registry.folder } : undefined;
}

export async function runProgram(
  server: GuardedServer,
  program: Program,
  given: Dict,
  caller: McpCaller,
): Promise<Dict> {
  const { guard, upstream } = server;
  const { prefix, programSeconds } = guard.options;
  if (upstream.tools.size === 0) await serverTools(server, caller);
  const { capabilities, logLevel } = caller;
  const callTool = async (name: string, args: Dict, signal: AbortSignal): Promise<Dict> => {
    const inner = { signal, capabilities, logLevel, progress: undefined, ask: caller.ask.bind(caller) };
    return withDigitsAsText(await upstream.send({ method: "tools/call", params: { name, arguments: args } }, inner));
  };
  const tools: Record<string, ToolFunction> = Object.create(null);
  for (const name of upstream.tools.keys()) tools[prefix + name] = (args, { signal }) => callTool(name, args, signal);
  const prepare = (tool: string, args: Dict, id: string) => guard.prepareInProgram(tool, args, caller, id);
  const ask: AskUser = async ({ tool, args }, check) => {
    const answer = await caller.ask(approvalQuestion(tool, args, check)).catch(() => undefined);
    return answer && answer.action === "accept";
  };
  const [input, adapter] = [withDigitsAsText(given), { prepare, read: mcpValue }];
  const options = { tools, input, adapter, signal: caller.signal, timeoutSeconds: programSeconds };
  const outcome = await runForModel(guard.options, program, options, canBeAsked(caller) ? ask : undefined);
  if ("stopped" in outcome) return { content: [{ type: "text", text: outcome.stopped }], isError: true };
  const { result } = outcome;
  return { content: [{ type: "text", text: typeof result === "string" ? result : JSON.stringify(result) }] };
}
