import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import opaWasm from "@open-policy-agent/opa-wasm";
import { parseTar } from "nanotar";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { backend } from "../../backends/rego/index.js";
import { findOpa } from "../../backends/rego/opa.js";
import {
  all,
  equals,
  field,
  has,
  is,
  isIn,
  less,
  literal,
  literalList,
  not,
  REQUEST,
  size,
  variable,
} from "../../ir/construct.js";
import { scratchFolder } from "../support/cli.js";
import { ARGS, arg, expectAgreement, expectAsReference, node, policyOf, stockDecisions, tool } from "./support.js";

const text = arg("x", "string");
const amount = arg("amount", "number");
const refunds = policyOf([tool("refund", [less(literal(100), amount)])]);
const refund = (value) => ({ tool: "refund", args: { amount: value } });

const VALUES = [null, 0, -1, 2 ** 53, 2 ** 54, "", "x", false, [], ["x"], [1], [null], {}, { a: "x" }];
const FIELDS = [
  "tool",
  "args",
  "actor",
  "trust",
  "taint",
  "data",
  "context",
  "meta",
  "sessionFacts",
  "tainted",
  "derived",
];
const RAW_REQUESTS = [
  refund(100),
  refund(101),
  ...VALUES,
  ...VALUES.flatMap((value) => [
    ...FIELDS.map((name) => ({ tool: "refund", [name]: value })),
    ...["now", "depth", "granted", "answers", "other"].map((name) => ({
      tool: "refund",
      sessionFacts: { [name]: value },
    })),
  ]),
];

afterEach(() => vi.unstubAllEnvs());

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

describe("the files", () => {
  test("raw requests, malformed ones too, are answered by Wasm and `opa eval`", () =>
    expectAgreement(refunds, RAW_REQUESTS));

  test("`opa run --server` answers from the bundle", async () => {
    const address = `127.0.0.1:${await freePort()}`;
    const options = ["run", "--server", "--addr", address, "--skip-version-check", "--bundle", "bundle.tar.gz"];
    const server = spawn(await findOpa(), options, {
      cwd: scratchFolder(await backend.build(refunds)),
      stdio: "ignore",
    });
    onTestFinished(() => server.kill());
    const ask = async (input) => {
      const response = await fetch(`http://${address}/v1/data/ahc/decision`, {
        method: "POST",
        body: JSON.stringify({ input }),
      });
      return (await response.json()).result;
    };
    await vi.waitFor(async () => expect(await ask(refund(1))).toBeDefined(), { timeout: 30_000 });
    const requests = [undefined, ...RAW_REQUESTS];
    const decisions = [];
    for (const request of requests) decisions.push(await ask(request));
    expectAsReference(refunds, requests, decisions);
  });

  test("plain opa-wasm answers from policy.wasm and data.json, and denies without the data", async () => {
    const files = await backend.build(refunds);
    const loaded = await opaWasm.loadPolicy(files["policy.wasm"]);
    expect(loaded.evaluate(refund(1))[0].result).toMatchObject({ verdict: "deny", reason: "ENGINE_ERROR" });
    loaded.setData(JSON.parse(files["data.json"]));
    const requests = [refund(1), refund(101)];
    expectAsReference(
      refunds,
      requests,
      requests.map((request) => loaded.evaluate(request)[0].result),
    );
  });

  test("the same policy gives the same bytes at another time, and the bundle holds no Wasm", async () => {
    const policy = policyOf(Array.from({ length: 30 }, (_, index) => tool(`t${index}`, [has(arg(`a${index}`))])));
    const first = await backend.build(policy);
    vi.setSystemTime(new Date("2040-01-01"));
    onTestFinished(() => vi.useRealTimers());
    const second = await backend.build(structuredClone(policy));
    for (const name of Object.keys(first))
      expect(Buffer.from(second[name]).equals(Buffer.from(first[name])), name).toBe(true);
    const names = parseTar(new Uint8Array(gunzipSync(first["bundle.tar.gz"]))).map(({ name }) => name);
    expect(names).toEqual([".manifest", "policy.rego", "data.json"]);
  });

  test("a guard keeps its verdict, its rule's id and its source line", () => {
    expect(backend.emit(refunds)).toContain(
      '["deny", "refund/rule_0"] if {\n\t# RULE_MATCHED, rule "rule-0" (ahc.yaml:7)\n\t# when args.amount > 100\n',
    );
  });
});

describe("loading", () => {
  test("built files need no opa", async () => {
    const files = await backend.build(refunds);
    vi.stubEnv("AHC_CACHE_DIR", scratchFolder());
    vi.stubEnv("OPA_BIN", "/no/such/opa");
    expect((await backend.load(refunds, files)).decide(refund(101)).rule).toBe("rule-0");
    await expect(backend.load(refunds)).rejects.toThrow("OPA_BIN");
  });

  test("it is the program that decides", async () => {
    const program = backend.emit(refunds);
    const load = (from, to) => backend.load(refunds, { "policy.rego": program.replaceAll(from, to) });
    expect((await load("> 100", "> 200")).decide(refund(150)).verdict).toBe("allow");
    expect((await load("not well_formed", "false")).decide({ ...refund(1), tainted: true }).verdict).toBe("allow");
    expect((await load('"deny", "refund/rule_0"', '"simulate", "refund/rule_0"')).decide(refund(150)).verdict).toBe(
      "simulate",
    );
    for (const outcome of ['"1"', '["maybe", "refund/rule_0"]', '["allow", "toString"]']) {
      expect((await load('["deny", "refund/rule_0"]', outcome)).decide(refund(150)).reason).toBe("ENGINE_ERROR");
    }
    await expect(load("> 100", "> >")).rejects.toThrow(/could not compile policy.rego.*policy.rego:\d+/s);
  });

  test("compiled Wasm is kept for the next start, and made again if it was damaged", async () => {
    const [cache, opa] = [scratchFolder(), await findOpa()];
    vi.stubEnv("AHC_CACHE_DIR", cache);
    const ruleWith = async (program) => {
      vi.stubEnv("OPA_BIN", program);
      return (await backend.load(refunds)).decide(refund(101)).rule;
    };
    expect(await ruleWith(opa)).toBe("rule-0");
    expect(await ruleWith("/no/such/opa")).toBe("rule-0");
    writeFileSync(join(cache, "wasm", readdirSync(join(cache, "wasm"))[0]), "damaged");
    expect(await ruleWith(opa)).toBe("rule-0");
  });
});

describe("derived facts", () => {
  const list = arg("xs", { list: "string" });
  const item = variable("item", "string");
  const emails = node("parse", [arg("to")], { shape: { items: { as: "email" } }, type: { list: "data" } });
  const ours = equals(field(variable("a", "data"), "domain", "string", false), literal("acme.test"));
  const mail = policyOf([tool("send", [has(arg("early")), not(all(emails, "a", ours))])]);
  const derivedOperators = (when) =>
    backend.derivedFacts(policyOf([tool("t", [when])])).map(({ expression }) => expression.op);

  test.each([
    ["presence, types, closed params", [has(text), is(arg("x"), "int"), node("closed", [ARGS], { keys: ["x"] })]],
    ["logic, equality, in, comparison", [not(equals(text, text)), isIn(text, list), less(amount, amount)]],
    [
      "prefix, suffix, substring",
      ["startsWith", "endsWith", "contains"].map((op) => node(op, [text, arg("y", "string")])),
    ],
    ["quantifiers, size", [all(list, "item", less(node("length", [item]), size(list)))]],
    ["regex, glob", ["matches", "glob"].map((op) => node(op, [text], { pattern: "a*b" }))],
    ["reachability", [node("reaches", [arg("edges", { list: "data" }), text], { to: "z" })]],
    ["levels", [equals(node("canonical", [field(REQUEST, "trust", "string", true)], { names: ["a"] }), text)]],
  ])("%s: native", (_, conditions) => {
    expect(conditions.flatMap(derivedOperators)).toEqual([]);
  });

  test.each([
    ...["add", "subtract", "multiply"].map((op) => [op, less(node(op, [amount, amount]), literal(1))]),
    ["lowerAscii", equals(node("lowerAscii", [text]), literal("a"))],
    ["strings", all(node("strings", [ARGS]), "item", equals(item, text))],
    ["parses", node("parses", [arg("x")], { shape: { as: "url" } })],
    ["parse", all(emails, "a", ours)],
  ])("%s is derived, and what surrounds it is not", (op, when) => {
    expect(derivedOperators(when)).toEqual([op]);
  });

  test("a caller cannot supply one", async () => {
    const derived = { [backend.derivedFacts(mail)[0].name]: [] };
    const send = (to) => ({ tool: "send", args: { to: [to] } });
    const requests = [
      send("a@acme.test"),
      send("a@other.test"),
      { ...send("a@other.test"), derived },
      { tool: "x", derived },
    ];
    const decisions = await expectAgreement(mail, requests);
    expect(decisions.map(({ reason }) => reason)).toEqual([
      "ALL_CHECKS_PASSED",
      "RULE_MATCHED",
      "INVALID_REQUEST",
      "INVALID_REQUEST",
    ]);
  });

  test("on stock OPA, a guard whose fact is missing or mistyped denies", async () => {
    const [{ name }] = backend.derivedFacts(mail);
    const requests = [{}, { [name]: null }, { [name]: "" }, { [name]: [] }].map((derived) => ({
      tool: "send",
      derived,
    }));
    const decisions = await stockDecisions(scratchFolder(await backend.build(mail)), [{ tool: "send" }, ...requests]);
    expect(decisions.map(({ reason }) => reason)).toEqual([...Array(4).fill("ENGINE_ERROR"), "ALL_CHECKS_PASSED"]);
  });

  test("an absent member of a parsed dict is not a missing fact", () => {
    const shape = { fields: [{ name: "link", shape: { as: "url" } }] };
    const note = field(node("parse", [arg("x")], { shape, type: "data" }), "note");
    const requests = [undefined, {}, { note: "a" }].map((x) => ({ tool: "t", args: { x } }));
    return expectAgreement(policyOf([tool("t", [has(note)])]), requests);
  });

  test("one that cannot be computed denies only where it is needed", async () => {
    const strings = isIn(literal("a"), node("strings", [ARGS]));
    const policy = policyOf([tool("t", [has(arg("early")), strings])]);
    const cyclic = {};
    cyclic.self = cyclic;
    const { decide } = await backend.load(policy);
    expect(decide({ tool: "t", args: { cyclic } }).reason).toBe("ENGINE_ERROR");
    expect(decide({ tool: "t", args: { cyclic, early: 1 } }).reason).toBe("RULE_MATCHED");
  });
});

describe("size", () => {
  const upTo = (length) => Array.from({ length }, (_, index) => index);

  test("1,000 rules on one tool keep their order", () => {
    const policy = policyOf([
      tool(
        "refund",
        upTo(1000).map((index) => less(literal(1000 - index), amount)),
      ),
    ]);
    return expectAgreement(policy, [0, 1, 2, 500, 936, 937, 938, 1001].map(refund));
  });

  test("1,000 tools share a list of 10,000 entries", async () => {
    const entries = literalList(upTo(10_000).map((index) => `entry-${index}`));
    const listed = isIn(text, node("definition", [], { name: "entries", type: entries.type }));
    const policy = policyOf(
      upTo(1000).map((index) => tool(`t${index}`, [listed])),
      [{ name: "entries", value: entries }],
    );
    expect(backend.emit(policy)).not.toContain("entry-");
    const requests = ["t0", "t999", "t1000"].flatMap((name) =>
      ["entry-9999", "entry"].map((x) => ({ tool: name, args: { x } })),
    );
    await expectAgreement(policy, requests);
  });
});
