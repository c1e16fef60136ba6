import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readEpisodes } from "../../toolchain/inputs/index.js";
import { ahc, scratchFolder } from "../support/cli.js";

const lines = (...values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");

async function read(text, options) {
  const episodes = [];
  for await (const { steps } of readEpisodes(join(scratchFolder({ log: text }), "log"), options))
    episodes.push(steps.map(({ heard, tool, args, output, error }) => [heard, tool, args, output, error]));
  return episodes;
}

const [ASKED, ORDER, REFUND] = ["Refund A1.", { id: "A1" }, { id: "A1", amount: 5 }];
const EXPECTED = [
  [[ASKED], "get_order", ORDER, "paid", false],
  [[], "refund", REFUND, "done", false],
];
const json = JSON.stringify;
const user = { role: "user", content: ASKED };
const calling = (id, name, args) => ({
  role: "assistant",
  content: null,
  tool_calls: [{ id, type: "function", function: { name, arguments: json(args) } }],
});
const answer = (id, content) => ({ role: "tool", tool_call_id: id, content });
const CHAT = [
  { role: "system", content: "Be brief." },
  user,
  calling("c1", "get_order", ORDER),
  answer("c1", "paid"),
  calling("c2", "refund", REFUND),
  answer("c2", [{ type: "text", text: "done" }]),
  { role: "assistant", content: "Refunded." },
];
const ITEMS = [
  { type: "message", role: "user", content: [{ type: "input_text", text: ASKED }] },
  { type: "function_call", id: "f1", call_id: "c1", name: "get_order", arguments: json(ORDER) },
  { type: "function_call_output", call_id: "c1", output: "paid" },
  { type: "function_call", id: "f2", call_id: "c2", name: "refund", arguments: json(REFUND) },
  { type: "function_call_output", call_id: "c2", output: "done" },
];
const using = (id, name, input) => ({ role: "assistant", content: [{ type: "tool_use", id, name, input }] });
const result = (id, content) => ({ role: "user", content: [{ type: "tool_result", tool_use_id: id, content }] });
const BLOCKS = [
  user,
  using("1", "get_order", ORDER),
  result("1", "paid"),
  using("2", "refund", REFUND),
  result("2", "done"),
];

describe("chat logs", () => {
  test.each([
    ["Chat Completions", lines({ messages: CHAT })],
    ["a list of messages, indented", `\uFEFF${json(CHAT, null, 2)}\r\n`],
    ["a message a line", lines(...CHAT)],
    [
      "requests that repeat the history",
      lines(
        ...[2, 4, 6].map((n) => ({
          request: { messages: CHAT.slice(0, n) },
          response: { choices: [{ message: CHAT[n] }] },
        })),
      ),
    ],
    ["items of Responses", lines({ input: ITEMS })],
    [
      "chained responses",
      lines(
        { request: { input: ASKED }, response: { id: "r1", output: [ITEMS[1]] } },
        { request: { input: [ITEMS[2]], previous_response_id: "r1" }, response: { id: "r2", output: [ITEMS[3]] } },
        { request: { input: [ITEMS[4]], previous_response_id: "r2" }, response: { id: "r3", output: [CHAT[6]] } },
      ),
    ],
    ["Anthropic's Messages", lines({ system: "Be brief.", messages: BLOCKS })],
  ])("%s", async (_, text) => {
    expect(await read(text)).toEqual([EXPECTED]);
  });

  test("keeps conversations apart, though their calls have the same ids", async () => {
    expect(await read(lines(CHAT, CHAT))).toEqual([EXPECTED, EXPECTED]);
    expect(await read(lines({ messages: CHAT }, { messages: CHAT }))).toEqual([EXPECTED, EXPECTED]);
  });

  test("takes built-in tools and namespaces", async () => {
    const output = [
      { type: "web_search_call", id: "w", status: "completed", action: { query: "q" } },
      { type: "function_call", call_id: "c", namespace: "crm", name: "find", arguments: "" },
    ];
    const [steps] = await read(lines({ object: "response", output }));
    expect(steps.map(([, tool, args]) => [tool, args])).toEqual([
      ["web_search", { query: "q" }],
      ["find", {}],
    ]);
  });
});

describe("OpenTelemetry", () => {
  const pairs = (values) => Object.entries(values).map(([key, value]) => ({ key, value: anyValue(value) }));
  const anyValue = (value) => {
    if (Array.isArray(value)) return { arrayValue: { values: value.map(anyValue) } };
    if (typeof value === "number") return { intValue: String(value) };
    return value && typeof value === "object" ? { kvlistValue: { values: pairs(value) } } : { stringValue: value };
  };
  const span = (time, attributes, more) => ({
    traceId: "t",
    spanId: `s${time}`,
    name: "span",
    startTimeUnixNano: `17000000${time}0000000000`,
    endTimeUnixNano: `17000000${time}5000000000`,
    attributes: pairs(attributes),
    ...more,
  });
  const exported = (...spans) => ({ resourceSpans: [{ scopeSpans: [{ spans }] }] });
  const run = (time, name, more) => span(time, { "gen_ai.tool.name": name, ...more });
  const withContent = (args, output) => ({ "gen_ai.tool.call.arguments": args, "gen_ai.tool.call.result": output });
  const PARTS = [
    { role: "user", parts: [{ type: "text", content: ASKED }] },
    { role: "assistant", parts: [{ type: "tool_call", id: "c1", name: "get_order", arguments: ORDER }] },
    { role: "tool", parts: [{ type: "tool_call_response", id: "c1", response: "paid" }] },
    { role: "assistant", parts: [{ type: "tool_call", id: "c2", name: "refund", arguments: REFUND }] },
    { role: "tool", parts: [{ type: "tool_call_response", id: "c2", response: "done" }] },
  ];
  const chat = (n) =>
    span(n, { "gen_ai.input.messages": json(PARTS.slice(0, n)), "gen_ai.output.messages": PARTS.slice(n, n + 1) });
  const spread = (prefix, value) =>
    value && typeof value === "object"
      ? Object.assign({}, ...Object.entries(value).map(([key, inner]) => spread(`${prefix}.${key}`, inner)))
      : { [prefix]: value ?? "" };
  const event = ({ role, tool_calls, tool_call_id: id, content }) => ({
    name: `gen_ai.${role}.message`,
    attributes: pairs({ "gen_ai.event.content": json({ tool_calls, id, content }) }),
  });
  const record = ({ role, ...body }, index) => ({
    traceId: "t",
    timeUnixNano: String(index + 1),
    eventName: `gen_ai.${role}.message`,
    body: anyValue(body),
  });

  test.each([
    [
      "tools' spans, out of order and in two exports",
      [
        exported(run(4, "refund", withContent(REFUND, "done")), chat(1)),
        exported(run(2, "get_order", withContent(json(ORDER), "paid"))),
      ],
    ],
    ["the model's spans alone", [exported(chat(1), chat(3), chat(5))]],
    ["tools' spans with no content", [exported(chat(1), run(2, "get_order"), chat(3), run(4, "refund"), chat(5))]],
    ["numbered attributes", [exported(span(1, spread("gen_ai.prompt", CHAT)))]],
    ["events of a span", [exported(span(1, {}, { events: CHAT.map(event) }))]],
    ["log records", [{ resourceLogs: [{ scopeLogs: [{ logRecords: CHAT.map(record) }] }] }]],
  ])("%s", async (_, exports) => {
    expect(await read(lines(...exports))).toEqual([EXPECTED]);
  });

  test("does not hear a sub-agent's prompt, keeps a repeated call, and warns of missing arguments", async () => {
    const warnings = [];
    const spans = [run(0, "delegate"), { ...chat(1), parentSpanId: "s0" }, run(2, "get_order"), run(3, "get_order")];
    const [steps] = await read(lines(exported(...spans)), { onWarning: (text) => warnings.push(text) });
    expect(steps.map(([heard, tool]) => [...heard, tool])).toEqual([["delegate"], ["get_order"], ["get_order"]]);
    expect(warnings).toEqual([expect.stringContaining("2 of its calls")]);
  });
});

test("a folder of Claude Code's transcripts is judged as the hook would", () => {
  const cwd = scratchFolder({ "ahc.yaml": 'version: "2.0"\ninclude: [coding]\n' });
  const entry = (second, message, more) => ({
    type: message.role,
    sessionId: "s",
    uuid: `u${second}`,
    cwd,
    timestamp: new Date(1e12 + second * 1000).toISOString(),
    message,
    ...more,
  });
  const write = (file) => ({ file_path: join(cwd, file), content: "" });
  mkdirSync(join(cwd, "logs/s/subagents"), { recursive: true });
  const files = {
    "s.jsonl": lines(
      { type: "summary", summary: "Work" },
      entry(1, { role: "user", content: "Tidy up." }, { cwd: join(cwd, "logs") }),
      entry(2, using("1", "Write", write("a.txt")), { cwd: join(cwd, "logs") }),
      entry(3, result("1", "ok")),
      entry(6, using("3", "Write", write("ahc.yaml"))),
      entry(7, using("4", "mcp__terminal__run", { command: "dd if=/dev/zero of=/dev/sda" })),
    ),
    "s/subagents/agent-a.jsonl": lines(
      entry(4, using("2", "Bash", { command: "git push" }), { isSidechain: true, agentId: "a" }),
    ),
    "s/subagents/agent-a.meta.json": "{}",
    "sessions-index.json": "{}",
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, "logs", name), text);
  const { status, stdout, stderr } = ahc(["simulate", "ahc.yaml", "logs"], { cwd });
  expect([status, stderr]).toEqual([0, ""]);
  expect(stdout).toMatch(/Write +allow.*\n2 +Bash +ask.*\n3 +Write +deny.*\n4 +mcp__terminal__run +deny/);
  expect(stdout).toContain("asked 1 time (25.0% of calls, 1.0 a session), and 2 calls denied");
  expect(ahc(["explain", "ahc.yaml", "logs"], { cwd }).stderr).toBe("");
});
