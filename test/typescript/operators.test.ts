import fc from "fast-check";
import { expect, test } from "vitest";
import { backend } from "../../backends/typescript/index.js";
import { and, field, has, is, literal, literalList, not, REQUEST, variable } from "../../ir/construct.js";
import { referenceEngine } from "../../ir/reference.js";
import { ARGS, arg, bothEngines, policyOf, toolOf } from "./policies.js";

const NAMES = ["a", "b", "constructor", "__proto__", "x-y"];
const TEXTS = [
  "",
  "a",
  "A",
  "ab",
  "\ufffd",
  "a\ud800",
  "a\ufffd",
  "\ud83d",
  "😀",
  "/a/b",
  "me@a.test",
  "https://a.test",
];
const NUMBERS = [0, -1, 1, 0.5, 2 ** 53, 2 ** 54];
const STRINGS = { list: "string" };

const name = fc.constantFrom(...NAMES);
const kind = fc.constantFrom("string", "number", "int", "bool", "list", "dict");
const text = fc.constantFrom(...TEXTS);
const node = (op, operands, extra = {}) =>
  fc.record({ op: fc.constant(op), operands: fc.tuple(...operands), ...extra });
const constant = (object) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, fc.constant(value)]));
const read = (type) => name.map((key) => arg(key, type));
const definition = (key, type) => fc.constant({ op: "definition", operands: [], name: key, type });
const shape = fc.constantFrom({ as: "url" }, { as: "email" }, { as: "path", base: "/a" }, { items: { as: "email" } });

const DEFINITIONS = [
  { name: "many", value: literalList(TEXTS) },
  { name: "few", value: literalList(["a", "ab"]) },
  { name: "class", value: arg("a", "string") },
  { name: "mail", value: { op: "parses", operands: [arg("b")], shape: { as: "email" } } },
];

function expressions(depth, bound = []) {
  const items = (type) => bound.filter((item) => item.type === type).map((item) => fc.constant(item));
  const leaves = {
    data: fc.oneof(
      read("data"),
      fc.constant(ARGS),
      name.map((key) => field(arg("a"), key)),
      ...items("data"),
    ),
    string: fc.oneof(text.map(literal), read("string"), definition("class", "string"), ...items("string")),
    number: fc.oneof(fc.constantFrom(...NUMBERS).map(literal), read("number")),
    bool: fc.oneof(read("bool"), definition("mail", "bool")),
    list: fc.oneof(
      read(STRINGS),
      fc.array(text, { maxLength: 10 }).map((values) => literalList(values)),
      fc.constant(field(REQUEST, "taint", STRINGS, true)),
      definition("many", STRINGS),
      definition("few", STRINGS),
    ),
  };
  if (depth === 0) return leaves;
  const { data, string, number, bool, list } = expressions(depth - 1, bound);
  const quantified = (op, type) => {
    const item = variable(`v${depth}`, type);
    const body = fc.constant(null).chain(() => expressions(depth - 1, [...bound, item]).bool);
    return node(op, [type === "data" ? read({ list: "data" }) : list, body], constant({ variable: item.name }));
  };
  return {
    data: leaves.data,
    string: fc.oneof(
      leaves.string,
      node("if", [bool, string, string]),
      node("lowerAscii", [string]),
      node("canonical", [read("string")], constant({ names: ["AB", "a"] })),
      node("parse", [data], { shape, ...constant({ type: "data" }) }).map((of) => field(of, "text", "string", true)),
    ),
    number: fc.oneof(
      leaves.number,
      ...["add", "subtract", "multiply"].map((op) => node(op, [number, number])),
      node("size", [list]),
      node("length", [string]),
    ),
    list: fc.oneof(
      leaves.list,
      node("list", [string, string], constant({ type: STRINGS })),
      node("concat", [list, list]),
      node("strings", [data]),
      node("if", [bool, list, list]),
    ),
    bool: fc.oneof(
      ...["has", "filled", "mayHoldLink"].map((op) => node(op, [data])),
      node("is", [data], { kind }),
      node("closed", [data], { keys: fc.uniqueArray(name) }),
      node("not", [bool]),
      ...["and", "or", "equals"].map((op) => node(op, [bool, bool])),
      node("if", [bool, bool, bool]),
      ...["equals", "less", "atMost"].map((op) => node(op, [number, number])),
      ...["equals", "startsWith", "endsWith", "contains"].map((op) => node(op, [string, string])),
      node("sameList", [list, list]),
      node("in", [string, list]),
      ...["all", "exists"].flatMap((op) => [quantified(op, "string"), quantified(op, "data")]),
      node("matches", [string], { pattern: fc.constantFrom("^a", "\\x{FFFD}", "^.$") }),
      node("glob", [string], { pattern: fc.constantFrom("/a/**", "a*") }),
      node("parses", [data], { shape }),
    ),
  };
}

const scalar = fc.oneof(text, fc.constantFrom(...NUMBERS, true, false, null));
const dict = (value) => fc.array(fc.tuple(name, value), { maxLength: 6 }).map(Object.fromEntries);
const request = fc.record(
  { args: fc.option(dict(fc.oneof(scalar, scalar, fc.array(scalar), dict(scalar)))), taint: fc.array(text) },
  { requiredKeys: [] },
);

/** The same condition on other names, so that conditions come to share a function. */
function renamed(condition, shift) {
  const rename = (key, value) =>
    (key === "name" || /^\d+$/.test(key)) && NAMES.includes(value)
      ? NAMES[(NAMES.indexOf(value) + shift) % NAMES.length]
      : value;
  return JSON.parse(JSON.stringify(condition), rename);
}

const paramGuard = fc.oneof(
  name.map((key) => not(has(arg(key)))),
  name.map((key) => not(is(arg(key), "string"))),
  fc.tuple(name, kind).map(([key, wanted]) => and(has(arg(key)), not(is(arg(key), wanted)))),
  fc.uniqueArray(name, { minLength: 3 }).map((keys) => not({ op: "closed", operands: [ARGS], keys })),
);

const tools = [
  ...fc.sample(fc.array(expressions(3).bool, { minLength: 1, maxLength: 2 }), { numRuns: 900, seed: 1 }),
  ...fc.sample(fc.array(fc.oneof(paramGuard, paramGuard, expressions(1).bool), { maxLength: 5 }), {
    numRuns: 300,
    seed: 3,
  }),
].flatMap((guards, index) =>
  (index % 4 === 0 ? [0, 1] : [0]).map((shift) => toolOf(`t${index}_${shift}`, renamed(guards, shift))),
);

test.each([
  ["a function a tool", 100, false],
  ["tables", tools.length, true],
])("every operator agrees with the reference, as %s", async (_, size, isTable) => {
  const requests = fc.sample(request, { numRuns: 60, seed: 2 });
  const mismatches = [];
  const reasons = new Set();
  for (let start = 0; start < tools.length; start += size) {
    const policy = policyOf(tools.slice(start, start + size), DEFINITIONS);
    expect(backend.emit(policy).includes("new Table(")).toBe(isTable);
    const reference = referenceEngine(policy);
    const engines = await bothEngines(policy);
    for (const { name: tool, guards } of policy.tools) {
      for (const fields of requests) {
        const expected = reference.decide({ tool, ...fields });
        reasons.add(expected.reason);
        for (const actual of engines.map((engine) => engine.decide({ tool, ...fields }))) {
          if (JSON.stringify(actual) === JSON.stringify(expected)) continue;
          mismatches.push(JSON.stringify({ guards: guards.map(({ when }) => when), fields, expected, actual }));
        }
      }
    }
  }
  expect(mismatches.slice(0, 1)).toEqual([]);
  expect(reasons).toEqual(new Set(["RULE_MATCHED", "ALL_CHECKS_PASSED"]));
});
