import { expect, test } from "vitest";
import { deepWarnings } from "../../toolchain/dead-rules.js";
import { comparePolicies } from "../../toolchain/diff/index.js";
import { CompiledManifest } from "../../toolchain/manifest.js";
import { load, manifest } from "../runtime/support.js";

const policy = (rule, window = "1h") =>
  load(`
actions: {pay: {action_class: read_only, params: {to: str!, amount: int!}, output: neutral}}
counters: {paid: {window: ${window}}}
rules: [{id: pay, verdict: ask, ${rule}}]
`).policy;
const large = (more = "") => policy(`when: args.amount > 5, ${more}`);
const second = (window) => policy("when: counters.paid >= 1", window);
const every = (period, zone = "UTC") => second(`{every: ${period}, zone: ${zone}}`);

const forced = (roles, more = `, {id: forced, when: args.amount > 5, verdict: ask, approvers: [${roles}]}`) =>
  policy(`remember: args.to, approvers: [${roles}]}${more}`.slice(0, -1));

test.each([
  ["a rule dropped from behind one that remembers", forced(""), forced("", "")],
  ["the same with a role", forced("user"), forced("user", "")],
  ["a new remember", large(), large("remember: true")],
  ["a remember of less", large("remember: true"), large("remember: args.to")],
  ["a remember of fewer values", large("remember: [args.to, args.amount]"), large("remember: args.to")],
  ["a dropped user", large("approvers: [user, lead]"), large("approvers: [lead]")],
  ["another word", policy(`unless: 'said(["buy"])'`), policy(`unless: 'said(["buy", "get"])'`)],
  ["a shorter period", every("month"), every("day")],
  ["a day for two", second("2d"), every("day")],
])("%s only widens, with a witness", async (_, before, after) => {
  const { widened, narrowed, undecided } = await comparePolicies(before, after);
  expect([narrowed, undecided]).toEqual([[], []]);
  expect(widened.filter(({ structural }) => !structural)).not.toEqual([]);
});

test("a rule behind one that remembers is not hidden", async () => {
  const warningsOf = (first) => {
    const text = manifest(`actions: {pay: {action_class: read_only}}
rules: [{id: first, verdict: ask, remember: ${first}}, {id: second, verdict: ask}]`);
    return deepWarnings(new CompiledManifest(text, "ahc.yaml", load(text).policy), {});
  };
  expect([(await warningsOf(true)).length, (await warningsOf(false)).length]).toEqual([0, 1]);
});

test("another zone moves both ways", async () => {
  const { widened, narrowed } = await comparePolicies(every("day"), every("day", "Asia/Tokyo"));
  expect([widened.length > 0, narrowed.length > 0]).toEqual([true, true]);
});
