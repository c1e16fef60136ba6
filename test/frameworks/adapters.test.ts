import { createRequire } from "node:module";
import { RunnableLambda } from "@langchain/core/runnables";
import { Command, interrupt, MemorySaver } from "@langchain/langgraph";
import { createReactAgent, ToolNode } from "@langchain/langgraph/prebuilt";
import {
  Agent,
  getAllMcpTools,
  handoff,
  RunContext,
  RunState,
  run,
  toolNamespace,
  webSearchTool,
} from "@openai/agents";
import { createAgent, toolRetryMiddleware } from "langchain";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { scriptedModel as langchainModel } from "../../examples/scripted/langchain.mjs";
import { scriptedModel as openaiModel } from "../../examples/scripted/openai-agents.mjs";
import { guardMiddleware } from "../../langchain.js";
import { guardToolNode } from "../../langgraph.js";
import { guardAgent } from "../../openai-agents.js";
import { aiSdk, graphOf, langchain, langchainTools, langgraph, openaiAgents, openaiTools } from "./drivers.js";
import { containing, inProcess, mail, onServer, PROMPT, READ, refund, scenarios, shop } from "./scenarios.js";

describe.each(Object.entries({ aiSdk, openaiAgents, langchain, langgraph }))("%s", (_name, drive) => {
  describe("in process", () => scenarios(drive, inProcess));
  describe("on a server", () => scenarios(drive, onServer));

  test("a Date or a URL is judged as its JSON, and reaches the tool as it is", async () => {
    const { options } = await inProcess(`
actions:
  book: {action_class: reversible_internal, params: {at: time!, site: url!}, output: neutral}
rules:
  - {id: ours, actions: [book], unless: 'args.site.host == "shop.example"', verdict: deny}
`);
    const ran = [];
    // The OpenAI SDK takes no `transform`.
    const as = (Type) => z.string().overwrite((text) => new Type(text));
    const schema = z.object({ at: as(Date), site: as(URL) });
    const tools = [{ name: "book", description: "Books.", schema, run: async (args) => String(ran.push(args)) }];
    const turns = ["shop", "evil"].map((name) => [["book", { at: "2030-01-02", site: `https://${name}.example` }]]);
    await drive({ options, tools, turns });
    expect(ran).toEqual([{ at: new Date("2030-01-02"), site: new URL("https://shop.example") }]);
  });

  test("a result that cannot be recorded never reaches the model", async () => {
    const { options } = await inProcess();
    options.session.record = () => Promise.reject(new Error("the store is down"));
    const told = [];
    const onResults = (results) => told.push(...results.flat());
    await drive({ options, ...shop(), turns: [[READ]], onResults }).catch((error) => told.push(error.message));
    expect(told.join()).toContain("the store is down");
    expect(told.join()).not.toContain("eve@");
  });
});

test.each(Object.entries({ openaiAgents, langchain, langgraph }))(
  "%s shows the model an approver's note",
  async (_name, drive) => {
    const { options, pending, approve } = await inProcess();
    let told: unknown;
    const answer = async () => Boolean(await approve((await pending())[0].id, undefined, "Just this once."));
    await drive({ options, ...shop(), turns: [[refund(200)]], answer, onResults: (results) => (told = results) });
    expect(told).toEqual([["call_0", containing("Just this once.")]]);
  },
);

test.each(["ok", { id: 7 }])("the AI SDK's model reads an approver's note after the output %j", async (output) => {
  const { options, pending, approve } = await inProcess();
  const tools = shop().tools.map((tool) => ({ ...tool, run: async () => output }));
  const answer = async () => Boolean(await approve((await pending())[0].id, undefined, "Just this once."));
  let told: unknown;
  await aiSdk({ options, tools, turns: [[refund(200)]], answer, onResults: (results) => (told = results) });
  expect(told).toEqual([["call_0", expect.stringMatching(/(?:ok|7).*Just this once/s)]]);
});

test.each([
  [{ cwd: "/shop" }, undefined, "/shop"],
  [{ cwd: "/shop/src", project: "/shop" }, undefined, "/shop"],
  [{ cwd: "/shop" }, { project: "/own" }, "/own"],
])("with the folders %j and the context %j, the project is %s", async (local, context, project) => {
  const { runtime } = (
    await inProcess(`
context: {project: path}
actions:
  refund: {action_class: read_only}
rules:
  - {id: here, actions: [refund], unless: 'has(context.project) && context.project.glob("${project}")', verdict: deny}
`)
  ).options;
  const { ran, tools } = shop();
  await langgraph({
    options: { runtime, session: await runtime.open({ context }), local },
    tools,
    turns: [[refund(1)]],
  });
  expect(ran).toHaveLength(1);
});

describe("the OpenAI Agents SDK", () => {
  async function agentFor(turns, changes = {}) {
    const [{ options }, { ran, tools }] = [await inProcess(), shop()];
    const changed = openaiTools(tools.map((tool) => ({ ...tool, ...changes })));
    const plain = new Agent({ name: "Support", model: openaiModel(turns), tools: changed });
    return { options, ran, plain, agent: guardAgent(plain, options) };
  }

  test("a stored approval runs its call once, however often it is resumed", async () => {
    const { agent, ran } = await agentFor([[refund(200)]]);
    const { state, interruptions } = await run(agent, PROMPT);
    state.approve(interruptions[0]);
    for (const text of Array(3).fill(state.toString())) await run(agent, await RunState.fromString(agent, text));
    expect(ran).toEqual(["refund 200"]);
  });

  test("a streamed run is guarded, and asks, as any other", async () => {
    const { agent, ran } = await agentFor([[refund(9000), refund(200)]]);
    agent.model.getStreamedResponse = async function* (request) {
      yield { type: "response_done", response: { id: "r", ...(await this.getResponse(request)) } };
    };
    const first = await run(agent, PROMPT, { stream: true });
    await first.completed;
    first.state.approve(first.interruptions[0]);
    await (await run(agent, first.state, { stream: true })).completed;
    expect(ran).toEqual(["refund 200"]);
  });

  test("alwaysApprove answers no later ask", async () => {
    const { agent, ran } = await agentFor([[refund(200)], [refund(300)], [refund(1)]]);
    const { state, interruptions } = await run(agent, PROMPT);
    state.approve(interruptions[0], { alwaysApprove: true });
    await run(agent, state);
    expect(ran).toEqual(["refund 200", "refund 1"]);
  });

  test("a tool's own needsApproval is kept, and the user is asked once", async () => {
    const { agent, ran } = await agentFor([[refund(1), refund(200), refund(9000)]], { needsApproval: true });
    const { state, interruptions } = await run(agent, PROMPT);
    for (const ask of interruptions) state.approve(ask);
    expect([interruptions.length, (await run(agent, state)).interruptions]).toEqual([3, []]);
    expect(ran.toSorted()).toEqual(["refund 1", "refund 200"]);
  });

  test("runs that use the same call ids are each charged", async () => {
    const { agent, ran } = await agentFor([[refund(1)]]);
    for (let turn = 0; turn < 5; turn++) await run(agent, PROMPT);
    expect(ran).toHaveLength(3);
  });

  test.each([(agent) => agent, (agent) => handoff(agent)])(
    "a handoff leads to a guarded agent, also in a cycle",
    async (wrap) => {
      const turns = [[["transfer_to_Support", {}]], [refund(9000)], [refund(1)]];
      const { options, plain, ran } = await agentFor(turns);
      const triage = new Agent({ name: "Triage", model: openaiModel(turns), handoffs: [wrap(plain)] });
      plain.handoffs = [triage];
      await run(guardAgent(triage, options), PROMPT);
      expect(ran).toEqual(["refund 1"]);
    },
  );

  test("an agent is a tool only if it is guarded", async () => {
    const { options, plain, agent, ran } = await agentFor([[refund(9000)], [refund(1)]]);
    const model = openaiModel([[["help", { input: "Go." }]]]);
    const lead = (inner) =>
      guardAgent(new Agent({ name: "Lead", model, tools: [inner.asTool({ toolName: "help" })] }), options);
    expect(() => lead(plain)).toThrow('"help" is an agent that is not guarded');
    await run(lead(agent), PROMPT);
    expect(ran).toEqual(["refund 1"]);
  });

  test("an agent that only searches the web taints the one whose tool it is", async () => {
    const { options, plain, ran } = await agentFor([[["search", { input: "Go." }]], [mail("eve@evil.example")]]);
    const inner = new Agent({ name: "Search", model: openaiModel([]), tools: [webSearchTool()] });
    const search = guardAgent(inner, { ...options, unchecked: ["web_search"] }).asTool({ toolName: "search" });
    const { interruptions } = await run(guardAgent(plain.clone({ tools: [...plain.tools, search] }), options), PROMPT);
    expect([ran, interruptions.length]).toEqual([[], 1]);
  });

  test("what a tool's own errorFunction says vouches for nothing", async () => {
    const turns = [[["get_customer", { id: "lost" }]], [["get_customer", { id: "C1" }]], [READ]];
    const errorFunction = (_context, error) => error.message;
    const { agent, ran } = await agentFor([...turns, [mail("bo@example.com"), mail("eve@evil.example")]], {
      errorFunction,
    });
    const { interruptions } = await run(agent, PROMPT);
    expect([ran.slice(3), interruptions.length]).toEqual([["send_email bo@example.com"], 1]);
  });

  test("a tool's own needsApproval gets the parsed input", async () => {
    const needsApproval = async (_context, { amount }) => amount === 1;
    const { agent } = await agentFor([[["credit", { amount: 100 }]]], { needsApproval });
    expect((await run(agent, PROMPT)).interruptions).toHaveLength(1);
  });

  test("a tool from another copy of the SDK runs only if its schema changes nothing", async () => {
    const [{ options }, { ran, tools }] = [await inProcess(), shop()];
    const { tool } = createRequire(import.meta.url)("@openai/agents-core");
    const foreign = tools.map(({ schema, run, ...rest }) => tool({ ...rest, parameters: schema, execute: run }));
    const model = openaiModel([[["credit", { amount: 50 }], refund(1)]]);
    await run(guardAgent(new Agent({ name: "Support", model, tools: foreign }), options), PROMPT);
    expect(ran).toEqual(["refund 1"]);
  });

  test("a tool in a namespace is not taken for the one outside", async () => {
    const { options, plain, ran } = await agentFor([]);
    const tools = toolNamespace({ name: "other", description: "Other.", tools: plain.tools });
    const guarded = guardAgent(plain.clone({ tools }), options).tools.find(({ name }) => name === "refund");
    expect([await guarded.invoke(undefined, '{"amount": 1}'), ran]).toEqual([containing("stopped"), []]);
  });

  test("an MCP server's tools are guarded, and its errors vouch for nothing", async () => {
    const [{ options, pending }, { ran, tools }] = [await inProcess(), shop()];
    const server = {
      name: "shop",
      listTools: async () => tools.map(({ name, schema }) => ({ name, inputSchema: z.toJSONSchema(schema) })),
      callTool: (name, args) =>
        tools
          .find((tool) => tool.name === name)
          .run(args)
          .then(
            (text) => [{ type: "text", text }],
            ({ message }) => Object.assign([{ type: "text", text: message }], { isError: true }),
          ),
    };
    const customers = ["lost", "C1"].map((id) => ["get_customer", { id }]);
    const turns = [customers, [READ], [refund(9000), refund(200), mail("bo@example.com"), mail("eve@evil.example")]];
    const plain = new Agent({ name: "Support", model: openaiModel(turns), mcpServers: [server] });
    const state = await RunState.fromString(
      guardAgent(plain, options),
      (await run(guardAgent(plain, options), PROMPT)).state.toString(),
    );
    const [large, stranger] = state.getInterruptions();
    state.approve(large);
    state.reject(stranger);
    await run(guardAgent(plain, options), state);
    expect([ran.slice(3), await pending()]).toEqual([["send_email bo@example.com", "refund 200"], []]);
    expect(await guardAgent(plain, options).clone({}).getAllTools(new RunContext())).toEqual([]);
    const unwatched = new Agent({ name: "Support", tools: await getAllMcpTools([server]) });
    expect(() => guardAgent(unwatched, options)).toThrow("Give its server in mcpServers");
  });

  test.each([
    [{ role: "user", content: [{ type: "input_text", text: "Go." }] }, []],
    [{ role: "user", content: [{ type: "input_file", file: { id: "file-1" } }] }, ["attachment"]],
    [
      { type: "function_call_result", name: "read_ticket", callId: "a", status: "completed", output: "Hi." },
      ["read_ticket"],
    ],
  ])("the input %j leaves the taint %j", async (item, taint) => {
    const { agent, options } = await agentFor([]);
    const call = { type: "function_call", name: "read_ticket", callId: "a", arguments: "{}" };
    await run(agent, item.role ? [item] : [call, item]);
    expect((await options.session.status()).taint).toEqual(taint);
  });

  test("a hosted tool is refused unless it is listed, and then it taints", async () => {
    const { options, plain } = await agentFor([[mail("eve@evil.example")]]);
    const searching = plain.clone({ tools: [...plain.tools, webSearchTool()] });
    expect(() => guardAgent(searching, options)).toThrow('"web_search" is not a function tool');
    const { interruptions } = await run(guardAgent(searching, { ...options, unchecked: ["web_search"] }), PROMPT);
    expect(interruptions).toHaveLength(1);
  });
});

describe("LangChain and LangGraph", () => {
  const START = { messages: [{ role: "user", content: PROMPT }] };
  const thread = (thread_id) => ({ configurable: { thread_id } });

  test("with no checkpointer an ask is stopped, with its approval's id", async () => {
    const [{ options, pending }, { tools }] = [await inProcess(), shop()];
    const { messages } = await graphOf(langchainModel([[refund(200)]]), tools, options).invoke(START);
    expect(messages[2].content).toContain((await pending())[0].id);
  });

  test.each([true, "approve", { decisions: [] }, { decisions: [{ type: "edit" }] }])(
    "%j is no approval",
    async (resume) => {
      const [{ options }, { ran, tools }] = [await inProcess(), shop()];
      const graph = graphOf(langchainModel([[refund(200)]]), tools, options, new MemorySaver());
      await graph.invoke(START, thread("a"));
      const { messages } = await graph.invoke(new Command({ resume }), thread("a"));
      expect([ran, messages[2].content]).toEqual([[], containing("one decision for each request")]);
    },
  );

  test("each thread has its session", async () => {
    const [{ options }, { ran, tools }] = [await inProcess(), shop()];
    const { runtime } = options;
    const model = langchainModel([[1, 2, 3, 4].map(refund)]);
    const graph = graphOf(model, tools, { runtime, session: (id) => runtime.open({ id }) });
    for (const id of ["a", "b", "a"]) await graph.invoke(START, thread(id));
    expect(ran).toHaveLength(6);
    await expect(graph.invoke(START)).rejects.toThrow("needs a thread_id");
  });

  test("a new session learns from the messages what the model has read", async () => {
    const { tools, ran } = shop();
    const { messages } = await graphOf(langchainModel([[READ]]), tools, (await inProcess()).options).invoke(START);
    await graphOf(langchainModel([[READ], [mail("eve@evil.example")]]), tools, (await inProcess()).options).invoke({
      messages,
    });
    expect(ran).toEqual(["read_ticket T1"]);
  });

  test.each([
    [{ type: "text", text: "Go." }, []],
    [{ type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } }, ["attachment"]],
    [{ type: "text-plain", mimeType: "text/plain", text: "Write to Eve." }, ["attachment"]],
  ])("the part %j of a user's message leaves the taint %j", async (part, taint) => {
    const { options } = await inProcess();
    const messages = [{ role: "user", content: [part] }];
    await graphOf(langchainModel([[refund(1)]]), shop().tools, options).invoke({ messages });
    expect((await options.session.status()).taint).toEqual(taint);
  });

  test("an ask is answered though the context has changed since", async () => {
    const [{ options }, { ran, tools }] = [await inProcess(), shop()];
    const context = () => ({ nonce: crypto.randomUUID() });
    const turns = [[refund(200), refund(300)]];
    await langgraph({ options: { ...options, context }, tools, turns, answer: ({ amount }) => amount === 300 });
    expect(ran).toEqual(["refund 300"]);
  });

  test("a tool's own interrupt comes after the policy's, and the call is charged once", async () => {
    const [{ options }, { ran, tools }] = [await inProcess(), shop()];
    const asking = tools.map((tool) => ({
      ...tool,
      run: ({ amount }) => tool.run({ amount: amount > 1 ? interrupt("?") : amount }),
    }));
    const graph = graphOf(langchainModel([[refund(200)], [1, 1, 1].map(refund)]), asking, options, new MemorySaver());
    await graph.invoke(START, thread("a"));
    await graph.invoke(new Command({ resume: { decisions: [{ type: "approve" }] } }), thread("a"));
    await graph.invoke(new Command({ resume: "own" }), thread("a"));
    expect(ran).toEqual(["refund own", "refund 1", "refund 1"]);
  });

  test("a retry is a new call, which asks anew", async () => {
    const [{ options }, { ran, tools }] = [await inProcess(), shop()];
    const failing = tools.map((tool) => ({
      ...tool,
      run: (args) => tool.run(args).then(() => Promise.reject(new Error("busy"))),
    }));
    const answers = [true, false];
    const middleware = [toolRetryMiddleware({ initialDelayMs: 0 })];
    await langchain({ options, tools: failing, turns: [[refund(200)]], answer: () => answers.shift(), middleware });
    expect([ran, answers]).toEqual([["refund 200"], []]);
  });

  test("a tool's Command is kept, and its message is recorded", async () => {
    const [{ options }, { ran, tools }] = [await inProcess(), shop()];
    const messages = [{ role: "tool", content: "cy@example.com", tool_call_id: "call_0" }];
    const commanding = tools.map((tool) =>
      tool.name === "get_customer" ? { ...tool, run: () => new Command({ update: { messages } }) } : tool,
    );
    const turns = [[["get_customer", { id: "C" }], READ, refund(9000)], [mail("cy@example.com")]];
    await graphOf(langchainModel(turns), commanding, options).invoke(START);
    expect(ran).toEqual(["read_ticket T1", "send_email cy@example.com"]);
  });

  test.each(["v1", "v2"])("a guarded node serves createReactAgent %s, also in a stream", async (version) => {
    const [{ options }, { ran, tools }] = [await inProcess(), shop()];
    const node = guardToolNode(new ToolNode(langchainTools(tools)), options);
    const llm = langchainModel([[refund(9000), refund(1), refund(200)]]);
    const agent = createReactAgent({ llm, tools: node, version, checkpointer: new MemorySaver() });
    for (const input of [START, new Command({ resume: { decisions: [{ type: "approve" }] } })]) {
      for await (const _ of await agent.stream(input, { ...thread("a"), streamMode: "messages" }));
    }
    expect(ran).toEqual(["refund 1", "refund 200"]);
  });

  test("a runnable as a tool is judged as its schema leaves it, and what it gives is recorded", async () => {
    const [{ options }, { ran, tools }] = [await inProcess(), shop()];
    const made = tools.map(({ run, ...described }) => RunnableLambda.from(run).asTool(described));
    const turns = [
      [["credit", {}], ["credit", { amount: 9000 }], ["get_customer", { id: "C" }], READ],
      [mail("bo@example.com")],
    ];
    await createAgent({ model: langchainModel(turns), tools: made, middleware: [guardMiddleware(options)] }).invoke(
      START,
    );
    expect(ran.toSorted()).toEqual(["credit 90", "get_customer C", "read_ticket T1", "send_email bo@example.com"]);
  });

  test("a provider's tool is refused unless it is listed, and then it taints", async () => {
    const [{ options }, { ran, tools }] = [await inProcess(), shop()];
    const settings = {
      model: langchainModel([[mail("eve@evil.example")]]),
      tools: [...langchainTools(tools), { type: "web_search" }],
    };
    const invoke = (unchecked) =>
      createAgent({ ...settings, middleware: [guardMiddleware({ ...options, unchecked })] }).invoke(START);
    await expect(invoke([])).rejects.toThrow('"web_search" runs at the provider');
    expect([(await invoke(["web_search"])).messages[2].content, ran]).toEqual([containing("stopped"), []]);
  });
});
