import { expect, test } from "vitest";
import { compile } from "../../compiler/index.js";
import { loadForm } from "../../equivalence/forms.js";
import { trialAt } from "../../equivalence/fuzz.js";
import { goalsOf } from "../../equivalence/generators/goals.js";

const policies = Array.from({ length: 32 }, (_, index) => trialAt(1, index).policy);

test.each([
  ["typescript", ["hasOtherArguments", "isClosed(args", "$words$set"]],
  ["typescript tables", ["new Table(", '"undeclared"', "isClosed(call.args"]],
  ["rego", ["found := checks_", "data.ahc.tables.set", "data.ahc.tables.list", "if_absent("]],
  ["cedar", ["@details(", ":hash", "action in [", "args:members"]],
])("the manifests of a short run reach every form of %s", async (name, marks) => {
  const { emit } = await loadForm(name);
  const text = policies.map((policy) => emit(policy)).join("\n");
  expect(marks.filter((mark) => !text.includes(mark))).toEqual([]);
});

test("a guard is aimed at although a later one gives its reason and rule with another verdict", () => {
  const guard = (verdict, limit, rule) => ({ id: rule, verdict, when: `args.n == ${limit}` });
  const rules = [guard("deny", 7, "twin"), guard("deny", 1, "a"), guard("deny", 2, "b"), guard("ask", 7, "later")];
  const actions = { t: { action_class: "read_only", params: { n: { type: "int", required: true } } } };
  const policy = structuredClone(compile(JSON.stringify({ version: "2.0", manifest: { name: "t" }, actions, rules })));
  const [first, later] = ["twin", "later"].map((rule) =>
    policy.tools[0].guards.find((each) => each.decision.rule === rule),
  );
  later.decision.rule = "twin";
  later.when = first.when;
  const goals = [...goalsOf(policy.tools[0].guards, new Map())];
  expect(goals.map(({ conditions }) => conditions)).toContainEqual([first.when]);
});
