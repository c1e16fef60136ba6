import { describe, expect, it } from "vitest";
import { backend } from "../../backends/cedar/index.js";
import { authorize } from "../../backends/cedar/instance.js";
import { and, choose, equals, has, is, isIn, less, literal, literalList, not, or, TRUE } from "../../ir/construct.js";
import {
  ALLOW,
  ARGS,
  arg,
  call,
  encoder,
  expectAgreement,
  guard,
  node,
  policyOf,
  policyWith,
  stockAnswer,
  tool,
} from "./support.js";

const PASSED = "ALL_CHECKS_PASSED";
const text = arg("x", "string");
const isText = (value) => equals(text, literal(value));
const range = (length, make) => Array.from({ length }, (_, index) => make(index));
const nested = (depth) => range(depth, () => 0).reduce((inner) => [inner], "a");
const loadEdited = (policy, edit) => backend.load(policy, { "policy.cedar": edit(backend.emit(policy)) });

describe("errors", () => {
  const policy = policyOf(isText("first"), node("matches", [text], { pattern: "^bad" }));

  it("denies when a forbid errs, which Cedar would skip, unless an earlier one has denied", async () => {
    const engine = await loadEdited(policy, (program) =>
      program.replace('when { context["derived.args_x_matches_bad:bool"] }', "when { context.missing }"),
    );
    expect(engine.decide(call({ x: "fine" })).reason).toBe("ENGINE_ERROR");
    expect(engine.decide(call({ x: "first" })).rule).toBe("r0");
  });

  it("makes stock Cedar deny when any required attribute is left out", async () => {
    const files = await backend.build(policy);
    const encoded = encoder(policy)(call({ x: "fine" }));
    expect(stockAnswer(files, encoded).decision).toBe("allow");
    expect(Object.keys(encoded.context)).toHaveLength(3);
    for (const name of Object.keys(encoded.context)) {
      const context = { ...encoded.context, [name]: undefined };
      expect(stockAnswer(files, { ...encoded, context }, null).decision).toBe("deny");
    }
  });

  it("denies when a fact cannot be computed, with an earlier guard's reason if there is one", async () => {
    const engine = await backend.load(policyOf(has(arg("y")), isIn(literal("b"), node("strings", [ARGS]))));
    const cycle = [];
    cycle.push(cycle);
    expect(engine.decide(call({ x: cycle })).reason).toBe("ENGINE_ERROR");
    expect(engine.decide(call({ x: cycle, y: 1 })).rule).toBe("r0");
  });

  it("gives a mistyped argument the schema's reason", async () => {
    const mistyped = guard(not(is(arg("x"), "number")), null, "deny", "SCHEMA_TYPE_MISMATCH");
    const typed = policyWith([tool("t", [mistyped, guard(less(literal(9), arg("x", "number")), "big"), ALLOW])]);
    const outcomes = await expectAgreement(
      typed,
      ["10", [10], 1e300, Number.NaN].map((x) => call({ x })),
    );
    expect(new Set(outcomes)).toEqual(new Set(["SCHEMA_TYPE_MISMATCH"]));
  });

  it("finds which of many checks of shape failed, and denies when one errs", async () => {
    const checks = range(500, (at) => guard(has(arg(`p${at}`)), `p${at}`, "deny", "SCHEMA_UNKNOWN_PARAM"));
    const shaped = policyWith([tool("t", [guard(isText("a"), "early"), ...checks, ALLOW])]);
    const requests = [{ p499: 1, p321: 1 }, { p0: 1, x: "a" }, {}].map((args) => call(args));
    expect(await expectAgreement(shaped, requests, 0)).toEqual(["p321", "early", PASSED]);
    const engine = await loadEdited(shaped, (program) => program.replace('context has "args.p7:kind"', "context.gone"));
    expect(requests.map((request) => engine.decide(request).reason)).toEqual([
      "ENGINE_ERROR",
      "RULE_MATCHED",
      "ENGINE_ERROR",
    ]);
  });

  it("replaces the instance after a throw, so that every engine goes on working", async () => {
    const engine = await backend.load(policy);
    const policies = ["permit (principal, action, resource);"];
    const broken = { ...encoder(policy)(call({})), context: { x: "\ud800" } };
    engine.decide(call({}));
    for (let round = 0; round < 5; round++) {
      expect(() => authorize(policies, broken)).toThrow();
      // Set ids count up from zero in each instance.
      expect(broken.preparsedPolicySetId).toSatisfy((id) => round === 0 || id === "1");
      expect(engine.decide(call({ x: "bad" })).rule).toBe("r1");
    }
  });

  it("answers a request that throws when read, and the next one", async () => {
    const engine = await backend.load(policy);
    const args = Object.defineProperty({}, "x", { get: () => JSON.parse("{") });
    expect(engine.decide(call(args)).reason).toBe("ENGINE_ERROR");
    expect(engine.decide(call({})).reason).toBe(PASSED);
  });
});

describe("values", () => {
  it("sends only what the tool's policies read", () => {
    const policy = policyWith([tool("t", [guard(has(arg("x")), "r"), ALLOW]), tool("u", [guard(isText("a"), "r")])]);
    const { context, entities } = encoder(policy)(call({ x: "a".repeat(1e6), y: 0.5, z: null }, { meta: "\ud800" }));
    expect([context, entities]).toEqual([{ "derived.well_formed_request:bool": true, "args.x:kind": "string" }, []]);
  });

  it("takes deep data, long strings and bad requests", async () => {
    const policy = policyOf(node("endsWith", [text, literal("z")]), is(arg("x"), "list"));
    const requests = [call({ x: nested(5000) }), call({ x: `${"a".repeat(1e6)}z` }), null, [], { tool: 1 }];
    const outcomes = await expectAgreement(policy, [...requests, { tool: "\ud800" }, call({}, { tainted: true })]);
    expect(outcomes).toEqual(["r1", "r0", ...range(3, () => "INVALID_REQUEST"), "UNKNOWN_TOOL", "INVALID_REQUEST"]);
  });

  it("is not worn out by thousands of lone surrogates", async () => {
    const engine = await backend.load(policyOf(isText("\ufffd")));
    expect(new Set(range(2000, () => engine.decide(call({ x: "\udc00" })).rule))).toEqual(new Set(["r0"]));
  });

  // biome-ignore format: a table
  it.each([
    '"); permit (principal, action, resource); //', "a\nb\r\u2028\0\b\f\u202e", "\\", "\\u{2a}", "*", "😀", "__proto__",
    "__entity", 'context["args.y:string"]', "context[", "a.b:kind", "$&", "derived",
  ])("keeps the manifest's text %j as text", async (name) => {
    const value = arg(name, "string");
    const rule = { ...guard(node("contains", [value, literal(name)]), name), source: { file: name, line: 1 } };
    const closed = guard(not(node("closed", [ARGS], { keys: [name] })), "closed");
    const policy = { ...policyWith([tool(name, [closed, rule, ALLOW])]), name };
    const requests = [{ [name]: `<${name}>` }, { [name]: "x" }, { y: 1 }].map((args) => ({ tool: name, args }));
    expect(await expectAgreement(policy, requests)).toEqual([name, PASSED, "closed"]);
  });
});

describe("order", () => {
  it("takes the first of 1,000 rules that hold, although Cedar reports them in any order", async () => {
    const policy = policyOf(...range(1000, (at) => less(literal(999 - at), arg("x", "number"))));
    const outcomes = await expectAgreement(
      policy,
      [2000, 500, 1, 0].map((x) => call({ x })),
      1,
    );
    expect(outcomes).toEqual(["r0", "r500", "r999", PASSED]);
  });

  it("lets an earlier allow beat a later denial", async () => {
    const policy = policyWith([tool("t", [{ ...ALLOW, when: isText("a") }, guard(TRUE, "rest", "ask")])]);
    expect(await expectAgreement(policy, [call({ x: "a" }), call({})])).toEqual([PASSED, "rest"]);
  });

  it("keeps a glob apart from a tool of the same name", async () => {
    const policy = policyWith([tool("a*", [ALLOW]), tool("a*", [guard(TRUE, "glob")], true)]);
    expect(await expectAgreement(policy, [{ tool: "a*" }, { tool: "ab" }])).toEqual([PASSED, "glob"]);
  });
});

describe("size", () => {
  const requests = ["v0", "v777", "v999", "none"].map((x) => call({ x }));

  it("balances a chain of 5,000 alternatives", async () => {
    const policy = policyOf(or(...range(5000, (at) => isText(`v${at}`))));
    expect(backend.derivedFacts(policy)).toHaveLength(1);
    expect(await expectAgreement(policy, requests, 1)).toEqual(["r0", "r0", "r0", PASSED]);
  });

  it("balances a chain of 1,000 choices", async () => {
    const rank = range(1000, (at) => at).reduceRight(
      (rest, at) => choose(isText(`v${at}`), literal(at), rest),
      literal(-1),
    );
    const policy = policyOf(equals(rank, literal(777)));
    expect(backend.derivedFacts(policy)).toHaveLength(1);
    expect(await expectAgreement(policy, requests, 0)).toEqual([PASSED, "r0", PASSED, PASSED]);
  });

  it.each([10, 20, 22, 30, 46, 300])("decides logic nested %i deep", async (depth) => {
    const deep = (wrap) => range(depth, (at) => at).reduce(wrap, isText("v777"));
    const alternating = deep((inner, at) => (at % 2 ? and(inner, has(arg("x"))) : or(inner, isText("v0"))));
    const negated = deep((inner) => node("not", [inner]));
    const chosen = deep((inner) => choose(has(arg("x")), inner, isText("v0")));
    for (const condition of [alternating, negated, chosen]) {
      expect(await expectAgreement(policyOf(condition), requests.slice(1), 1)).toEqual(["r0", PASSED, PASSED]);
    }
  });

  it("writes a long list once for all the tools that share it", async () => {
    const value = isIn(text, literalList(range(10_000, (at) => `v${at}`)));
    const listed = guard(node("definition", [], { name: "listed", type: "bool" }), "listed");
    const early = guard(isText("v0"), "early");
    const tools = [tool("t", [listed, early, ALLOW]), tool("u", [early, listed, ALLOW])];
    const policy = policyWith(tools, [{ name: "listed", value }]);
    expect(backend.emit(policy).split('"v9999"')).toHaveLength(2);
    const calls = [call({ x: "v0" }), call({ x: "v0" }, { tool: "u" }), call({ x: "v9999" }, { tool: "u" })];
    expect(await expectAgreement(policy, calls, 1)).toEqual(["listed", "early", "listed"]);
  });
});

describe("loading", () => {
  const policy = policyOf(isText("a"));

  it("runs the text that it is given", async () => {
    const decide = async (edit, args) => (await loadEdited(policy, edit)).decide(call(args));
    expect(await decide((program) => program.replace('] == "a"', '] == "b"'), { x: "b" })).toMatchObject({
      rule: "r0",
    });
    expect(
      await decide((program) => program.replaceAll('@verdict("deny")', '@verdict("ask")'), { x: "a" }),
    ).toMatchObject({
      verdict: "ask",
      approvers: [],
    });
    expect((await decide((program) => program.replaceAll("forbid", "permit"), { x: "a" })).verdict).toBe("allow");
    expect((await decide((program) => program.replace("permit", "forbid"), {})).verdict).toBe("deny");
    expect((await decide(() => "", {})).verdict).toBe("deny");
    const added = 'forbid (principal, action, resource) when { context has "args.y:kind" };';
    expect((await decide((program) => program + added, { y: 1 })).verdict).toBe("deny");
  });

  it("reads bytes with a BOM and CRLF", async () => {
    const engine = await loadEdited(policy, (program) => Buffer.from(`\ufeff${program.replaceAll("\n", "\r\n")}`));
    expect([engine.decide(call({ x: "a" })).rule, engine.decide(call({})).reason]).toEqual(["r0", PASSED]);
  });

  it("refuses text that is not Cedar, naming the line", async () => {
    await expect(loadEdited(policy, () => "\n\nforbid (")).rejects.toThrow(/^policy\.cedar:3: /);
  });

  it("drops old policy sets once it holds too many, and parses them again when needed", async () => {
    const engine = await backend.load(policy);
    const encoded = encoder(policy)(call({}));
    engine.decide(call({}));
    const ids = range(6, () => {
      authorize([`${" ".repeat(5e6)}permit (principal, action, resource);`], encoded);
      return encoded.preparsedPolicySetId;
    });
    expect(ids).toContain("0");
    expect(engine.decide(call({ x: "a" })).rule).toBe("r0");
  });

  it("keeps engines apart", async () => {
    const engines = await Promise.all(range(200, (at) => backend.load(policyOf(isText(`v${at}`)))));
    for (const x of ["v7", "v150"]) {
      expect(`v${engines.findIndex((engine) => engine.decide(call({ x })).rule)}`).toBe(x);
    }
  });
});
