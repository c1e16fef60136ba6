import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { generateText, stepCountIs, tool } from "ai";
import { expect, test } from "vitest";
import { z } from "zod";
import { guardTools } from "../../ai.js";
import { learnWeights } from "../../runtime/index.js";
import { scriptedModel } from "../ai-sdk/support.js";
import { connect, fixture, workplace } from "../proxy/support.js";
import { runtimeOn, startRedis } from "../redis/support.js";
import { manifest, runtimeFor, step } from "../runtime/support.js";
import { command, environment } from "../serve/support.js";
import { ahc, scratchFolder } from "../support/cli.js";

const POLICY = manifest(`
observability: {record: all, defaults: {redact_fields: [pin]}}
economic:
  model_pricing:
    small: {input_per_1k: 0.001, output_per_1k: 0.001}
    large: {input_per_1k: 0.002, output_per_1k: 0.002}
actions:
  fetch: {action_class: read_only}
  send: {action_class: external_boundary, output: neutral}
`);
const PIN = "zq81xw55";
const RECORDED = [
  { kind: "call", tool: "fetch", verdict: "allow", args: { pin: "[redacted]" } },
  { kind: "result", tool: "fetch", output: expect.anything() },
  { kind: "call", tool: "send", verdict: "deny", args: { text: "It is [redacted]" } },
];
const CALLS = [
  ["fetch", { pin: PIN }],
  ["send", { text: `It is ${PIN}` }],
];

const steps = (events) => events.filter(({ kind }) => kind === "call" || kind === "result");
const logged = ({ stdout }) => steps(stdout.trim().split("\n").map(JSON.parse));

test("the proxy records, and `ahc log` finds its folder", async () => {
  const place = workplace({ "ahc.yaml": POLICY });
  const { call } = await connect("old", fixture(), { place });
  for (const [name, args] of CALLS) await call(name, args);
  expect(logged(place.ahc(["log", "--json"]))).toMatchObject(RECORDED);
});

test("the AI SDK's adapter records", async () => {
  const runtime = runtimeFor(POLICY);
  const one = tool({ inputSchema: z.looseObject({}), execute: async () => "ok" });
  const guarded = guardTools({ fetch: one, send: one }, { runtime, session: await runtime.open() });
  await generateText({ model: scriptedModel(CALLS), prompt: "Go on.", stopWhen: stepCountIs(5), ...guarded });
  expect(steps((await runtime.history.list({ oldestFirst: true })).events)).toMatchObject(RECORDED);
});

test("a server records, `ahc log` and `ahc learn` find its folder, and it routes by what was learned", async () => {
  const cwd = scratchFolder({ "ahc.yaml": POLICY });
  const run = (...args) => ahc(args, { cwd, env: environment(cwd) });
  writeFileSync(
    join(cwd, "weights.json"),
    JSON.stringify(await learnWeights(runtimeFor(POLICY).history, { explore: 0 })),
  );
  const server = await command(cwd, ["--weights", "weights.json"]);
  const session = await server.open();
  await session.post("record", { id: (await session.check(...CALLS[0])).id, output: "ok" });
  await session.check(...CALLS[1]);
  expect(logged(run("log", "--json"))).toMatchObject(RECORDED);

  const wanted = { tool: "fetch", usage: { inputTokens: 100, maxOutputTokens: 100 } };
  const routes = async () => (await session.post("route", wanted)).body.routes;
  const [small, large] = await routes();
  for (const route of [small, large, small, large]) {
    const { id } = (await session.post("check", route.call)).body;
    await session.post("outcome", { id, success: route === large, source: "corroborated" });
  }
  expect(run("learn", "--explore", "0", "-o", "weights.json").status).toBe(0);
  await server.operator("POST /v1/reload");
  expect((await routes()).map(({ model }) => model)).toEqual(["large", "small"]);
});

test("a redacted value is in no byte of Redis's files", async () => {
  const redis = await startRedis();
  const runtime = await runtimeOn(redis.url, POLICY);
  const session = await runtime.open();
  for (const [name, args] of CALLS) await step(session, name, args, { output: `Saw ${PIN}` });
  expect(steps((await runtime.history.list({ oldestFirst: true })).events)).toMatchObject(RECORDED);
  const [, folder] = await redis.send("CONFIG", "GET", "dir");
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const bytes = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1")).join();
  expect(bytes).toContain("Saw [redacted]");
  expect(bytes).not.toContain(PIN);
});
