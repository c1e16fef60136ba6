import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { backend } from "../../backends/datalog/index.js";
import {
  all,
  and,
  equals,
  exists,
  field,
  isIn,
  less,
  literal,
  literalList,
  not,
  or,
  REQUEST,
  variable,
} from "../../ir/construct.js";
import { ENGINE_ERROR } from "../../ir/decision.js";
import { referenceEngine } from "../../ir/reference.js";
import { ARGS, guard, node, policyOf, randomPolicy, requests, tool } from "./random-policy.js";

const POLICIES = Number(process.env.DATALOG_POLICIES ?? 200);
const range = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const amount = field(ARGS, "amount", "number");
const strings = (name) => field(ARGS, name, { list: "string" }, true);
const x = variable("x", "string");
const limited = policyOf([tool("pay", [less(literal(100), amount)])]);

async function ruleFinder(conditions, definitions) {
  const { decide } = await backend.load(policyOf([tool("t", conditions)], definitions));
  return (args) => decide({ tool: "t", args }).rule;
}

test("it agrees with the reference on random expressions of every operator", { timeout: POLICIES * 500 }, async () => {
  for (let seed = 0; seed < POLICIES; seed++) {
    const policy = randomPolicy(seed);
    const sample = fc.sample(requests, { seed, numRuns: 60 });
    const { decide } = await backend.load(policy);
    expect(sample.map(decide), `seed ${seed}`).toEqual(sample.map(referenceEngine(policy).decide));
  }
});

describe("the program text", () => {
  test("is what decides", async () => {
    const built = (await backend.build(limited))["policy.dl"];
    const verdictUnder = async (text) =>
      (await backend.load(limited, { "policy.dl": text })).decide({ tool: "pay", args: { amount: 150 } }).verdict;
    expect(await verdictUnder(built)).toBe("deny");
    expect(await verdictUnder(built.replace("100 <", "200 <"))).toBe("allow");
    expect(await verdictUnder(built.replace('outcome(2, "deny"', 'outcome(2, "replan"'))).toBe("replan");
    expect(await verdictUnder(Buffer.from(`\ufeff${built.replaceAll("\n", "\r\n")}`))).toBe("deny");
  });

  test("denies when it leaves a call undecided", async () => {
    const text = backend.emit(limited).replace('fires("pay", 3).', "");
    const { decide } = await backend.load(limited, { "policy.dl": text.replace(/^decision\(0\).*/m, "") });
    expect(decide({ tool: "pay", args: { amount: 1 } })).toBe(ENGINE_ERROR);
  });

  test("keeps a rule's id and source line", () => {
    const policy = structuredClone(limited);
    policy.tools[0].guards[0].source = { file: "ahc.yaml", line: 12 };
    expect(backend.emit(policy)).toContain(
      '% rule "r0", "ahc.yaml":12\n% when args.amount > 100\nfires("pay", 2) :- arg_as("amount", "number", Amount), 100 < Amount.\n',
    );
  });

  test.each(['"). decision(0). %', "a\ndecision(0).", "\u2028`*/\\", "__proto__", "not", "_"])(
    "keeps %j as text",
    async (text) => {
      const guards = [
        { ...guard(equals(field(ARGS, text, "string"), literal(text)), text), source: { file: text, line: 1 } },
      ];
      const policy = { ...policyOf([{ name: text, glob: false, guards }]), name: text };
      const { decide } = await backend.load(policy);
      expect(decide({ tool: text, args: Object.fromEntries([[text, text]]) })).toEqual(guards[0].decision);
    },
  );
});

test("a request that throws is denied, and the next is decided", async () => {
  const { decide } = await backend.load(limited);
  const args = Object.defineProperty({}, "amount", { enumerable: true, get: () => JSON.parse("{") });
  expect(decide({ tool: "pay", args })).toBe(ENGINE_ERROR);
  expect(decide({ tool: "pay", args: Object.create({ amount: 500 }) }).verdict).toBe("allow");
});

test("a request that was changed in place is decided afresh", async () => {
  const big = node("definition", [], { name: "big", type: "bool" });
  const value = or(less(literal(100), amount), less(amount, literal(0)));
  const { decide } = await backend.load(policyOf([tool("t", [big, not(big)])], [{ name: "big", value }]));
  const request = { tool: "t", args: { amount: 1 } };
  expect(decide(request).rule).toBe("r1");
  request.args.amount = 500;
  expect(decide(request).rule).toBe("r0");
});

test("a decision may be asked for in the middle of another", async () => {
  const { decide } = await backend.load(limited);
  const inner = [];
  const get = () => inner.push(decide({ tool: "pay", args: { amount: 1 } }).verdict) && 500;
  expect(decide({ tool: "pay", args: Object.defineProperty({}, "amount", { get }) }).verdict).toBe("deny");
  expect(inner).toEqual(["allow"]);
});

test("NaN is neither less than a number nor at least it", async () => {
  const huge = range(20, () => amount).reduce((left, right) => node("multiply", [left, right]));
  const ruleOf = await ruleFinder([not(less(node("subtract", [huge, huge]), literal(1)))]);
  expect([ruleOf({ amount: 2 ** 53 }), ruleOf({ amount: 1 })]).toEqual(["r0", "end of t"]);
});

test("only parsed types are derived", () => {
  const parses = node("parses", [field(ARGS, "to")], { shape: { as: "email" } });
  expect(backend.derivedFacts(limited)).toEqual([]);
  expect(backend.derivedFacts(policyOf([tool("t", [parses, not(parses)])]))).toEqual([
    { name: expect.any(String), expression: parses },
  ]);
});

// Anything quadratic in these would run for minutes.
describe("large jobs", { timeout: 60_000 }, () => {
  const names = range(200_000, (index) => `name${index}`);

  test("1,000 rules on a tool, and 5,000 operands in a rule", async () => {
    const each = (count) => range(count, (index) => equals(amount, literal(index)));
    const ruleOf = await ruleFinder([...each(1000), and(...each(5000).map(not)), or(...each(5000))]);
    expect([999, 5000, 4999].map((amount) => ruleOf({ amount }))).toEqual(["r999", "r1000", "r1001"]);
  });

  test("10,000 tools", async () => {
    const tools = range(10_000, (index) => tool(`t${index}`, [less(literal(index), amount)]));
    const { decide } = await backend.load(policyOf(tools));
    const allowed = tools.filter(({ name }) => decide({ tool: name, args: { amount: 9000 } }).verdict === "allow");
    expect(allowed).toHaveLength(1000);
  });

  test.each([
    ["a literal list", literalList(names.slice(0, 10_000)), 10_000],
    ["an argument", strings("known"), names.length],
    [
      "a sum of lists",
      node("concat", [node("definition", [], { name: "some", type: { list: "string" } }), strings("known")]),
      names.length,
    ],
  ])("a long list is looked up in %s", async (_, known, count) => {
    const some = node("if", [less(amount, literal(1)), strings("known"), literalList([])]);
    const ruleOf = await ruleFinder([all(strings("to"), "x", isIn(x, known))], [{ name: "some", value: some }]);
    const to = names.slice(0, count);
    expect([ruleOf({ to, known: names }), ruleOf({ to: [...to, "?"], known: names })]).toEqual(["r0", "end of t"]);
  });

  test("a long list is looked up in a condition that is compared", async () => {
    const ruleOf = await ruleFinder([all(strings("to"), "x", equals(isIn(x, strings("known")), literal(true)))]);
    expect(ruleOf({ to: names, known: names })).toBe("r0");
  });

  test("a list of 10,000 computed items", async () => {
    const items = range(10_000, (index) => node("add", [amount, literal(index)]));
    const ruleOf = await ruleFinder([isIn(literal(10_000), node("list", items, { type: { list: "number" } }))]);
    expect([ruleOf({ amount: 1 }), ruleOf({ amount: 0 })]).toEqual(["r0", "end of t"]);
  });

  test("two searches of long lists", async () => {
    const search = (start) => exists(strings("to"), "x", node("startsWith", [x, literal(start)]));
    expect((await ruleFinder([and(search("name"), search("?"))]))({ to: names })).toBe("end of t");
  });

  test("a long chain of provenance", async () => {
    const reaches = node("reaches", [field(REQUEST, "meta", { list: "data" }), x], { to: names.at(-1) });
    const { decide } = await backend.load(policyOf([tool("t", [all(strings("to"), "x", reaches)])]));
    const meta = names.slice(1).map((to, index) => ({ from: names[index], to }));
    expect(decide({ tool: "t", args: { to: names }, meta }).rule).toBe("r0");
    expect(decide({ tool: "t", args: { to: names }, meta: meta.slice(1) }).rule).toBe("end of t");
  });

  test("definitions that each use the last twice", async () => {
    const use = (index) => node("definition", [], { name: `d${index}`, type: "number" });
    const definitions = range(60, (index) => ({
      name: `d${index}`,
      value: index === 0 ? amount : node("add", [use(index - 1), node("multiply", [use(index - 1), literal(1)])]),
    }));
    expect((await ruleFinder([equals(use(59), literal(2 ** 59))], definitions))({ amount: 1 })).toBe("r0");
  });

  test("conditions compared with each other, 50 deep inside a quantifier", async () => {
    const chain = range(50, (index) => not(equals(x, literal(`q${index}`)))).reduce((left, right) =>
      equals(left, right),
    );
    const ruleOf = await ruleFinder([all(strings("to"), "x", chain)]);
    expect([ruleOf({ to: ["a", "b"] }), ruleOf({ to: ["a", "q7"] })]).toEqual(["r0", "end of t"]);
  });

  test("strings of a megabyte", async () => {
    const text = '"\\'.repeat(2 ** 19);
    const ruleOf = await ruleFinder([equals(field(ARGS, "body", "string"), literal(text))]);
    expect([ruleOf({ body: text }), ruleOf({ body: `${text}.` })]).toEqual(["r0", "end of t"]);
  });
});

test("a program says what each input relation holds", () => {
  const inputs = backend.emit(limited).match(/^.*\n\.input .*/gm);
  expect(inputs).toContain("% A list and each of its items.\n.input item(+, -)");
  expect(inputs.filter((lines) => !/^% \S/.test(lines))).toEqual([]);
});
