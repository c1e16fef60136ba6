// Times what each adapter adds to a call, and the clients of a server: npm run bench -- frameworks [adapters|clients]

import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { AIMessage } from "@langchain/core/messages";
import { tool as langchainTool } from "@langchain/core/tools";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { Agent, type FunctionTool, tool as openaiTool, RunContext } from "@openai/agents";
import { z } from "zod";
import { guardTools } from "../integrations/ai-sdk/index.js";
import { guardQuery } from "../integrations/claude-agent-sdk/index.js";
import { connect } from "../integrations/client/index.js";
import { guardMiddleware } from "../integrations/langchain/middleware.js";
import { guardToolNode } from "../integrations/langchain/tool-node.js";
import { guardAgent } from "../integrations/openai-agents/index.js";
import { runtimeFor } from "./scratch.js";
import { serve, token } from "./servers.js";
import { median, takeTurns } from "./timing.js";
import { printMeasures } from "./units.js";

const MANIFEST = `
version: "2.0"
actions:
  refund: {action_class: reversible_internal, params: {order: str!, amount: float!}, output: neutral}
rules:
  - {id: large, actions: [refund], when: args.amount > 100, verdict: deny}
`;
const args = { order: "A1", amount: 20 };
const described = { name: "refund", description: "Refunds." };
const schema = z.object({ order: z.string(), amount: z.number() });

let [ran, made] = [0, 0];
const execute = async (): Promise<string> => (++ran ? "ok" : "");

/** One call, through the callbacks that the framework would use. */
type Call = (id: string) => unknown;

/** The median microseconds of each. */
async function time(calls: readonly Call[], perRound: number): Promise<number[]> {
  const times = await takeTurns(calls, { rounds: 60, warmUp: 30 }, async (call) => {
    const [start, before] = [performance.now(), ran];
    for (let count = 0; count < perRound; count++) await call(`call_${made++}`);
    if (ran - before !== perRound) throw new Error("A call did not run.");
    return ((performance.now() - start) * 1000) / perRound;
  });
  return times.map(median);
}

async function adapters(): Promise<object> {
  const runtime = await runtimeFor(MANIFEST);
  const options = { runtime, session: await runtime.open() };

  const bySession = options.session.guard("refund", execute);
  const needsApproval = (_input: unknown, _given: object): boolean => false;
  const aiSdk = guardTools(
    { refund: { needsApproval, execute: (_input: unknown, _given: object) => execute() } },
    options,
  );

  const plain = openaiTool({ ...described, parameters: schema, execute }) as unknown as FunctionTool;
  const [context, text] = [new RunContext(), JSON.stringify(args)];
  const openai =
    (tool: FunctionTool): Call =>
    async (callId) => {
      await tool.needsApproval(context, args as never, callId);
      await tool.invoke(context, text, {
        toolCall: { type: "function_call", callId, name: "refund", arguments: text },
      });
    };

  const { wrapToolCall } = guardMiddleware(options);
  const graphRuntime = { configurable: { checkpoint_ns: `tools:${randomUUID()}` } };
  const node = () => new ToolNode([langchainTool(execute, { ...described, schema })]);
  const langgraph =
    (tools: { invoke(state: unknown): unknown }): Call =>
    (id) =>
      tools.invoke({ messages: [new AIMessage({ content: "", tool_calls: [{ id, name: "refund", args }] })] });

  const hook = guardQuery({}, options).hooks?.PreToolUse?.[0]?.hooks[0];
  const event = { session_id: "s", transcript_path: "", cwd: process.cwd(), tool_name: "refund", tool_input: args };
  const signal = new AbortController();

  const pairs: Record<string, [Call, Call]> = {
    "session.guard": [execute, () => bySession(args)],
    "AI SDK": [
      execute,
      async (toolCallId) => {
        const given = { toolCallId, messages: [] };
        await aiSdk.tools.refund.needsApproval(args, given);
        await aiSdk.tools.refund.execute(args, given);
      },
    ],
    "OpenAI Agents SDK": [
      openai(plain),
      openai(guardAgent(new Agent({ name: "a", tools: [plain] }), options).tools[0] as FunctionTool),
    ],
    "Claude Agent SDK": [
      execute,
      async (id) => {
        const answer = await hook?.({ tool_use_id: id, hook_event_name: "PreToolUse", ...event }, id, signal);
        const tool_response = Object.keys(answer ?? {}).length === 0 && (await execute());
        await hook?.({ tool_use_id: id, hook_event_name: "PostToolUse", tool_response, ...event }, id, signal);
      },
    ],
    // Last, since LangGraph turns on async hooks, which slow every promise from then on.
    LangChain: [
      execute,
      (id) =>
        wrapToolCall?.(
          { toolCall: { id, name: "refund", args }, runtime: graphRuntime, state: { messages: [] } } as never,
          execute as never,
        ),
    ],
    LangGraph: [langgraph(node()), langgraph(guardToolNode(node(), options))],
  };
  const rows: Record<string, object> = {};
  for (const [name, pair] of Object.entries(pairs)) {
    const [bare = 0, guarded = 0] = await time(pair, 200);
    rows[name] = { "µs added": guarded - bare, "µs unguarded": bare };
  }
  return rows;
}

const PYTHON = `
import ahc, statistics, time
refund = ahc.Client().open().guard("refund")(lambda order, amount: "ok")
def timed():
    start = time.perf_counter()
    refund("A1", 20)
    return time.perf_counter() - start
print(statistics.median([timed() for _ in range(3000)][1000:]) * 1e6)
`;

async function clients(): Promise<object> {
  const rows: Record<string, object> = {};
  for (const [name, flags] of Object.entries({ "on disk": [], "--memory": ["--memory"] })) {
    const url = await serve(MANIFEST, ...flags);
    const refund = (await connect({ url, token }).open()).guard("refund", execute);
    const [typescript = 0] = await time([() => refund(args)], 30);
    const python = execFileSync("python3", ["-Bc", PYTHON], {
      env: { PATH: process.env.PATH, AHC_AGENT_TOKEN: token, AHC_URL: url, PYTHONPATH: "clients/python" },
    });
    rows[name] = { "TypeScript, µs": typescript, "Python, µs": Number(String(python)) };
  }
  return rows;
}

await printMeasures({ adapters, clients });
