import { describe, expect, test } from "vitest";
import { compile } from "../../compiler/index.js";
import { holds } from "../../ir/evaluate.js";
import { definitionsOf } from "../../ir/policy.js";
import { deciderOf, deciderOfEach, findings, manifestOf } from "./support.js";

const line = { type: "dict", fields: { price: "float!", ok: "bool", tag: "str" } };
const params = {
  key: "str!",
  n: "float!",
  url: "url!",
  numbers: { type: "list", items: "float" },
  words: { type: "list", items: "str" },
  urls: { type: "list", items: "url" },
  lines: { type: "list", items: line },
  stock: { type: "map!", values: "int" },
  patch: "map",
  cards: { type: "map!", values: { type: "dict", fields: { active: "bool!", site: "url", memo: "str" } } },
};
const usual = {
  key: "b",
  n: 1,
  url: "https://bad.test/",
  numbers: [0.1, 0.2],
  words: ["a", "b"],
  urls: ["https://A.test/x"],
  lines: [
    { price: 2.2, ok: true },
    { price: 5, ok: false, tag: "t" },
    { price: 1.1, ok: true },
  ],
  stock: { b: 2, a: 0 },
  cards: { b: { active: true, site: "https://Bank.test" } },
};
const lets = {
  days: { a: 14, b: 30 },
  bags: { a: { economy: 1, business: 2 }, b: { economy: 3 } },
  plans: { a: { seats: 1, hosts: [] }, b: { seats: 5, hosts: ["Bad.test"], zone: "Asia/Tokyo" } },
  byNumber: { 1: "one", 2: "two" },
  byHost: { "BAD.test": true },
  large: Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`k${index}`, index])),
  dearest: "args.lines.filter(l, l.price > 3)[0]",
  card: "args.cards[args.key]",
  "either(c, x)": "c || x",
};
const actions = { t: { action_class: "read_only", params } };
const sections = (rule) => ({ let: lets, actions, rules: [{ id: "r", verdict: "ask", ...rule }] });
const OUTCOMES = { RULE_MATCHED: true, ALL_CHECKS_PASSED: false, VALUE_MISSING: "missing" };

const HOLDING = [
  ["(args.n > 0 ? 'x' : 'y') == 'x' && (args.n > 5 ? 1 : args.n > 0 ? 2 : 3) == 2"],
  ["args.url.host == (args.n > 0 ? 'Bad.TEST' : 'good.test')"],
  ["(args.n > 0 ? args.url.host : '?') == 'BAD.test'"],
  ["(args.n > 5 ? [] : args.urls).exists(u, u.host == 'a.test')"],
  ["(args.n > 0 ? args.urls : args.words)[0] == 'https://a.test/x'"],
  ["args.numbers.sum() == 0.3 && args.numbers[0] + args.numbers[1] != 0.3"],
  ["args.lines.filter(l, has(l.ok) && l.ok).map(l, l.price).sum() == 3.3"],
  ["args.lines.map(l, has(l.tag), l.tag) == ['t']"],
  ["args.lines.filter(l, l.price > 2)[1].price == 5 && args.words[size(args.words) - 1] == 'b'"],
  ["has(dearest.tag) && args.words.all(w, dearest.tag == 't')"],
  ["args.lines.filter(l, has(l.tag)).all(x, x.tag == 't') && args.lines.filter(l, has(l.tag))[0].tag == 't'"],
  ["args.lines.exists_one(l, l.price > 3) && !args.lines.exists_one(l, l.price > 2)"],
  ["args.words.all(i, w, args.words.all(j, v, i >= j || w != v))"],
  ["args.lines.exists(i, l, i > 0 && args.lines[i - 1].price > l.price)"],
  ["args.numbers.map(x, x * 9e15 * 100).all(y, y > 9e15) && args.numbers.map(x, x * 9e15 * 100)[0] > 9e15"],
  ["args.url.host in ['Bad.test', 'x'].filter(h, h != args.key)"],
  ["['a', 'b'].map(k, args.stock[k]) == [0, 2] && [args.n, 2].map(x, x * 2).sum() == 6"],
  ["(args.urls + args.words)[2] == 'b' && size((args.urls + args.words).filter(x, x.contains('a'))) == 2"],
  ["args.urls.map(u, u.host).exists(h, h == 'A.TEST')"],
  ["args.stock[args.key] == 2 && args.stock.a == 0 && size(args.stock) == 2 && !('gone' in args.stock)"],
  ["args.stock.map(k, k) == ['a', 'b'] && args.stock.exists(k, v, k == 'b' && v == 2)"],
  ["args.stock.map(k, k) == ['z', 'é', '\\uffff', '😀']", { stock: { "😀": 1, "\uffff": 1, é: 1, z: 1 } }],
  [
    "has(args.patch) && 'role' in args.patch && has(args.patch.role) && size(args.patch) == 1",
    { patch: { role: null } },
  ],
  ["has(args.patch) && !args.patch.all(k, k == 'name') && args.key in args.patch", { patch: { name: "a", b: null } }],
  ["args.stock.all(k, args.stock[k] >= 0) && !('constructor' in args.stock)"],
  ["args.stock[args.key] == 7", { key: "__proto__", stock: JSON.parse('{"__proto__": 7}') }],
  ["card.active && has(card.site) && card.site.host == 'bank.test' && !has(card.memo)"],
  ["days[args.key] == 30 && days.a == 14 && bags[args.key]['economy'] == 3 && size(bags[args.key]) == 1"],
  ["plans[args.key].seats == 5 && args.url.host in plans[args.key].hosts"],
  ["byNumber[args.n] == 'one' && byHost[args.url.host] && days.all(k, days[k] > 10)"],
  ["large[args.key] == 217 && large.exists(k, k == args.key)", { key: "k217" }],
  ["timestamp('2027-01-01T20:00:00Z').getHours(plans[args.key].zone) == 5"],
];

const MISSING = [
  ["card.active", "missing"],
  ["!card.active", "missing"],
  ["args.words[2] == ''", "missing"],
  ["args.words[args.n - 2] == ''", "missing"],
  ["args.words[args.n * 0.5] == ''", "missing"],
  ["args.stock.gone == 0", "missing"],
  ["days[args.key] > 0", "missing"],
  ["bags[args.words[1]].business > 0", "missing"],
  ["['z'].all(k, days[k] > 0) || true", "missing"],
  ["card.active && false", "missing"],
  ["args.stock[args.key] in []", "missing"],
  ["args.n in [1, args.stock[args.key]]", "missing"],
  ["args.n > 5 && card.active", false],
  ["args.n > 0 || card.active", true],
  ["args.n > 0 ? true : card.active", true],
  ["args.n > 5 ? true : card.active", "missing"],
  ["either(args.n > 0, card.active)", true],
  ["either(args.n > 5, card.active)", "missing"],
  ["args.key in args.cards && card.active", false],
  ["!(args.key in days) || days[args.key] > 0", true],
  ["has(card) || has(card.memo) || has(args.cards[args.key].site.host) || has(args.lines[7].tag)", false],
  ["has(args.words[0])", false, null],
  ["has(bags[args.key].economy) || has(days.nothing)", false],
  ["has(args.stock[args.words[5]])", "missing"],
  ["['b', 'z'].exists(k, args.stock[k] > 0)", true],
  ["['z', 'b'].exists(k, args.stock[k] > 0)", "missing"],
  ["args.words.exists(k, args.stock[k] > 0)", true, ["a", "b", "z"]],
  ["args.words.exists(k, args.stock[k] > 0)", "missing", ["a", "z", "b"]],
  ["args.words.all(k, args.stock[k] > 0)", false, ["b", "a", "z"]],
  ["args.words.all(k, args.stock[k] > 0)", "missing", ["b", "z", "a"]],
  ["args.words.all(k, card.active)", true, []],
  ["args.words.exists(k, args.stock[k] > 5 || args.cards[k].active)", "missing", ["a", "z"]],
  ["args.words.exists(k, args.words.all(j, args.stock[j] < args.stock[k]))", "missing", ["a", "z"]],
  ["args.words.exists_one(k, args.stock[k] > 0)", "missing", ["b", "b", "z"]],
  ["args.words.map(k, args.stock[k]).sum() > 0", "missing", ["b", "z"]],
  ["args.words.filter(k, k in args.stock).map(k, args.stock[k]).sum() == 2", true, ["b", "z"]],
];

const EXCEPTIONS = [
  [{ when: "args.n > 5", unless: "card.active" }, false],
  [{ when: "args.n > 0", unless: "card.active" }, "missing"],
  [{ when: "card.active", unless: "true" }, "missing"],
];

const rules = [...[...HOLDING, ...MISSING, ["false"]].map(([when]) => ({ when })), ...EXCEPTIONS.map(([rule]) => rule)];
const decideBy = deciderOfEach(actions.t, rules, { let: lets });

async function outcomeOf(rule, args = {}) {
  const { reason } = await decideBy(rule, { args: { ...usual, ...args } });
  return OUTCOMES[reason] ?? reason;
}

test.each(HOLDING)("%s", async (when, args) => {
  expect(await outcomeOf({ when }, args)).toBe(true);
});

describe("what is not there", () => {
  test.each(MISSING)("%s is %s", async (when, outcome, words = usual.words) => {
    expect(await outcomeOf({ when }, { key: "z", words })).toBe(outcome);
  });

  test.each(EXCEPTIONS)("`when` comes before `unless` in %j", async (rule, outcome) => {
    expect(await outcomeOf(rule, { key: "z" })).toBe(outcome);
  });

  test("denies in the rule's name, even once its ask is granted", async () => {
    const decide = await deciderOf(sections({ when: "card.active" }));
    expect(decide({ tool: "t", args: { ...usual, key: "z" }, sessionFacts: { granted: ["rule:r"] } })).toEqual({
      verdict: "deny",
      reason: "VALUE_MISSING",
      action: "t",
      rule: "r",
      message: 'The rule "r" needs args.cards[args.key], which is not there.',
    });
  });

  test("a call that a counter cannot count is denied", async () => {
    const counters = { days: { when: "args.n > 0", sum: "days[args.key]" } };
    const decide = await deciderOf({ ...sections({ when: "counters.days > 100" }), counters });
    const reasons = [{ key: "z" }, { key: "z", n: 0 }, {}].map(
      (args) => decide({ tool: "t", args: { ...usual, ...args } }).reason,
    );
    expect(reasons).toEqual(["VALUE_MISSING", "ALL_CHECKS_PASSED", "ALL_CHECKS_PASSED"]);
  });

  test("it breaks an invariant, and vouches for nothing", () => {
    const output = { fields: { id: "str!" }, vouches: [{ field: "id", when: "!(days[item.id] > 20)" }] };
    const invariants = [{ id: "i", never: "days[args.key] > 100" }];
    const policy = compile(manifestOf({ let: lets, actions: { t: { ...actions.t, output } }, invariants }));
    const definitions = definitionsOf(policy);
    const breaks = (key) => holds(policy.invariants[0].cases[0].when, { definitions, request: { args: { key } } });
    const vouches = (id) =>
      holds(policy.actions[0].output.vouches[0].when, { definitions, request: {}, variables: { item: { id } } });
    expect(["a", "z"].map(breaks)).toEqual([false, true]);
    expect(["a", "b", "z"].map(vouches)).toEqual([true, false, false]);
  });
});

test.each([
  [{ stock: [1] }, "SCHEMA_TYPE_MISMATCH"],
  [{ stock: { a: "1" } }, "SCHEMA_TYPE_MISMATCH"],
  [{ stock: { a: null } }, "SCHEMA_TYPE_MISMATCH"],
  [{ cards: { a: null } }, "SCHEMA_TYPE_MISMATCH"],
  [{ stock: { "\ud800": 1 } }, "SCHEMA_TYPE_MISMATCH"],
  [{ stock: null }, "SCHEMA_MISSING_REQUIRED_PARAM"],
  [{ cards: { a: {} } }, "SCHEMA_MISSING_REQUIRED_PARAM"],
  [{ cards: { a: { active: true, site: "https://u@a.test" } } }, "SCHEMA_TYPE_MISMATCH"],
  [{ cards: { a: { active: true, other: 1 } } }, "SCHEMA_UNKNOWN_PARAM"],
])("the schema refuses the map in %j", async (args, reason) => {
  expect(await outcomeOf({ when: "false" }, args)).toBe(reason);
});

test("CONTEXT_INVALID names the field", async () => {
  const context = { user: { type: "dict!", fields: { name: "str!", email: "email" } } };
  const decide = await deciderOf({ ...sections({ when: "context.user.name == ''" }), context });
  const messages = [undefined, {}, { name: "a", email: "a" }].map(
    (user) => decide({ tool: "t", args: usual, context: { user } }).message,
  );
  expect(messages).toEqual(
    ["user", "user.name", "user.email"].map((name) => `The host must supply a valid "${name}" in the context.`),
  );
});

test.each([
  ["days.c > 0", "days.c is never there"],
  ["args.words[-1] == ''", "args.words[-1] is never there"],
  ["args.words['a'] == ''", "expected a number as the key, found a string"],
  ["args.stock[1] > 0", "expected a string as the key, found a number"],
  ["days[args.n] > 0", 'the table has the key "a", which is not a number'],
  ["plans.b[args.key] > 0", "the rows that plans.b[args.key] may give are not of one type"],
  ["args.lines.filter(l, has(l.ok)).all(x, x.tag == '')", "x.tag may be absent"],
  ["args.lines[0].tag == ''", "args.lines[0].tag may be absent"],
  ["(args.n > 0 ? 1 : 'a') == 1", 'both sides of ":" must be of one declared type, but they are a number and a string'],
  ["args.words.sum() > 0", "expected a list of numbers, found a list of strings"],
  [
    "args.words.filter(w, count('t') > 1).all(w, vouched(w))",
    "what the session is asked about cannot itself come from the session",
  ],
])("%s is refused", (when, message) => {
  const errors = findings(manifestOf(sections({ when }))).filter(({ severity }) => severity === "error");
  expect(errors[0]).toMatchObject({ message });
});

test.each([
  ["args.key.upperAscii() == 'A'", 'x.lowerAscii() == "abc", not "ABC"'],
  ["args.n / 2 > 1", "a > c * b"],
  ["args.key + 'a' == 'ba'", "x.startsWith(a) && x.endsWith(b)"],
  ["math.abs(args.n) > 1", "max(x, -x)"],
  ["sets.contains(args.words, ['a'])", "b.all(x, x in a)"],
  ["args.words.length > 1", "size(list)"],
  ["args.numbers.max() > 1", "list.all(x, x <= n)"],
  ["{'a': 1}[args.key] > 0", "under `let`"],
])("%s gets a hint that keeps its meaning", (when, hint) => {
  const errors = findings(manifestOf(sections({ when }))).filter(({ severity }) => severity === "error");
  expect(errors).toMatchObject([{ hint: expect.stringContaining(hint) }]);
});
