import { expect, test } from "vitest";
import { compile } from "../../compiler/index.js";
import { clauseOf, itemScopes } from "../../compiler/lower/clauses.js";
import { evaluate } from "../../ir/evaluate.js";
import { definitionsOf } from "../../ir/policy.js";
import { policyToText, textToPolicy } from "../../ir/serialise.js";
import { manifestOf } from "./support.js";

const params = {
  folder: { type: "path", required: true },
  amount: { type: "float", required: true, max: 100 },
  to: { type: "list", items: "email" },
};
const policyOf = (rule, sections = {}) =>
  compile(
    manifestOf({
      actions: { send: { action_class: "read_only", params } },
      rules: [{ id: "r", verdict: "deny", ...rule }],
      ...sections,
    }),
  );
const writtenOf = (policy) => policy.tools[0].guards.find(({ decision }) => decision.reason === "RULE_MATCHED").written;
const outline = ({ kind, text, parts }) => (["test", "value"].includes(kind) ? text : { [kind]: parts.map(outline) });

test.each(['args.folder.startsWith("/a")', 'args.folder.within("/a")', 'args.folder.glob("~/a/**")'])(
  "%s stays one test, in the author's words",
  (when) => {
    const written = writtenOf(policyOf({ when }));
    expect(written.text).toBe(when);
    expect(outline(clauseOf(written))).toBe(when);
  },
);

test("the tree follows `unless`, `let` and quantifiers, and knows where each part stands", () => {
  const policy = policyOf(
    { when: 'big || ["/a", "/b"].exists(f, args.folder.within(f))', unless: 'args.to.all(a, a.domain == "x.test")' },
    { let: { big: "args.amount > 5" } },
  );
  const clause = clauseOf(writtenOf(policy));
  expect(outline(clause)).toEqual({
    and: [
      { or: [{ let: ["args.amount > 5"] }, { or: ["args.folder.within(f)", "args.folder.within(f)"] }] },
      { not: [{ all: ["args.to", 'a.domain == "x.test"'] }] },
    ],
  });
  const five = clause.parts[0].parts[0].parts[0].parts[1];
  expect(five).toMatchObject({ kind: "literal", text: "5", path: ["let", "big"], range: { start: 14, end: 15 } });
});

test("a counter that is looked up for each item can be read in that item's scope", () => {
  const policy = policyOf(
    { when: "args.to.exists(a, counters.mails[a] >= 5)" },
    { counters: { mails: { by: "args.to" } } },
  );
  const { binding, parts } = clauseOf(writtenOf(policy));
  const answers = {
    [policy.actions[0].facts[0].id]: [
      { key: "b@x.test", value: 7 },
      { key: "a@x.test", value: 1 },
    ],
  };
  const request = { args: { to: ["a@x.test", "B@X.test"] }, sessionFacts: { answers } };
  const scopes = itemScopes(binding, { request, definitions: definitionsOf(policy) });
  expect(scopes.map((scope) => evaluate(parts[1].parts[0].expression, scope))).toEqual([1, 7]);
});

test("every guard says its condition, and one of the schema names its param and key", () => {
  const { entry, tools } = policyOf({ when: "vouched(args.to)", expires: "2030-01-01" });
  const written = [...entry, ...tools[0].guards].map((guard) => guard.written);
  expect(written).not.toContain(undefined);
  expect(written).toContainEqual({
    text: "args.amount is not at most 100",
    schema: { of: "args", path: ["amount"], keyword: "max" },
  });
  expect(written).toContainEqual({ text: "the session gave no answer for vouched(args.to)" });
});

test("the wording of a condition is outside the hash, and its meaning is inside", () => {
  const hashOf = (when) => policyOf({ when }).hash;
  expect(hashOf("// a limit\n(5 < args.amount)")).toBe(hashOf("args.amount > 5"));
  expect(hashOf("args.amount > 6")).not.toBe(hashOf("args.amount > 5"));
});

test.each([
  ["now > 5", true],
  ["args.amount > 5", false],
])("whether %s reads the clock is known, also of an IR that does not say", (when, expected) => {
  const { readsClock, ...earlier } = policyOf({ when });
  expect([readsClock, textToPolicy(policyToText(earlier)).readsClock]).toEqual([expected, expected]);
});
