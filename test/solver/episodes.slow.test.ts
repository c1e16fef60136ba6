import { describe, expect, test } from "vitest";
import { action, compare, denying, onlyWidening, required } from "./support.js";

const toolsOf = ({ episode }) => episode.steps.map(({ tool }) => tool);

test("a higher count", async () => {
  const finding = await onlyWidening(denying("str", 'count("t") >= 3'), denying("str", 'count("t") >= 5'));
  expect(toolsOf(finding)).toEqual(["t", "t", "t", "t"]);
});

test("a shorter window", async () => {
  const { episode } = await onlyWidening(
    denying("str", 'count("t", "1h") >= 2'),
    denying("str", 'count("t", "1m") >= 2'),
  );
  expect(episode.steps.at(-1).at - episode.steps[0].at).toSatisfy((pause) => pause > 60 && pause < 3600);
});

test("a higher total, which no single call reaches", async () => {
  const upTo = (most) => denying(required("float", { min: 0, max: 100 }), `total("t", "v") > ${most}`);
  expect((await onlyWidening(upTo(500), upTo(600))).episode.steps.length).toBeGreaterThan(5);
});

test("a renamed counter with the same limit in other words", async () => {
  const counting = (name, limit) =>
    denying("str", `counters.${name}[args.v] ${limit}`, { counters: { [name]: { by: "args.v", window: "1h" } } });
  expect((await compare(counting("old", ">= 3"), counting("young", "> 2"))).same).toBe(true);
});

const mail = ({ inbox = {}, contacts = "neutral", to = {}, containment = "arguments", domain = "a.test" }) => ({
  kinds: { address: { vouched_when: `value.domain in ["a.test", "${domain}"]` } },
  actions: {
    inbox: { action_class: "read_only", output: { trust: "untrusted", fields: { from: "email" }, ...inbox } },
    contacts: { action_class: "read_only", output: contacts },
    send: action(
      { to: required("email", { kind: "address", ...to }) },
      { action_class: "external_boundary", containment },
    ),
  },
});

test.each([
  ["an output made trusted", { contacts: "trusted" }],
  ["an output that no longer taints", { inbox: { trust: "neutral" } }],
  ["a new vouching field", { inbox: { vouches: [{ field: "from", kind: "address" }] } }],
  ["a wider kind", { domain: "b.test" }],
])("%s", async (_, edit) => {
  const finding = await onlyWidening(mail({}), mail(edit));
  expect(finding).toMatchObject({
    tool: "send",
    before: { reason: "UNVOUCHED_ARGUMENT" },
    after: { verdict: "allow" },
  });
  expect(toolsOf(finding)).toContain("inbox");
});

test("containment loosened", async () => {
  const { widened, narrowed } = await compare(mail({ containment: "session" }), mail({}));
  expect([widened[0].before.reason, narrowed]).toEqual(["TAINT_CONTAINMENT_VIOLATION", []]);
});

test("the default containment of a read lies between `arguments` and `none`", async () => {
  const get = (containment) => ({
    actions: { get: { action_class: "read_only", params: { url: "str" }, containment } },
  });
  for (const [before, after] of [
    ["arguments", undefined],
    [undefined, "none"],
  ]) {
    const { widened, narrowed } = await compare(get(before), get(after));
    expect([widened[0].before.reason, narrowed]).toEqual(["UNVOUCHED_ARGUMENT", []]);
  }
});

test("a lesson that no call depends on is still a widening", async () => {
  const reading = (output) => ({ actions: { read: { action_class: "read_only", containment: "none", output } } });
  expect(await onlyWidening(reading("untrusted"), reading("trusted"))).toMatchObject({ structural: true });
});

test.each([
  ["a higher budget", { perSession: 2 }],
  ["a lower cost", { cost: 0.2 }],
  ["a lower price", { price: 0.005 }],
])("%s", async (_, edit) => {
  const priced = ({ perSession = 1, cost = 0.3, price = 0.01 }) => ({
    economic: {
      budgets: { per_session: perSession },
      model_pricing: { m: { input_per_1k: price, output_per_1k: 0.02 } },
    },
    actions: { t: action({}, { cost }) },
  });
  expect((await onlyWidening(priced({}), priced(edit))).before.reason).toBe("BUDGET_EXCEEDED");
});

const looking = (unless) => ({
  actions: { look: action({ id: required("str") }), t: action({ v: required("list", { items: "str" }) }) },
  rules: [{ id: "r", actions: ["t"], unless, verdict: "deny" }],
});

test("fewer values that must have been seen", async () => {
  const seen = (quantifier) => looking(`size(args.v) > 0 && args.v.${quantifier}(x, x in seen("look", "id"))`);
  expect(toolsOf(await onlyWidening(seen("all"), seen("exists")))).toEqual(["look", "t"]);
});

test("a call that need no longer be repeated", async () => {
  const finding = await onlyWidening(looking('calledSince("look", "t")'), looking('called("look")'));
  expect(toolsOf(finding)).toEqual(["look", "t", "t"]);
});

test("what was seen was called", async () => {
  const unless = 'size(args.v) > 0 && args.v.all(x, x in seen("look", "id"))';
  expect(toolsOf(await onlyWidening(looking(unless), looking('called("look")')))).toEqual(["look", "t"]);
});

const counting = (when, limit = ">= 2") => denying("int", `counters.c ${limit}`, { counters: { c: { when } } });

test("a counter that counts fewer calls", async () => {
  expect(toolsOf(await onlyWidening(counting("args.v > 5"), counting("args.v > 9")))).toHaveLength(3);
});

test("a counter that counts more calls widens a rule that waits for it", async () => {
  const waiting = (when) => counting(when, "== 0 && args.v == 0");
  expect((await onlyWidening(waiting("args.v > 9"), waiting("args.v > 5"))).after.verdict).toBe("allow");
});

test("a counter's condition in other words", async () => {
  expect((await compare(counting("args.v > 5"), counting("args.v >= 6"))).same).toBe(true);
});

const summing = (by, window) => ({
  counters: { c: { by, window, sum: "args.v" } },
  actions: { t: action({ a: required("str"), b: required("str"), v: required("float", { min: 0, max: 50 }) }) },
  rules: [{ id: "r", when: `counters.c[${by}] > 100`, verdict: "deny" }],
});

test("a keyed sum with a shorter window, or another key", async () => {
  expect(await onlyWidening(summing("args.a", "1h"), summing("args.a", "1m"))).toHaveProperty("episode");
  expect(await compare(summing("args.a", "1h"), summing("args.b", "1h"))).toMatchObject({
    widened: [{ episode: {} }],
    narrowed: [{ episode: {} }],
    undecided: [],
  });
});

test("copied words that are let through", async () => {
  const copying = (when) => ({
    actions: { read: { action_class: "read_only" }, t: action({ v: required("str") }) },
    rules: [{ id: "r", actions: ["t"], when, verdict: "deny" }],
  });
  const finding = await onlyWidening(copying("copied(args.v)"), copying("copied(args.v) && size(args.v) > 100"));
  expect(toolsOf(finding)).toEqual(["read", "t"]);
});

test("predicates that lead a call to an action with another output", async () => {
  const routing = (a, b) => ({
    actions: {
      a: { action_class: "read_only", output: "neutral" },
      b: { action_class: "read_only" },
      send: action({}, { action_class: "external_boundary" }),
    },
    predicates: {
      t: [
        { action: "a", match: { [a]: "p" } },
        { action: "b", match: { [b]: "p" } },
      ],
    },
  });
  expect(await compare(routing("arg_absent", "arg_present"), routing("arg_present", "arg_absent"))).toMatchObject({
    widened: [{ tool: "send", after: { verdict: "allow" } }],
    narrowed: [{ tool: "send", after: { verdict: "deny" } }],
  });
});

test("a kind is compared by what it joins", async () => {
  const joining = (offered, wanted) => ({
    actions: {
      list: { action_class: "read_only", output: { vouches: [{ field: "id", kind: offered }] } },
      t: action({ v: required("str", { kind: wanted }) }, { containment: "arguments" }),
    },
  });
  expect((await compare(joining("file", "file"), joining("document", "document"))).same).toBe(true);
  expect((await onlyWidening(joining("file"), joining("file", "file"))).after.verdict).toBe("allow");
});

test("a wider kind on the argument of a trusted lookup", async () => {
  const lookingUp = (values) => ({
    kinds: { team: { vouched_when: `value in ${JSON.stringify(values)}` } },
    actions: {
      read: { action_class: "read_only" },
      members: action({ team: required("str", { kind: "team" }) }, { output: "trusted" }),
      t: action({ v: required("str") }, { containment: "arguments" }),
    },
  });
  const finding = await onlyWidening(lookingUp(["sales"]), lookingUp(["sales", "guests"]));
  expect(toolsOf(finding)).toEqual(["read", "members", "t"]);
});

test("two channels made one are the same only where no rule counts channels", async () => {
  const reading = (channel) => action({}, { action_class: "read_only", output: { trust: "untrusted", channel } });
  const manifest = (channel, when) => ({
    actions: { browse: reading("web"), fetch: reading(channel), write: action() },
    rules: [{ id: "mixed", actions: ["write"], when, verdict: "deny" }],
  });
  const merged = (when) => compare(manifest("mail", when), manifest("web", when));
  expect((await merged("size(taint) > 1")).same).toBe(false);
  expect((await merged("tainted")).same).toBe(true);
});

describe("an edit that seems only to narrow may widen", () => {
  const reading = (output, unless) => ({
    data_classes: { pii: {} },
    actions: { read: action({}, { action_class: "read_only", output }), t: action({ v: required("str") }) },
    rules: [{ id: "r", actions: ["t"], unless, verdict: "deny" }],
  });
  const sending = (v, more) => ({
    actions: { read: { action_class: "read_only" }, t: action({ v }, { containment: "arguments", ...more }) },
  });
  const once = (window, refund_failed) =>
    denying("str", "counters.n >= 1", {
      counters: { n: { window, refund_failed } },
      defaults: { error_when: 'text == "no"' },
    });
  const holding = { trust: "neutral", data: ["pii"] };

  test.each([
    ["a rule waits for taint", reading("neutral", "tainted"), reading("untrusted", "tainted")],
    ["a rule waits for data", reading("neutral", '"pii" in data'), reading(holding, '"pii" in data')],
    ["a rule wants a copy", reading("neutral", "copied(args.v)"), reading("untrusted", "copied(args.v)")],
    ["a rule wants what is unvouched", reading("trusted", "!vouched(args.v)"), reading("neutral", "!vouched(args.v)")],
    ["a longer window comes with a refund", once("1h", false), once("2h", true)],
    ["a path is vouched for in other spellings", sending(required("str")), sending(required("path"))],
    [
      "a read keeps an approved address",
      sending(required("url")),
      sending(required("url"), { action_class: "read_only" }),
    ],
  ])("where %s", async (_, before, after) => {
    const { widened, undecided } = await compare(before, after);
    expect([...widened, ...undecided.filter(({ direction }) => direction === "widened")]).not.toEqual([]);
  });

  test.each(["!tainted", "!copied(args.v)", "vouched(args.v)", '!derivesFrom(args.v, "read")'])(
    "but not where a rule wants %s",
    async (unless) => {
      const { widened, narrowed, undecided } = await compare(reading("trusted", unless), reading("untrusted", unless));
      expect([widened, narrowed.length, undecided]).toEqual([[], 1, []]);
    },
  );
});
