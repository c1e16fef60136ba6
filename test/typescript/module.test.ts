import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { runInNewContext } from "node:vm";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { backend } from "../../backends/typescript/index.js";
import { sampleRequests } from "../../bench/sample-requests.js";
import { workloadManifest, workloadTools } from "../../bench/workload.js";
import { compile, compileFile } from "../../compiler/index.js";
import { equals, field, literal, not, REQUEST } from "../../ir/construct.js";
import { referenceEngine } from "../../ir/reference.js";
import { projectPath, scratchFolder } from "../support/cli.js";
import { arg, bothEngines, policyOf, toolOf } from "./policies.js";

const manifestOf = (actions, rest = {}) =>
  compile(JSON.stringify({ version: "2.0", manifest: { name: "test" }, actions, ...rest }));
const reader = (params) => ({ action_class: "read_only", params });

/** Enough guards to make any policy a table. */
const PADDING = Array.from({ length: 500 }, (_, index) => toolOf(`padding${index}`, [arg("x", "bool")]));
const FORMS = [
  ["functions", (policy) => policy],
  ["tables", (policy) => ({ ...policy, tools: [...PADDING, ...policy.tools] })],
];

async function expectAgreement(policy, requests) {
  const expected = requests.map(referenceEngine(policy).decide);
  for (const { decide } of await bothEngines(policy))
    expect(requests.map((request) => decide(request))).toEqual(expected);
  return expected;
}

describe.each(FORMS)("as %s", (_, form) => {
  test.each(readdirSync(projectPath("manifests")).filter((name) => name.endsWith(".yaml")))(
    "%s decides as the reference does",
    async (name) => {
      const policy = compileFile(projectPath(`manifests/${name}`));
      await expectAgreement(form(policy), sampleRequests(policy, 200));
    },
  );

  test("the coding pack's scenarios, which need the shell parser, decide as the reference does", async () => {
    const { context, scenarios } = parse(readFileSync(projectPath("manifests/packs/coding.scenarios.yaml"), "utf8"));
    const requests = scenarios.map(({ tool, args, taint }) => ({ tool, args, taint, context }));
    const decisions = await expectAgreement(form(compileFile(projectPath("manifests/packs/coding.yaml"))), requests);
    expect(new Set(decisions.map(({ rule }) => rule)).size).toBeGreaterThan(5);
  });

  test("the request gate takes anything, and inherited members count for nothing", async () => {
    const untrusted = not(equals(field(REQUEST, "trust", "string", true), literal("trusted")));
    const policy = form(policyOf([toolOf("t", [arg("x", "bool"), arg("y", "bool"), untrusted])]));
    const values = [null, undefined, 1, "trusted", [], ["a"], [1], {}, { now: -1 }, Object.create({ x: true })];
    const fields = ["tool", "args", "actor", "trust", "taint", "data", "context", "meta", "sessionFacts", "__proto__"];
    const requests = fields.flatMap((name) =>
      values.flatMap((value) => [
        { tool: "t", trust: "trusted", [name]: value },
        Object.assign(Object.create({ [name]: value }), { tool: "t" }),
      ]),
    );
    const throwing = Object.defineProperty({}, "tool", { enumerable: true, get: () => JSON.parse("") });
    const decisions = await expectAgreement(policy, [...values, ...requests, throwing]);
    expect(new Set(decisions.map(({ reason }) => reason)).size).toBe(5);
  });

  test("a manifest's text stays text", async () => {
    const texts = ['"); throw 1; ("', "*/ throw 1 /*", "\n\u2028throw 1", "`\\", "\u00000\u0000", "$&", "__proto__"];
    const tools = texts.map((text) => {
      const tool = toolOf(text, [equals(arg(text, "string"), literal(text))], text.includes("*"));
      const [guard, last] = tool.guards;
      const decision = { ...guard.decision, rule: text, message: text };
      return { ...tool, guards: [{ ...guard, decision, source: { file: text, line: 1 } }, last] };
    });
    const policy = form({ ...policyOf(tools), name: texts.join("") });
    const decisions = await expectAgreement(
      policy,
      texts.map((text) => ({ tool: text, args: { [text]: text } })),
    );
    expect(decisions.map(({ rule }) => rule)).toEqual(texts);
  });

  test("an exact name wins, then the first glob", async () => {
    const tools = [toolOf("a_b", []), toolOf("a_*_c", [], true), toolOf("a_*", [], true)];
    const requests = ["a_b", "a_b_c", "a_d", "b", "constructor"].map((tool) => ({ tool }));
    const decisions = await expectAgreement(form(policyOf(tools)), requests);
    expect(decisions.map(({ action }) => action)).toEqual(["a_b", "a_*_c", "a_*", null, null]);
  });

  test("decisions are made once, and frozen", async () => {
    const policy = manifestOf({ t: reader({}) }, { rules: [{ id: "r", verdict: "ask", approvers: ["boss"] }] });
    for (const { decide } of await bothEngines(form(policy))) {
      const decision = decide({ tool: "t" });
      expect(decide({ tool: "t" })).toBe(decision);
      expect([decision, decision.approvers].map(Object.isFrozen)).toEqual([true, true]);
    }
  });
});

test("10,000 tools, 1,000 rules on one, and a list of 10,000", async () => {
  const rules = Array.from({ length: 1000 }, (_, index) => equals(arg("n", "number"), literal(index + 1)));
  const list = {
    op: "literal",
    operands: [],
    type: { list: "string" },
    value: Array.from(Array(10_000).keys(), String),
  };
  const listed = {
    op: "in",
    operands: [arg("s", "string"), { op: "definition", operands: [], name: "l", type: list.type }],
  };
  const tools = Array.from({ length: 10_000 }, (_, index) => toolOf(`t${index}`, [listed]));
  const requests = [{ tool: "rules", args: { n: 1000 } }, { tool: "t9999", args: { s: "9999" } }, { tool: "t5" }];
  const policy = policyOf([toolOf("rules", rules), ...tools], [{ name: "l", value: list }]);
  expect((await expectAgreement(policy, requests)).map(({ rule }) => rule)).toEqual(["r999", "r0", null]);
});

test("a module needs nothing but what every browser has, and parses a value once", () => {
  const rules = ['args.link.host == "b.test"', 'args.link.path.matches("(a|b)+c")', "args.line.opaque"];
  const policy = manifestOf(
    { t: reader({ link: { type: "url", required: true }, line: { type: "shell", required: true } }) },
    { rules: rules.map((when, index) => ({ id: `r${index}`, when, verdict: "deny" })) },
  );
  const parsed = [];
  class CountingUrl extends URL {
    constructor(text) {
      super(text);
      parsed.push(text);
    }
  }
  const script = `"use strict";${backend.emit(policy).replace("export { decide };", "")};decide`;
  const decide = runInNewContext(
    script,
    { URL: CountingUrl, TextDecoder, TextEncoder },
    { contextCodeGeneration: { strings: false } },
  );
  const request = (line) => ({
    tool: "t",
    args: { link: "https://a.test/x", line },
    context: { cwd: "/w", home: "/h" },
  });
  expect(decide(request("ls | wc")).verdict).toBe("allow");
  expect(parsed).toEqual(["https://a.test/x"]);
  expect(decide(request("$PROGRAM")).rule).toBe("r2");
});

test("a module holds only the helpers that it uses", () => {
  const parts = ["function parseUrl", "function parseEmail", "function parsePath", "/*! re2js", "/*! unbash"];
  const partsFor = (declaration, when = "tainted") => {
    const text = backend.emit(
      manifestOf({ t: reader({ x: declaration }) }, { rules: [{ id: "r", when, verdict: "deny" }] }),
    );
    return parts.filter((part) => text.includes(part));
  };
  expect(partsFor("str")).toEqual([]);
  expect(partsFor("email")).toEqual(["function parseEmail"]);
  expect(partsFor({ type: "str", pattern: "[A-Z]\\d+" })).toEqual([]);
  expect(partsFor({ type: "str", pattern: "(a|b)+" })).toEqual(["/*! re2js"]);
  expect(partsFor({ type: "shell", required: true }, "args.x.opaque")).toContain("/*! unbash");
});

test("25 tools take under 10 kB gzipped, and the same bytes each time", () => {
  const emit = () => backend.emit(compile(workloadManifest(workloadTools(25))));
  expect(gzipSync(emit()).length).toBeLessThan(10_000);
  expect(emit()).toBe(emit());
});

test("a given policy.mjs is what runs", async () => {
  const policy = policyOf([toolOf("t", [])]);
  const load = (text) => backend.load(policy, { "policy.mjs": text });
  const edited = await load(Buffer.from(backend.emit(policy).replace('decision("allow"', 'decision("simulate"')));
  expect(edited.decide({ tool: "t" }).verdict).toBe("simulate");
  expect((await load("export const decide = () => null.x;")).decide({}).reason).toBe("ENGINE_ERROR");
  await expect(load("export {")).rejects.toThrow("policy.mjs does not load");
  await expect(load("export {};")).rejects.toThrow("does not export `decide`");
});

test("the built files run in Node, and their types check calls", async () => {
  const policy = manifestOf({
    refund: {
      ...reader({ amount: { type: "float", required: true }, "a-b": { type: "list", items: "email" } }),
      description: "Ends */ a comment",
    },
    remote: { action_class: "read_only", tools: ["mcp__`*"] },
    ping: reader({ mode: { type: "str", enum: ["fast", "slow"] } }),
  });
  const use = `import { decide, type Request } from "./policy.mjs";
    decide({ tool: "refund", args: { amount: 1, "a-b": ["a@a.test"] } } satisfies Request).verdict satisfies string;
    decide({ tool: "ping" } satisfies Request);
    decide({ tool: "mcp__\`read", args: { any: 1 } } satisfies Request);
    decide(JSON.parse("{}") as unknown);
    // @ts-expect-error
    ({ tool: "refund", args: { amount: "1" } }) satisfies Request;
    // @ts-expect-error
    ({ tool: "refund" }) satisfies Request;
    // @ts-expect-error
    ({ tool: "ping", args: { mode: "other" } }) satisfies Request;
    // @ts-expect-error
    ({ tool: "other" }) satisfies Request;`;
  const cwd = scratchFolder({ ...(await backend.build(policy)), "use.mts": use });
  const options = ["--noEmit", "--strict", "--module", "nodenext", "use.mts"];
  const { stdout, status } = spawnSync(projectPath("node_modules/.bin/tsc"), options, { cwd, encoding: "utf8" });
  expect({ stdout, status }).toEqual({ stdout: "", status: 0 });
  const script = 'import("./policy.mjs").then(({ decide }) => console.log(decide({ tool: "ping" }).verdict))';
  expect(execFileSync(process.execPath, ["-e", script], { cwd, encoding: "utf8" })).toBe("allow\n");
});
