import { describe, expect, it } from "vitest";
import { backend } from "../../backends/cedar/index.js";
import * as ir from "../../ir/construct.js";
import { ALLOW, ARGS, arg, call, expectAgreement, guard, node, policyOf, policyWith, tool } from "./support.js";

const { all, and, choose, equals, exists, field, has, is, isIn, less, literal, literalList, not, or, size } = ir;
const [x, y] = [arg("x"), arg("y")];
const [text, other] = [arg("x", "string"), arg("y", "string")];
const [number, second] = [arg("x", "number"), arg("y", "number")];
const [strings, numbers, items] = ["string", "number", "data"].map((list) => arg("x", { list }));
const [item, word, amount] = ["data", "string", "number"].map((type) => ir.variable("v", type));
const letters = literalList(["a", "b"]);
const huge = node("multiply", [number, literal(1e308)]);
const edges = (...pairs) => pairs.map(([from, to]) => ({ from, to }));
const chain = (length) => edges(...Array.from({ length }, (_, at) => [at ? `n${at}` : "value", `n${at + 1}`]));

// biome-ignore format: a table
const NUMBERS = [
  0, -0, 1, -1, 100, 100.00000000000001, 99.99999999999999, 0.1, 0.30000000000000004, 0.3, -0.3, -0.5, 5e-324, -5e-324,
  2 ** 53, -(2 ** 53), 2 ** 53 - 1, 2 ** 53 + 2, 1e308, Number.NaN, Number.POSITIVE_INFINITY,
];
// biome-ignore format: a table
const VALUES = [
  ...NUMBERS, undefined, null, true, false, "", "a", "A", "ab", "ba", "a*b", "axb", "5", "\ud800", "\ufffd", "😀", 1n,
  [], ["a"], ["a", "a"], ["b", "a"], ["a", "b"], ["a", "c"], ["\ud800"], [null], [1, 2], [0.5, -0], ["a", 1], [[]],
  {}, { a: 1 }, { a: null, c: null }, { a: 1, c: 1 }, { __entity: { type: "Agent", id: "agent" } },
  { __extn: { fn: "ip", arg: "no" } },
];
const SINGLES = VALUES.map((value) => call({ x: value, y: "a" })).concat(call(null), { tool: "t" });
const PAIRS = NUMBERS.flatMap((left) => NUMBERS.map((right) => call({ x: left, y: right })));

const NATIVE = {
  presence: has(x),
  "nested presence": has(field(x, "a")),
  filled: node("filled", [x]),
  ...Object.fromEntries(["string", "number", "int", "bool", "list", "dict"].map((kind) => [kind, is(x, kind)])),
  closed: node("closed", [x], { keys: ["a", "b"] }),
  "closed to all": node("closed", [ARGS], { keys: [] }),
  "item types": exists(items, "v", not(is(item, "int"))),
  "null items": all(items, "v", has(item)),
  logic: or(and(arg("x", "bool"), has(y)), not(has(x))),
  "equal conditions": equals(has(x), is(x, "string")),
  choice: less(choose(is(x, "number"), number, literal(0.5)), literal(1)),
  "equal strings": equals(text, other),
  "lone surrogate": equals(text, literal("\ufffd")),
  "equal lists": node("sameList", [strings, letters]),
  "in strings": isIn(text, letters),
  "in whole numbers": isIn(number, literalList([0, 100], "number")),
  "in fractions": isIn(number, literalList([0, 0.3], "number")),
  "in an argument": isIn(literal(0), numbers),
  "in a union": isIn(other, node("concat", [literalList([]), node("concat", [strings, literalList(["z"])])])),
  "in a choice": isIn(text, choose(has(y), letters, literalList([]))),
  "in a written list": isIn(text, node("list", [other, literal("ab")], { type: { list: "string" } })),
  prefix: node("startsWith", [text, literal("a*")]),
  suffix: node("endsWith", [text, literal("b")]),
  substring: node("contains", [text, literal("*")]),
  "some in": exists(strings, "v", isIn(word, letters)),
  "all in": all(strings, "v", or(equals(word, other), equals(literal("b"), word))),
  "none in": all(numbers, "v", and(not(equals(amount, literal(1))), not(equals(amount, literal(0))))),
  "all of a literal in": all(letters, "v", isIn(word, strings)),
  "not empty": less(literal(0), size(items)),
  "at least one": node("atMost", [literal(1), size(items)]),
  empty: equals(size(strings), literal(0)),
  "under one": less(size(strings), literal(1)),
};

const DERIVED = {
  "prefix of a value": [node("startsWith", [text, other]), "startsWith"],
  quantifier: [exists(strings, "v", node("startsWith", [word, literal("a")])), "exists"],
  size: [less(literal(1), size(items)), "size"],
  length: [equals(node("length", [text]), literal(1)), "length"],
  regex: [node("matches", [text], { pattern: "^a.b$" }), "matches"],
  glob: [node("glob", [text], { pattern: "a*" }), "glob"],
  arithmetic: [equals(node("add", [number, literal(0.2)]), literal(0.30000000000000004)), "add"],
  infinity: [less(literal(100), huge), "multiply"],
  "not a number": [node("atMost", [node("subtract", [huge, huge]), literal(0)]), "subtract"],
  lowerAscii: [equals(node("lowerAscii", [text]), other), "lowerAscii"],
  strings: [isIn(literal("b"), node("strings", [ARGS])), "strings"],
};

const derivedOperators = (policy) => backend.derivedFacts(policy).map(({ expression }) => expression.op);

describe("what Cedar says itself", () => {
  it.each(Object.entries(NATIVE))("%s", async (_, condition) => {
    const policy = policyOf(condition);
    expect(derivedOperators(policy)).toEqual(["wellFormed"]);
    expect(new Set(await expectAgreement(policy, SINGLES)).size).toBe(2);
  });

  it.each(["less", "atMost", "equals"])("%s on doubles", async (op) => {
    const bounds = [0, 100, -1, 0.3, -0.3, 2 ** 53, 1e300].map(literal);
    const conditions = [
      [number, second],
      ...bounds.flatMap((bound) => [
        [number, bound],
        [bound, number],
      ]),
    ];
    const tools = conditions.map((operands, at) => tool(`t${at}`, [guard(node(op, operands), "r"), ALLOW]));
    const singles = tools.flatMap(({ name }) => NUMBERS.map((value) => ({ tool: name, args: { x: value } })));
    const policy = policyWith(tools);
    expect(derivedOperators(policy)).toEqual(["wellFormed"]);
    await expectAgreement(policy, [...singles, ...PAIRS.map((pair) => ({ ...pair, tool: "t0" }))], 10);
  });

  it("reachability, on cycles and long chains too", async () => {
    const reaches = (to) => node("reaches", [items, literal("value")], { to });
    const policy = policyOf(reaches("n10000"), reaches("n128"), reaches("web"));
    const graphs = [
      edges(["value", "a"], ["a", "web"], ["a", "web"]),
      edges(["web", "value"], ["a", "web"]),
      edges(["value", "a"], ["a", "value"], ["a", "a"], ["a", "web"]),
      edges(["value", "\ud800"], ["\ud801", "web"]),
      [],
      chain(128),
      chain(10_000),
    ];
    expect(derivedOperators(policy)).toEqual(["wellFormed"]);
    expect(backend.emit(policy)).toMatch(/\] in Node::"/);
    const passed = "ALL_CHECKS_PASSED";
    const outcomes = await expectAgreement(
      policy,
      graphs.map((graph) => call({ x: graph })),
    );
    expect(outcomes).toEqual(["r2", passed, "r2", passed, passed, "r1", "r0"]);
  });
});

describe("what is derived", () => {
  it.each(Object.entries(DERIVED))("%s", async (_, [condition, op]) => {
    const policy = policyOf(condition);
    expect(derivedOperators(policy)).toEqual(["wellFormed", op]);
    expect(new Set(await expectAgreement(policy, SINGLES)).size).toBe(2);
  });

  it("shares equal facts, and takes only the field that is read of a parsed definition", async () => {
    const address = node("definition", [], { name: "address", type: "data" });
    const isAt = (domain) => equals(field(address, "domain", "string"), literal(domain));
    const value = node("parse", [x], { shape: { as: "email" }, type: "data" });
    const policy = { ...policyOf(isAt("a.test"), isAt("b.test")), definitions: [{ name: "address", value }] };
    expect(derivedOperators(policy)).toEqual(["wellFormed", "field"]);
    expect(await expectAgreement(policy, [call({ x: "me@B.test" })])).toEqual(["r1"]);
  });
});
