import opaWasm from "@open-policy-agent/opa-wasm";
import { describe, expect, test } from "vitest";
import { backend } from "../../backends/rego/index.js";
import {
  all,
  and,
  equals,
  exists,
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
import { ARGS, arg, expectAgreement, expectAsReference, expectConditions, node, policyOf, tool } from "./support.js";

const text = arg("x", "string");
const number = arg("x", "number");
const KINDS = ["string", "number", "int", "bool", "list", "dict"];
const ODD = [undefined, null, 0, "", false, true, [], {}, [1], [null], "5", { a: "x" }, { a: null }, 500, 1.5, "x"];

function loadWithBrokenPattern(condition) {
  const policy = policyOf([tool("t", [condition])]);
  return backend.load(policy, { "policy.rego": backend.emit(policy).replaceAll('"fine"', '"("') });
}

describe("Rego's own traps", () => {
  test("a negated test of an absent value still fires", () =>
    expectConditions([node("endsWith", [text, literal("x")]), is(field(arg("x"), "a"), "string")], ODD));

  test("a string or list is not above 100", () => expectConditions([less(literal(100), number)], ODD));

  test("null, 0 and the empty string are not true, and false is present", () =>
    expectConditions([arg("x", "bool"), has(arg("x")), node("filled", [arg("x")])], ODD));

  test("`in` and the quantifiers do not look at a dict's values", () => {
    const list = arg("x", { list: "string" });
    const isX = equals(variable("item", "string"), literal("x"));
    const conditions = [isIn(literal("x"), list), exists(list, "item", isX), all(list, "item", isX)];
    return expectConditions([...conditions, less(literal(0), size(list))], [{ a: "x" }, { a: "y" }, ["x"], ["y"], "x"]);
  });

  test("a list is closed, and a null member is absent", () =>
    expectConditions([node("closed", [arg("x")], { keys: ["b"] })], [...ODD, { b: 1 }, { b: 1, c: false }]));

  test("a null argument does not hide an unknown one from a count", () => {
    const closed = tool("t", [not(has(arg("a"))), not(node("closed", [ARGS], { keys: ["a", "b"] }))]);
    const args = [
      { a: 1 },
      { a: 1, b: 1 },
      { a: 1, c: 1 },
      { a: 1, c: null },
      { a: null, c: 1 },
      { a: 1, b: null, c: 1 },
    ];
    return expectAgreement(
      policyOf([closed]),
      args.map((one) => ({ tool: "t", args: one })),
    );
  });

  test("arithmetic is that of doubles", () =>
    expectConditions(
      [equals(node("add", [number, literal(0.2)]), literal(0.3))],
      [0.1, 0.09999999999999998, 0.3 - 0.2],
    ));

  test("only ASCII letters are folded", async () => {
    const values = ["k", "K", "\u212a", "\u0130", "I", "É", "é", "Éa", "éA", "ÉA", "OK", "oK"];
    const canonical = node("canonical", [text], { names: ["k", "i", "Éa", "ok"] });
    await expectConditions(
      ["k", "i", "Éa", "ok"].map((name) => equals(canonical, literal(name))),
      values,
    );
    await expectConditions(
      ["k", "é"].map((name) => equals(node("lowerAscii", [text]), literal(name))),
      values,
    );
  });

  test("numbers compare as JavaScript prints them", () => {
    const limits = [100, 0.3, 1e-7, 5e-324, 2 ** 53, -(2 ** 53), 1e21, 2 ** 31, 0];
    const values = [...limits, 100.00000000000001, 0.1 + 0.2, -0, 2 ** 53 + 2, 2 ** 63, 2 ** 64, 1e20, -1e20, 1e308];
    const conditions = limits.flatMap((limit) => [less(literal(limit), number), equals(number, literal(limit))]);
    return expectConditions([...conditions, is(arg("x"), "int"), is(arg("x"), "number")], [...values, 2 ** 51 + 0.5]);
  });

  test("globs are ours, not those of `glob.match`", () => {
    const globs = ["/a/**", "**/.env", "*.txt", "/a/*/c", "{a,b}", "a?", "[a]*", "**", "a/**/b"];
    const values = [
      "/a",
      "/a/",
      "/ab",
      "/a/b/c",
      ".env",
      "x/.env",
      "x.env",
      ".txt",
      "a/b.txt",
      "a",
      "a?",
      "[a]\n",
      "a/b",
    ];
    return expectConditions(
      globs.map((pattern) => node("glob", [text], { pattern })),
      values,
    );
  });

  test("Wasm's older RE2 reads patterns as Go and re2js do", () => {
    const patterns = [
      "(?<n>a)b",
      "a\0b",
      "\\B",
      "[(?<n>]$",
      "\\Q(?<n>\\E",
      "\\Qa.",
      "(?i)k",
      "^\\pL+$",
      "^.$",
      "\\s",
      "a$",
    ];
    const values = ["ab", "a", "a\0b", "aéa", "n", "(?<n>", "a.", "\u212a", "😀", "\v", "a\n", "é", ""];
    return expectConditions(
      patterns.map((pattern) => node("matches", [text], { pattern })),
      values,
    );
  });

  test.each([
    ["^[\\p{L} ]{1,100}$", "\u{11f04}".repeat(100)],
    ["^[\\pL\\pN]{1,1000}$", "é".repeat(1000)],
    ["^\\PL$", "\u{11f04}"],
    ["(?i)\ua7d0", "\ua7d1"],
    ["(?i:\\x{a7d0})", "\ua7d1"],
    ["^(?:.{1,100},){1,10}$", "a,b,"],
    ["^[а-яёα-ω]{1,100}$", "яω"],
  ])("%s is derived, being large or tied to a version of Unicode", (pattern, value) => {
    const matches = node("matches", [text], { pattern });
    expect(backend.derivedFacts(policyOf([tool("t", [matches])]))).toHaveLength(1);
    return expectConditions([matches], [value, "!", ""]);
  });

  test.each(["^\\\\p$", "(?i)^[a-z]{2}-\\d{1,20}$", "^Müller$"])("%s is left to Rego", (pattern) => {
    expect(backend.derivedFacts(policyOf([tool("t", [node("matches", [text], { pattern })])]))).toEqual([]);
  });

  test("a pattern that the engine cannot compile denies instead of skipping its rule", async () => {
    const engine = await loadWithBrokenPattern(node("matches", [text], { pattern: "fine" }));
    expect(engine.decide({ tool: "t", args: { x: "a" } }).reason).toBe("ENGINE_ERROR");
  });

  const edge = (from, to) => ({ from, to });
  const reaches = node("reaches", [arg("x", { list: "data" }), literal("a")], { to: "z" });
  /** From `a` through `length` layers, each fully linked to the next, to `end`. */
  const layered = (length, width, end) => {
    const inner = Array.from({ length }, (_, layer) =>
      Array.from({ length: width }, (_, index) => `${layer}.${index}`),
    );
    const layers = [["a"], ...inner, [end]];
    return layers.slice(1).flatMap((next, index) => layers[index].flatMap((from) => next.map((to) => edge(from, to))));
  };

  test("reachability counts leaves and survives cycles", () => {
    const cycle = [edge("a", "b"), edge("b", "a")];
    const graphs = [[], [edge("a", "z")], [edge("z", "a")], cycle, [...cycle, edge("b", "z")]];
    const tangled = graphs.map((graph) => [...graph, ...layered(4, 2, "z").slice(2), edge("z", "0.0")]);
    return expectConditions([reaches], [undefined, ...graphs, ...tangled]);
  });

  test("reachability does not take a step for each path", () =>
    expectConditions([reaches], [layered(60, 2, "z"), layered(60, 2, "z").slice(2), layered(60, 2, "y")]));

  test.each([1, 2])("reachability goes through 10,000 layers of width %i", async (width) => {
    const { decide } = await backend.load(policyOf([tool("t", [reaches])]));
    const edges = layered(10_000, width, "z");
    expect(decide({ tool: "t", args: { x: edges } }).reason).toBe("RULE_MATCHED");
    expect(decide({ tool: "t", args: { x: edges.slice(width) } }).reason).toBe("ALL_CHECKS_PASSED");
  });
});

describe("Wasm's traps", () => {
  const policy = policyOf([
    tool("kinds", [not(has(arg("x"))), ...KINDS.map((kind) => is(arg("x"), kind)), node("filled", [arg("x")])]),
    tool("text", [equals(text, literal("\ufffd")), node("contains", [text, literal("needle")])]),
    tool("closed", [not(node("closed", [ARGS], { keys: ["x", "\ufffd"] })), has(arg("\ufffd"))]),
    tool("own", [has(arg("__proto__")), has(arg("constructor")), has(field(REQUEST, "trust"))]),
  ]);
  const expectSame = async (requests) => {
    const engine = await backend.load(policy);
    expectAsReference(policy, requests, requests.map(engine.decide));
  };
  const everyTool = (args) => policy.tools.flatMap(({ name }) => args.map((one) => ({ tool: name, args: one })));

  test("a lone surrogate reads as U+FFFD, however often it comes", () => {
    const keys = [{ "\ud800": 1 }, { "\ud800": 1, "\ud801": null }, { "\ud800": 1, '"\\ud800"': null, "\ufffd": null }];
    const requests = [...everyTool([{ x: "\ud800" }, { x: "a\udc00" }, ...keys]), { tool: "\ud800" }];
    return expectSame(Array.from({ length: 100 }, () => requests).flat());
  });

  test("what JSON cannot hold is present and of no kind", () => {
    const values = [Number.NaN, 1 / 0, -1 / 0, 1n, Symbol(), () => 1, undefined, new Date(), new Array(2), new Map()];
    const requests = values.flatMap((x) => [x, { tool: x }, { tool: "own", taint: x }, { tool: "own", other: x }]);
    const clocks = values.map((now) => ({ tool: "own", sessionFacts: { now } }));
    return expectSame([...everyTool(values.map((x) => ({ x }))), ...requests, ...clocks]);
  });

  test("only own members are arguments", () => {
    const args = [{}, JSON.parse('{"__proto__": 1}'), { constructor: 1 }, Object.create({ x: 1 }), Object.create(null)];
    const heirs = [{ tainted: true }, { trust: "trusted" }].map((parent) => ({ __proto__: parent, tool: "own" }));
    return expectSame([...everyTool([...args, { toJSON: () => 1 }]), ...heirs, Object.create({ tool: "own" })]);
  });

  test("deep, cyclic and large values are decided", () => {
    const deep = JSON.parse(`${"[".repeat(5000)}${"]".repeat(5000)}`);
    const cyclic = {};
    cyclic.self = cyclic;
    const wide = Object.fromEntries(Array.from({ length: 20_000 }, (_, index) => [`k${index}`, null]));
    const values = [deep, cyclic, `${"é".repeat(2 ** 20)}needle`, "a".repeat(2 ** 20), "\0".repeat(2 ** 20)];
    return expectSame([...everyTool([...values.map((x) => ({ x })), wide]), { tool: "own", meta: cyclic }]);
  });

  test("valid requests are still decided after the engine has thrown over a thousand times", async () => {
    const throws = and(has(arg("x")), node("matches", [text], { pattern: "fine" }));
    const engine = await loadWithBrokenPattern(throws);
    for (let count = 0; count < 1500; count++) {
      expect(engine.decide({ tool: "t", args: { x: "a" } }).reason).toBe("ENGINE_ERROR");
    }
    expect(engine.decide({ tool: "t" }).verdict).toBe("allow");
  });

  test("what the policy does not read is never looked at", async () => {
    const unread = {
      get inner() {
        throw new Error("read");
      },
    };
    const engine = await backend.load(policy);
    expect(engine.decide({ tool: "text", args: { x: "a", y: unread }, meta: unread }).verdict).toBe("allow");
  });

  test("the module needs no built-in function from its host", async () => {
    const conditions = [
      equals(node("canonical", [text], { names: ["a"] }), literal("a")),
      node("glob", [text], { pattern: "a*b" }),
      node("reaches", [arg("y", { list: "data" }), text], { to: "z" }),
      is(arg("x"), "int"),
    ];
    const { mem, wasmInstance } = opaWasm.loadPolicySync(
      (await backend.build(policyOf([tool("t", conditions)])))["policy.wasm"],
    );
    const address = wasmInstance.exports.opa_json_dump(wasmInstance.exports.builtins());
    expect(Buffer.from(mem.buffer, address, 2).toString()).toBe("{}");
  });
});

test("text from a manifest stays text", async () => {
  const texts = [
    '"',
    "\\",
    "a\nallow := true",
    "a\rb",
    "`",
    "# METADATA",
    "\0",
    "\u2028\ufeff",
    "😀",
    "a.b",
    "a/b",
    '$"{1}"',
  ];
  const names = [
    ...texts,
    "",
    "__proto__",
    "constructor",
    "if",
    "input",
    "0",
    "$&",
    "\u{e0001}",
    "\x7f",
    "\v",
    "\uffff",
  ];
  const tools = names.map((name) =>
    tool(name, [equals(arg(name, "string"), literal(name)), isIn(text, literalList(names))]),
  );
  for (const [index, { guards }] of tools.entries()) {
    guards[0].decision.rule = names[index];
    guards[0].source.file = names[index];
  }
  const globs = [...texts.map((name) => `*${name}*!`), "x*", "*y", "*"].map((name) => tool(name, [], true));
  const requests = names.flatMap((name) => [
    { tool: name, args: { [name]: name } },
    { tool: name, args: { [name]: "other", x: name } },
    ...[`\n${name}\n!`, `x${name}`, `${name}y`, `${name}z`].map((other) => ({ tool: other })),
  ]);
  await expectAgreement({ ...policyOf([...tools, ...globs]), name: texts.join("") }, requests);
});

test("compiled regexes outlast calls, long inputs and the emptying of the heap", async () => {
  const matches = (pattern) => node("matches", [text], { pattern });
  const policy = policyOf([tool("t", [matches("^a+b$"), matches("c[0-9]{2}d")])]);
  const texts = (length) => [`${"a".repeat(length)}b`, `${"x".repeat(length)}c12d`, "x".repeat(length)];
  const lengths = [1, 65_400, 1, 65_536, 1, 300_000, ...Array(200).fill(20_000), 1];
  const requests = lengths.flatMap(texts).map((x) => ({ tool: "t", args: { x } }));
  expectAsReference(policy, requests, requests.map((await backend.load(policy)).decide));
});
