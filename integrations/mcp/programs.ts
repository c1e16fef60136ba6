import { INVALID_PARAMS, ProtocolError, type Tool } from "@modelcontextprotocol/server";
import { type Dict, member } from "../../ir/data.js";
import { mcpValue } from "../../programs/mcp-value.js";
import type { Program } from "../../runtime/index.js";
import { withDigitsAsText } from "../../runtime/long-numbers.js";
import {
  type AskUser,
  codeTool,
  offeredPrograms,
  RUN_PROGRAM,
  resultWithNotes,
  runAsking,
  whyNotDone,
} from "../code-mode/tool.js";
import { approvalQuestion, canBeAsked } from "./approval.js";
import type { McpCaller } from "./caller.js";
import type { TrafficGuard } from "./guard.js";
import type { Upstream } from "./upstream.js";

const MOST_PAGES = 1000;

/** The tools that the proxy serves itself, by running a program whose calls go to the server. */
export class Programs {
  readonly #guard: TrafficGuard;
  readonly #upstream: Upstream;

  constructor(guard: TrafficGuard, upstream: Upstream) {
    this.#guard = guard;
    this.#upstream = upstream;
  }

  /** The accepted programs, and in code mode the tool that runs any other. */
  async list(caller: McpCaller): Promise<Dict[]> {
    const { runtime, prefix, codeMode } = this.#guard.options;
    const offered = (await this.#offered()).filter(({ name }) => this.#guard.lists(name));
    if (!codeMode) return offered;
    const tools = (await this.#serverTools(caller)).filter(({ name }) => this.#guard.lists(name));
    const named = tools.map((tool) => ({ ...tool, name: prefix + tool.name }));
    return [{ ...codeTool(runtime, named) }, ...offered];
  }

  /** Undefined unless this is the tool of code mode. It is no call of the session: those of its program are. */
  runCode(name: string, { code }: Dict, caller: McpCaller): Promise<Dict> | undefined {
    if (name !== RUN_PROGRAM || !this.#guard.options.codeMode) return undefined;
    if (typeof code !== "string") throw new ProtocolError(INVALID_PARAMS, `${RUN_PROGRAM} needs code.`);
    return this.#run(code, {}, caller);
  }

  /** Undefined unless the registry has a program of this name, which is then never a call of the server. */
  accepted(name: string, caller: McpCaller): ((input: Dict) => Promise<Dict>) | undefined {
    const { runtime, prefix, registry } = this.#guard.options;
    if (!runtime.policy.programs || !registry?.has(prefix + name) || this.#upstream.tools.has(name)) return undefined;
    return (input) => this.#run({ name: prefix + name, registry: registry.folder }, withDigitsAsText(input), caller);
  }

  async #offered(): Promise<(Dict & { readonly name: string })[]> {
    const { runtime, prefix, registry } = this.#guard.options;
    const programs = registry ? await offeredPrograms(runtime, registry.folder) : [];
    return programs
      .filter(({ name }) => name.startsWith(prefix))
      .map((program) => ({ ...program, name: program.name.slice(prefix.length) }))
      .filter(({ name }) => !this.#upstream.tools.has(name));
  }

  async #serverTools(caller: McpCaller): Promise<Tool[]> {
    const tools: Tool[] = [];
    let cursor: unknown;
    for (let pages = 0; pages === 0 || (cursor != null && pages < MOST_PAGES); pages++) {
      const page = await this.#upstream.send({ method: "tools/list", params: pages > 0 ? { cursor } : {} }, caller);
      const listed: Tool[] = Array.isArray(page.tools) ? page.tools : [];
      tools.push(...listed.filter((tool) => this.#guard.declares(member(tool, "name"))));
      cursor = page.nextCursor;
    }
    for (const tool of tools) this.#upstream.tools.set(tool.name, tool);
    return tools;
  }

  async #run(program: Program, input: Dict, caller: McpCaller): Promise<Dict> {
    const [guard, upstream] = [this.#guard, this.#upstream];
    const { prefix, approvalCommand, programSeconds } = guard.options;
    if (upstream.tools.size === 0) await this.#serverTools(caller);
    const toolNamed =
      (name: string) =>
      async (args: Dict, { signal }: { readonly signal: AbortSignal }) => {
        const { capabilities, logLevel } = caller;
        const inner = { signal, capabilities, logLevel, progress: undefined, ask: caller.ask.bind(caller) };
        return withDigitsAsText(
          await upstream.send({ method: "tools/call", params: { name, arguments: args } }, inner),
        );
      };
    const tools = Object.fromEntries([...upstream.tools.keys()].map((name) => [prefix + name, toolNamed(name)]));
    const adapter = { prepare: (tool: string, args: Dict) => guard.prepare(tool, args), read: mcpValue };
    const ask: AskUser = async ({ tool, args }, check) => {
      const answer = await caller.ask(approvalQuestion(tool, args, check)).catch(() => undefined);
      return answer && answer.action === "accept";
    };
    const options = { tools, input, adapter, signal: caller.signal, timeoutSeconds: programSeconds };
    const run = await runAsking(guard.options, program, options, canBeAsked(caller) ? ask : undefined);
    if (run.status !== "done") {
      return {
        content: [{ type: "text", text: whyNotDone(run, (id) => `with \`${approvalCommand(id)}\``) }],
        isError: true,
      };
    }
    const result = resultWithNotes(run);
    return { content: [{ type: "text", text: typeof result === "string" ? result : JSON.stringify(result) }] };
  }
}
