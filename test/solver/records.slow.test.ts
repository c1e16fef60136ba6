import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { compileFile } from "../../compiler/index.js";
import { prove } from "../../toolchain/prove.js";
import { projectPath } from "../support/cli.js";
import { action, compare, denying, NO_HURRY, onlyWidening, policyWith, required } from "./support.js";

const toolsOf = ({ episode }) => episode.steps.map(({ tool }) => tool);

const shop = (record = {}, more = {}) => ({
  actions: { get: action({ id: "str!" }), search: action(), cancel: action({ id: "str!" }) },
  records: {
    order: {
      from: ["get"],
      key: "item.id",
      fields: { id: "str!", status: "str!" },
      changed_by: { cancel: "args.id" },
      max_age: "15m",
      ...record,
    },
  },
  rules: [{ id: "r", actions: ["cancel"], unless: 'records.order[args.id].status == "pending"', verdict: "deny" }],
  ...more,
});

describe("diff shows a looser record by an episode", () => {
  test.each([
    ["a longer age", { max_age: "1h" }, ["get", "cancel"]],
    ["no age", { max_age: undefined }, ["get", "cancel"]],
    ["a dropped changed_by", { changed_by: undefined }, ["get", "cancel", "cancel"]],
  ])("%s", async (_, edit, tools) => {
    expect(toolsOf(await onlyWidening(shop(), shop(edit)))).toEqual(tools);
    const back = await compare(shop(edit), shop());
    expect([back.widened, back.narrowed.map(toolsOf), back.undecided]).toEqual([[], [tools], []]);
  });

  test("a new source, and without it a stale record may pass", async () => {
    const [few, many] = [shop(), shop({ from: ["get", "search"] })];
    expect(toolsOf(await onlyWidening(few, many))).toEqual(["search", "cancel"]);
    // `get` says pending and `search` says shipped: only the policy that reads both denies.
    const { narrowed, undecided } = await compare(many, few);
    expect([narrowed.map(toolsOf), undecided]).toMatchObject([[["search", "cancel"]], [{ direction: "widened" }]]);
  });

  test("a tighter record may widen where a rule lets its absence pass", async () => {
    const when = 'has(records.order[args.id]) && records.order[args.id].status != "pending"';
    const rules = [{ id: "r", actions: ["cancel"], when, verdict: "deny" }];
    const { widened, undecided } = await compare(shop({}, { rules }), shop({ max_age: "1m" }, { rules }));
    expect([...widened, ...undecided.filter(({ direction }) => direction === "widened")]).not.toEqual([]);
  });

  test("other errors, or a refund, are never called the same", async () => {
    const erring = (error_when) => shop({}, { defaults: { error_when } });
    expect((await compare(erring('text == "a"'), erring('text == "b"'))).same).toBe(false);
    const once = (refund_failed) => denying("str", "counters.n >= 1", { counters: { n: { refund_failed } } });
    expect((await compare(once(false), once(true))).widened).not.toEqual([]);
  });
});

describe("diff settles what counts as an error", () => {
  const [few, many] = ['text == "a"', 'text in ["a", "b"]'];
  const once = (error_when, refund_failed = true, when = "counters.n >= 1") =>
    denying("str", when, { counters: { n: { refund_failed } }, defaults: { error_when } });

  test("in other words it is the same", async () => {
    expect((await compare(once(many), once('text == "b" || text == "a"'))).same).toBe(true);
  });

  test.each([
    ["a counter", once(few), once(many), ["t", "t"]],
    ["a new refund", once('text == "b"', false), once('text == "b"'), ["t", "t"]],
    [
      "a record",
      ...[few, many].map((error_when) => shop({}, { defaults: { error_when } })),
      ["get", "cancel", "cancel"],
    ],
  ])("a refusal gives back %s", async (_, before, after, tools) => {
    const { widened, undecided } = await compare(before, after);
    expect([widened.map(toolsOf), undecided]).toEqual([[tools], []]);
    expect(widened[0].episode.steps.at(-2).output).toBe("b");
  });

  test("a call that a rule waits for may count again", async () => {
    const waiting = (error_when) => ({
      actions: { look: action(), pay: action() },
      rules: [{ id: "r", actions: ["pay"], unless: 'called("look")', verdict: "deny" }],
      defaults: { error_when },
    });
    expect(toolsOf(await onlyWidening(waiting(many), waiting(few)))).toEqual(["look", "pay"]);
  });

  test("a dropped refund widens where a rule asks for a high count", async () => {
    const needing = (refunds) => once(few, refunds, 'args.v != "first" && counters.n < 1');
    const { widened, undecided } = await compare(needing(true), needing(false));
    expect([...widened, ...undecided.filter(({ direction }) => direction === "widened")]).not.toEqual([]);
  });
});

const NUMBERS = required("list", { items: "int" });
const PRICES = required("map", { values: "int" });

test("prove follows the keys of a map whose values have no type", async () => {
  const policy = policyWith({
    actions: { update: action({ patch: required("map") }) },
    rules: [{ id: "r", when: 'args.patch.exists(k, k == "role")', verdict: "deny" }],
    invariants: [
      { id: "role", never: '"role" in args.patch' },
      { id: "owner", never: '"owner" in args.patch' },
    ],
  });
  const { invariants } = await prove(policy, { seconds: NO_HURRY });
  expect(invariants.map(({ status }) => status)).toEqual(["proved", "violated"]);
});

test("prove finds a map with many keys, each of which a record must hold", async () => {
  const policy = policyWith({
    actions: { get: action(), pay: action({ split: PRICES }) },
    records: { user: { from: ["get"], fields: { cards: PRICES } } },
    rules: [{ id: "r", actions: ["pay"], unless: "args.split.all(k, k in records.user.cards)", verdict: "deny" }],
    invariants: [{ id: "few", actions: ["pay"], never: "size(args.split) > 2" }],
  });
  expect((await prove(policy, { seconds: NO_HURRY })).invariants[0].status).toBe("violated");
});

test.each([
  ["a map's member", PRICES, 'has(args.v["a"]) && args.v["a"] > LIMIT'],
  ["a map's keys", PRICES, "args.v.exists(k, args.v[k] > LIMIT)"],
  ["a map's size", PRICES, "size(args.v) > LIMIT"],
  ["the last item", NUMBERS, "size(args.v) > 1 && args.v[size(args.v) - 1] - args.v[0] > LIMIT"],
  ["positions", NUMBERS, "args.v.exists(i, x, i > LIMIT && x == 7)"],
  ["a filter's size", NUMBERS, "size(args.v.filter(x, x == 1)) > LIMIT && args.v.exists(x, x == 2)"],
  ["a sum", required("list", { items: { type: "int", min: 0, max: 1 } }), "args.v.sum() > LIMIT"],
  ["an hour", required("time"), 'args.v.getHours("Asia/Kolkata") > LIMIT'],
  ["a weekday", "str", 'now.getDayOfWeek("Europe/Berlin") > LIMIT'],
])("diff settles an edit to a condition on %s", async (_, param, condition) => {
  const [before, after] = [3, 4].map((limit) => denying(param, condition.replace("LIMIT", limit)));
  await onlyWidening(before, after);
});

test("an ask for the user does not stand in for one that an operator answers", async () => {
  const confirm = { id: "confirm", verdict: "ask", approvers: ["user"] };
  const asking = (...rules) => ({ actions: { t: action({ v: "int!" }) }, rules });
  await onlyWidening(asking(confirm, { id: "large", when: "args.v > 9", verdict: "ask" }), asking(confirm));
});

test("a sum of fractions is not taken to be whole", async () => {
  const policy = policyWith({
    actions: { t: action({ v: required("list", { items: "float" }) }) },
    invariants: [{ id: "i", never: "args.v.sum() + 1 > 2 && args.v.sum() + 1 < 3" }],
  });
  expect((await prove(policy, { seconds: NO_HURRY })).invariants[0].status).toBe("violated");
});

describe("the airline's policy", () => {
  const file = projectPath("manifests/tau-bench/airline.yaml");

  test("keeps its invariants", async () => {
    const { invariants } = await prove(compileFile(file), { seconds: NO_HURRY });
    expect(invariants.map(({ status }) => status)).toEqual(["proved", "proved"]);
  });

  test("without the clause on bags, lets them be removed", async () => {
    const before = parse(readFileSync(file, "utf8"));
    const after = { ...before, rules: before.rules.filter(({ id }) => id !== "bags-are-not-removed") };
    expect(toolsOf(await onlyWidening(before, after)).at(-1)).toBe("update_reservation_baggages");
    expect((await prove(policyWith(after), { seconds: NO_HURRY })).invariants[0].status).toBe("violated");
  });
});
