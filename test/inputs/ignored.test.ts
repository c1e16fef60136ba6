import { describe, expect, test } from "vitest";
import { loadEngine } from "../../backends/index.js";
import { checkManifest, compile } from "../../compiler/index.js";
import { guardTools } from "../../integrations/ai-sdk/index.js";
import { auditLog, createRuntime } from "../../runtime/index.js";
import { toEpisode } from "../../toolchain/inputs/index.js";

const policy = compile(`version: "2.0"
actions:
  ask: {action_class: read_only, cost: {model: cached, max_output_tokens: 100}}
economic:
  budgets: {per_session: 100}
  model_pricing:
    cached: {input_per_1k: 1, output_per_1k: 10, cached_input_per_1k: 0.1, cache_write_per_1k: 2}
    plain: {input_per_1k: 1, output_per_1k: 10}`);
const loaded = { policy, engine: await loadEngine(policy, "reference") };

async function checked(model = "cached") {
  const session = await createRuntime(loaded).open();
  const { id } = await session.check({ tool: "ask", usage: { model } });
  return { session, record: (result) => session.record(id, result) };
}

describe("what a call spent", () => {
  const anthropic = { input_tokens: 100, cache_read_input_tokens: 900, output_tokens: 50, service_tier: "standard" };
  test.each([
    ["our form", { inputTokens: 1000, cachedInputTokens: 900, outputTokens: 50 }, "0.69"],
    ["Anthropic's", { ...anthropic, cache_creation_input_tokens: null }, "0.69"],
    ["Anthropic's, with a cache write", { ...anthropic, cache_creation_input_tokens: 200 }, "1.09", 1250],
    [
      "OpenAI's chat",
      { prompt_tokens: 1000, completion_tokens: 50, total_tokens: 1050, prompt_tokens_details: { cached_tokens: 900 } },
      "0.69",
    ],
    [
      "OpenAI's responses",
      {
        input_tokens: 1000,
        input_tokens_details: { cached_tokens: 900 },
        output_tokens: 50,
        output_tokens_details: { reasoning_tokens: 20 },
      },
      "0.69",
    ],
    ["OpenAI's embeddings", { prompt_tokens: 1050, total_tokens: 1050 }, "1.05"],
    [
      "the AI SDK's",
      { inputTokens: 1000, outputTokens: 50, totalTokens: 1050, inputTokenDetails: { cacheReadTokens: 900 }, raw: {} },
      "0.69",
    ],
    ["a model with no price for its cache", anthropic, "1.5", 1050, "plain"],
  ])("is priced from %s", async (_, usage, spent, tokens = 1050, model = "cached") => {
    const { session, record } = await checked(model);
    await record({ spent: usage });
    expect(await session.status()).toMatchObject({ spent, tokens });
  });

  test.each([
    [{ spent: { costUsd: 5 } }, '"costUsd"'],
    [{ spent: { ...anthropic, audio_tokens: 5 } }, '"audio_tokens"'],
    [{ spent: { inputTokens: 5, cachedInputTokens: 6 } }, "more cached tokens"],
    [{ spent: { total_tokens: 5 } }, "neither input nor output"],
    [{ spent: 5 }, "not an object"],
    [{ usage: anthropic }, '"usage"'],
  ])("is refused as %j, and the estimate stands", async (result, message) => {
    const { session, record } = await checked();
    await expect(record(result)).rejects.toThrow(message);
    expect((await session.status()).spent).toBe("1");
  });
});

test("an unknown option is refused by name", async () => {
  const runtime = createRuntime(loaded);
  const session = await runtime.open();
  expect(() => createRuntime({ ...loaded, auditLog: {} })).toThrow('"auditLog"');
  expect(() => auditLog("unused", { secret: "k" })).toThrow('"secret"');
  expect(() => guardTools({}, { runtime, session, userMessageVouch: true })).toThrow('"userMessageVouch"');
  expect(() => guardTools({}, { runtime, session, userMessagesVouch: "false" })).toThrow("true or false");
  expect(() => guardTools({}, { runtime, session, local: { root: "/" } })).toThrow('"root"');
  expect((await session.check({ tool: "ask" }, { hostAsk: true })).message).toContain('"hostAsk"');
});

describe("an episode's step", () => {
  const read = (step) => toEpisode({ steps: [{ tool: "t", ...step }] }, 1).steps[0];
  test.each([
    { arguments: { a: 1 } },
    { arguments: '{"a": 1}' },
    { input: { a: 1 } },
    { params: { a: 1 }, expect: "ask" },
  ])("has its arguments in %j", (step) => expect(read(step).args).toEqual({ a: 1 }));

  test("takes other names for its outcome", () => {
    const step = read({ result: "No.", is_error: true, usage: { input_tokens: 3, output_tokens: 4 } });
    expect(step).toMatchObject({ output: "No.", error: true, spent: { inputTokens: 3, outputTokens: 4 } });
  });

  test.each([
    [{ args: {}, input: {} }, "both"],
    [{ agrs: {} }, 'did you mean "args"'],
    [{ arguments: "{" }, "JSON text"],
    [{ spent: { dollars: 1 } }, '"dollars"'],
  ])("is refused as %j", (step, message) => expect(() => read(step)).toThrow(message));
});

const findings = (body) =>
  checkManifest(`version: "2.0"\n${body}`).diagnostics.map(({ severity, message }) => `${severity}: ${message}`);

test.each([
  ["{field: id}", undefined],
  ["{field: orders.id}", undefined],
  ["{field: lines.sku}", undefined],
  ["{field: id.number}", /^error.*holds a str/],
  ["{field: lines.skew}", /^error.*no field "skew"/],
  ["{field: lines}", /^error.*nothing from a dict/],
  ["{field: id, take: keys}", /^error.*nothing from a str/],
  ['{field: "lines[].sku"}', /^error.*names with dots/],
  ["{field: customer.mail}", undefined],
  ["{field: byTeam.ops.lead}", undefined],
  ["{field: byTeam.ops.leed}", /no field "leed"/],
  ["{field: line.sku}", /^warning.*no field "line"/],
])("the vouching field %s", (entry, finding) => {
  const fields =
    "{id: str, lines: {type: list, items: {type: dict, fields: {sku: str}, extra_fields: deny}}, byTeam: {type: map, values: {type: dict, fields: {lead: str}}}}";
  const found = findings(`actions: {get: {action_class: read_only, output: {fields: ${fields}, vouches: [${entry}]}}}`);
  expect(found).toEqual(finding ? [expect.stringMatching(finding)] : []);
});

test.each([
  ["ad\u200bmin", "U+200B"],
  ["a\u00a0b", "U+00A0"],
  ["ad\u200dmin", "U+200D"],
  ["Mu\u0308ller", "U+0075 U+0308"],
  ["한".normalize("NFD"), "U+1112 U+1161 U+11AB"],
  ["ad\\u200bmin", undefined],
  ["Müller 한 हिन्दी می\u200cخواهم ❤\ufe0f", undefined],
])("the literal %j", (literal, warning) => {
  const found = findings(`actions: {get: {action_class: read_only, params: {v: {type: str, required: true}}}}
rules: [{id: r, when: 'args.v == "${literal}"', verdict: deny}]`);
  expect(found).toEqual(warning ? [expect.stringContaining(warning)] : []);
});
