import { expect, it } from "vitest";
import { hashOf } from "../../backends/cedar/views.js";
import { compile } from "../../compiler/index.js";
import { call, expectAgreement } from "./support.js";

const PASSED = "ALL_CHECKS_PASSED";

const manifest = (params, rules = [], lets = {}, names = ["t"]) =>
  compile(
    JSON.stringify({
      version: "2.0",
      manifest: { name: "test" },
      let: lets,
      actions: Object.fromEntries(names.map((name) => [name, { action_class: "read_only", params }])),
      rules,
    }),
  );

it("lets no name of an argument forge a call's signature", async () => {
  const policy = manifest({ a: { type: "str", required: true }, b: { type: "float", required: true }, c: "bool" });
  const calls = [
    { a: "x", b: 1 },
    { c: true, b: 1.5, a: "x", d: null },
    { "a:string b": 1 },
    { a: "x", b: 1, "": 1 },
    { a: "x", b: 2 ** 60 },
    { a: "x", b: 1, c: "true" },
  ];
  expect(
    await expectAgreement(
      policy,
      calls.map((args) => call(args)),
    ),
  ).toEqual([
    PASSED,
    PASSED,
    "SCHEMA_MISSING_REQUIRED_PARAM",
    "SCHEMA_UNKNOWN_PARAM",
    "SCHEMA_TYPE_MISMATCH",
    "SCHEMA_TYPE_MISMATCH",
  ]);
});

it("checks params one by one when they have too many signatures", async () => {
  const policy = manifest(Object.fromEntries(Array.from("abcdefgh", (name) => [name, "str"])));
  const calls = [{}, { h: "x" }, { h: 1 }, { i: "x" }].map((args) => call(args));
  expect(await expectAgreement(policy, calls)).toEqual([
    PASSED,
    PASSED,
    "SCHEMA_TYPE_MISMATCH",
    "SCHEMA_UNKNOWN_PARAM",
  ]);
});

it("finds each entry of a long list that tools share, and no string of the same hash", async () => {
  const names = ["costarring", ...Array.from({ length: 600 }, (_, index) => `name-${index}`)];
  const codes = Array.from({ length: 100 }, (_, index) => index * 3 - 150);
  const rules = [
    { id: "code", when: "args.code in codes", verdict: "ask" },
    { id: "name", unless: "args.name in names", verdict: "deny" },
  ];
  const params = { name: { type: "str", required: true }, code: { type: "float", required: true } };
  const policy = manifest(params, rules, { names, codes }, ["t", "u"]);
  expect(hashOf("liquid")).toBe(hashOf("costarring"));
  const strangers = [call({ name: "liquid", code: 0 }), { tool: "u", args: { name: "name-600", code: 1 } }];
  const known = names.map((name, index) => call({ name, code: index / 2 - 152 }));
  const outcomes = await expectAgreement(policy, [...strangers, ...known], 5);
  expect(outcomes.filter((rule) => rule === "name")).toHaveLength(2);
  expect(outcomes.filter((rule) => rule === "code")).toHaveLength(100);
});

it("joins two lists of a call in a derived fact", async () => {
  const list = { type: "list", items: "str", required: true };
  const when = 'args.a.exists(x, args.b.exists(y, y.lowerAscii() == x && y != "Z") || x.lowerAscii() in args.b)';
  const policy = manifest({ a: list, b: list }, [{ id: "met", when, verdict: "deny" }]);
  const many = (stem) => Array.from({ length: 200 }, (_, index) => `${stem}${index}`);
  const calls = [
    { a: many("a"), b: many("b") },
    { a: many("a"), b: [...many("b"), "A7"] },
    { a: ["z"], b: ["Z"] },
    { a: ["B7"], b: many("b") },
  ];
  expect(
    await expectAgreement(
      policy,
      calls.map((args) => call(args)),
    ),
  ).toEqual([PASSED, "met", PASSED, "met"]);
});
