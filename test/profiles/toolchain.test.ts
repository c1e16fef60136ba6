import { expect, test } from "vitest";
import { comparePolicies } from "../../toolchain/diff/index.js";
import { coverage, explain, openManifest, prove, toEpisode } from "../../toolchain.js";
import { manifest } from "../runtime/support.js";
import { checkedDiff, NO_HURRY } from "../solver/support.js";
import { BILLING, DESK } from "./support.js";

const open = (body) => openManifest("desk.yaml", manifest(body));
const compare = (before, after) => checkedDiff(open(before).policy, open(after).policy);

test("diff finds the call that a wider profile lets through", async () => {
  const { widened, narrowed } = await compare(DESK, DESK.replace("{profile: triage}", "{profile: refunds}"));
  expect(widened.map(({ before }) => before.reason).sort()).toEqual(["NOT_IN_PROFILE", "RULE_MATCHED"]);
  expect(narrowed).toEqual([]);
  expect((await compare(DESK, DESK.replaceAll("triage", "sorting"))).same).toBe(true);
});

test("diff shows what follows once a rule no longer stops the session", async () => {
  const stopping = `${DESK}  - {id: big, actions: [refund], when: args.amount > 9, verdict: deny, stops_session: true}`;
  const { widened, narrowed } = await compare(stopping, stopping.replace("stops_session: true", ""));
  expect(widened).toMatchObject([{ before: { reason: "SESSION_STOPPED" }, after: { verdict: "allow" } }]);
  expect(narrowed).toEqual([]);
});

test("prove sees through linking", async () => {
  const claims = `invariants:
  - {id: web, actions: [refund], never: '"web" in taint || profile == "triage"'}
  - {id: any, actions: [refund], never: tainted}`;
  const results = await prove(open(DESK + claims).policy, { seconds: NO_HURRY });
  expect(results.invariants.map(({ status }) => status)).toEqual(["proved", "violated"]);
});

test("explain names the entry that picked the profile, and a context that would pass", async () => {
  const result = await explain(open(DESK), { tool: "refund", args: { amount: 1 }, context: { workflow: "sales" } });
  const { findings } = result.gates.find(({ gate }) => gate === "profile");
  expect(findings[0].evidence).toMatchObject([{ condition: 'context.workflow == "billing"', holds: false }]);
  expect(result.remedies[0].changes).toMatchObject([{ target: "context.workflow", value: "billing" }]);
});

test("coverage counts each profile", async () => {
  const steps = [{ tool: "refund", args: { amount: 1 } }, { tool: "get_order" }];
  expect((await coverage(open(DESK), [toEpisode({ steps }, 1)])).profiles).toMatchObject([
    { name: "triage", calls: 2, denied: 1 },
    { name: "refunds", calls: 0 },
  ]);
  expect((await coverage(open(DESK), [toEpisode({ steps, ...BILLING }, 1)])).summary.profiles).toEqual({
    covered: 1,
    total: 2,
  });
});

test("diff sees an edit that only a pinned session meets", async () => {
  const locked = (actions, rules = "[]") =>
    open(`
actions: {look: {action_class: read_only}, pay: {action_class: reversible_internal}}
profiles: {usual: {actions: [look, pay]}, ${actions ? `locked: {actions: [${actions}]}` : ""}}
linking: [{profile: usual}]
rules: ${rules}`).policy;
  const moves = async (...both: [never, never]) => {
    const { widened, narrowed, undecided } = await comparePolicies(...both, NO_HURRY);
    expect(undecided).toEqual([]);
    expect([...widened, ...narrowed]).toMatchObject([{ pinned: "locked", structural: true }]);
    return [...widened.map(({ tool }) => `${tool} widened`), ...narrowed.map(({ tool }) => `${tool} narrowed`)];
  };
  const asking = `[{id: r, actions: [look], when: profile == "locked", verdict: ask}]`;
  expect(await moves(locked("look"), locked("look, pay"))).toEqual(["pay widened"]);
  expect(await moves(locked("look"), locked("look", asking))).toEqual(["look narrowed"]);
  expect(await moves(locked("look"), locked(""))).toEqual(["* narrowed"]);
  expect((await comparePolicies(locked("look, pay"), locked("pay, look"), NO_HURRY)).same).toBe(true);
});

test("diff knows that a pinned session is held to the linked profile too", async () => {
  const locked = (actions) =>
    open(`
actions: {look: {action_class: read_only}, pay: {action_class: reversible_internal}}
profiles: {usual: {actions: [look]}, locked: {actions: [${actions}]}}
linking: [{profile: usual}]`).policy;
  expect((await checkedDiff(locked("look"), locked("look, pay"))).same).toBe(true);
});
