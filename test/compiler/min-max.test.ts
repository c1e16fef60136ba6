import { expect, test } from "vitest";
import { deciderOf, findings, manifestOf } from "./support.js";

const number = { type: "float", required: true };
const sections = (when, lets = {}) => ({
  let: lets,
  actions: {
    pay: { action_class: "read_only", params: { a: number, b: number, more: { type: "list", items: "float" } } },
  },
  rules: [{ id: "r", verdict: "deny", when }],
});

test.each([
  ["min(args.a, args.b) == -1.5 && max(args.a, args.b) == 2", {}, ["deny", "deny", "allow"]],
  ["args.more.exists(Math, max(Math, args.a) < min(3, 1 + 1))", {}, ["deny", "allow", "allow"]],
  ["max(args.a, args.b) > max", { max: 2 }, ["allow", "allow", "deny"]],
  ["max(args.a, args.b)", { "max(x, y)": "x > y" }, ["allow", "deny", "allow"]],
])("%s, with the lets %j", async (when, lets, verdicts) => {
  const decide = await deciderOf(sections(when, lets));
  const pairs = [
    [-1.5, 2],
    [2, -1.5],
    [3, 3],
  ];
  expect(pairs.map(([a, b]) => decide({ tool: "pay", args: { a, b, more: [0] } }).verdict)).toEqual(verdicts);
});

test("min and max take two numbers", () => {
  expect(findings(manifestOf(sections("min(args.a, tool) > 1")))).toMatchObject([
    { message: "expected a number, found a string", at: "tool" },
  ]);
  expect(findings(manifestOf(sections("max(args.more) > 1")))).toMatchObject([{ hint: "write max(a, b)" }]);
});
