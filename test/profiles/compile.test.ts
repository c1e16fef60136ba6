import { expect, test } from "vitest";
import { parse } from "yaml";
import { deciderOf, findings, manifestOf } from "../compiler/support.js";
import { BILLING, DESK } from "./support.js";

const desk = parse(DESK);
const refund = { tool: "refund", args: { amount: 1 } };

test("the first entry that holds picks the profile, on every engine", async () => {
  const decide = await deciderOf(desk);
  expect(decide({ ...refund, ...BILLING }).verdict).toBe("allow");
  expect(decide(refund)).toMatchObject({ verdict: "deny", reason: "NOT_IN_PROFILE", action: "refund", rule: null });
  expect(decide({ ...refund, ...BILLING, taint: ["web"] }).reason).toBe("NOT_IN_PROFILE");
  expect(decide({ ...refund, ...BILLING, taint: ["mail"] }).verdict).toBe("allow");
  expect(decide({ ...refund, context: { workflow: 7 } }).reason).toBe("CONTEXT_INVALID");
  expect(decide({ ...refund, trust: "untrusted" }).reason).toBe("CAPABILITY_MISSING");
  const long = { tool: "comment", args: { text: "a long one" } };
  expect([decide(long).rule, decide({ ...long, ...BILLING }).verdict]).toEqual(["short", "allow"]);
});

test("an entry that cannot be judged denies, if it is reached", async () => {
  const decide = await deciderOf({
    ...desk,
    let: { billing: { a: true, b: false } },
    linking: [
      { when: "tainted", profile: "triage" },
      { when: "has(context.workflow) && billing[context.workflow] && now > 5", profile: "refunds" },
      { profile: "triage" },
    ],
  });
  const at = (workflow, more = {}) => ({ tool: "get_order", context: { workflow }, sessionFacts: { now: 9 }, ...more });
  expect(decide(at("a", refund)).verdict).toBe("allow");
  expect(decide(at("c")).reason).toBe("VALUE_MISSING");
  expect(decide(at("c", { taint: ["web"] })).verdict).toBe("allow");
});

test("one entry is enough, and a profile may be empty", async () => {
  const decide = await deciderOf({ ...desk, profiles: { triage: { actions: [] } }, linking: [{ profile: "triage" }] });
  expect(decide({ tool: "get_order" }).reason).toBe("NOT_IN_PROFILE");
});

const first = (when) => ({ linking: [{ when, profile: "refunds" }, { profile: "triage" }] });

test.each([
  [first("args.amount > 1"), '`linking` cannot read "args"', "args"],
  [{ ...first("big"), let: { big: "size(strings(args)) > 1" } }, '`linking` cannot read "args"', "args"],
  [first('tool == "refund"'), '`linking` cannot read "tool"', "tool"],
  [first('profile == "triage"'), '`linking` cannot read "profile"', "profile"],
  [{ linking: [{ when: "tainted", profile: "triage" }] }, "the last entry of `linking` must always hold", "when"],
  [{ linking: [{ profile: "triage" }, { profile: "refunds" }] }, "those after it are never reached", "triage"],
  [{ linking: [{ profile: "triag" }] }, 'unknown profile "triag"', "triag"],
  [{ linking: undefined }, "nothing picks one of these profiles", "profiles"],
  [{ profiles: { ...desk.profiles, x: { actions: ["refnd"] } } }, 'unknown action "refnd"', "refnd"],
  [{ rules: [{ id: "r", verdict: "deny", when: 'profile == "x"' }] }, '"x" is not a profile', "x"],
  [{ counters: { n: { by: "profile", scope: "shared" } } }, '"profile" cannot be read in a counter', "profile"],
  [{ let: { profile: 1 }, rules: [] }, 'the name "profile" is taken', "profile"],
])("%j is refused", (change, message, at) => {
  const errors = findings(manifestOf({ ...desk, ...change })).filter(({ severity }) => severity === "error");
  expect(errors).toEqual([
    expect.objectContaining({ message: expect.stringContaining(message), at: expect.stringContaining(at) }),
  ]);
});

test("without profiles, a `let` may still be called profile", () => {
  const rules = [{ id: "r", verdict: "deny", when: "profile > depth" }];
  expect(findings(manifestOf({ actions: desk.actions, let: { profile: 1 }, rules }))).toEqual([]);
});
