import { describe, expect, test } from "vitest";
import { action, compare, denying, onlyWidening, required } from "./support.js";

const addresses = required("list", { items: "email" });
const domains = Array.from({ length: 10_000 }, (_, index) => `d${index}.test`);
const outside = (list) => `!(args.v.domain in ${JSON.stringify(list)})`;

describe("a loosened condition gives a request", () => {
  test.each([
    ["a limit", "float", "args.v > 100", "args.v > 100.01", (v) => v > 100 && v <= 100.01],
    ["a limit by one double", "float", "args.v > 100", "args.v > 100.00000000000001", (v) => v === 100.00000000000001],
    ["a product", "int", "args.v * args.v > 100", "args.v * args.v > 130", (v) => Math.abs(v) === 11],
    ["one more domain", "email", outside(["a.test"]), outside(["a.test", "b.test"]), (v) => v.endsWith("@b.test")],
    ["a long list", "email", outside(domains), outside([...domains, "new.test"]), (v) => v.endsWith("@new.test")],
    ["a glob", "path", '!args.v.glob("/w/*.txt")', '!args.v.glob("/w/**/*.txt")', (v) => v.split("/").length > 3],
    ["a folder", "path", '!args.v.within("src/lib")', '!args.v.within("src")', (v) => v.includes("/src")],
    [
      "a relative path",
      "path",
      'args.v.relative.glob("a/**")',
      'args.v.relative.glob("a/b/**")',
      (v) => v.endsWith("/a"),
    ],
    [
      "a host",
      "url",
      'args.v.host.endsWith("bad.test")',
      'args.v.host.endsWith(".bad.test")',
      (v) => /bad\.test/.test(v),
    ],
    [
      "a port",
      "url",
      'args.v.host == "a.test"',
      'args.v.host == "a.test" && !args.v.contains(":8080")',
      (v) => /8080/.test(v),
    ],
    [
      "a regex",
      "str",
      String.raw`args.v.matches("\\bk\\d{4}")`,
      String.raw`args.v.matches("\\bk\\d{6}")`,
      (v) => /k\d{4}/.test(v),
    ],
    ["letter case", "str", 'args.v.lowerAscii() == "root"', 'args.v == "root"', (v) => v !== "root"],
    ["case folding", "str", 'args.v.matches("(?i)^k$")', 'args.v.lowerAscii() == "k"', (v) => v === "\u212a"],
    ["a length", "str", "size(args.v) > 100000", "size(args.v) > 100001", (v) => v.length === 100_001],
    ["a size", addresses, "size(args.v) > 20", "size(args.v) > 21", (v) => v.length === 21],
    [
      "a quantifier",
      addresses,
      'args.v.exists(a, a.domain != "a.test")',
      'size(args.v) > 0 && args.v.all(a, a.domain != "a.test")',
      (v) => v.length === 2,
    ],
    [
      "a program",
      "shell",
      'args.v.commands.exists(c, c.name in ["rm", "mv"] && "-f" in c.args)',
      'args.v.commands.exists(c, c.name == "rm" && "-f" in c.args)',
      (v) => v === "mv -f",
    ],
    [
      "a pipeline",
      "shell",
      'size(args.v.commands) == 2 && args.v.commands.exists(c, c.name == "sh" && c.fedBy.exists(f, args.v.commands.exists(o, o.name == "cat" && o.text == f.text)))',
      "args.v.opaque && !args.v.opaque",
      (v) => /^cat.* \| sh/.test(v),
    ],
    ...["scripts", "downloads"].map((list) => [
      `a line's ${list}`,
      "shell",
      `args.v.${list}.exists(p, p.matches("^/w/[ab]$"))`,
      `args.v.${list}.exists(p, p.matches("^/w/a$"))`,
      (v) => v.includes(" /w/b"),
    ]),
    [
      "any string",
      "any",
      'strings(args).exists(s, s.contains("key"))',
      'strings(args).exists(s, s == "key")',
      (v) => /key/.test(JSON.stringify(v)),
    ],
  ])("%s", async (_, param, before, after, isExpected) => {
    const { request } = await onlyWidening(denying(param, before), denying(param, after));
    expect(request.args.v).toSatisfy(isExpected);
    expect(request.sessionFacts).toBeUndefined();
  });

  test("where reals and doubles part, nothing is called the same", async () => {
    const result = await compare(denying("float", "args.v + 1 - 1 > 0"), denying("float", "args.v > 0"), {
      seconds: 6,
    });
    expect(result.same).toBe(false);
    expect(result.widened).toEqual([]);
  });
});

describe("a refactoring decides the same", () => {
  test.each([
    ["De Morgan", "float", "!(args.v > 1 && args.v < 9)", "args.v <= 1 || args.v >= 9"],
    ["whole numbers", "int", "args.v > 2", "args.v >= 3"],
    ["a whole sum", "int", "args.v + args.v * 3 > 100", "args.v + args.v * 3 >= 101"],
    ["no line break in a path", "path", 'args.v.endsWith(".md")', 'args.v.matches("^.*[.]md$")'],
    ["no double between", "float", "args.v > 100", "args.v >= 100.00000000000001"],
    ["doubling", "float", "args.v * 2 > 100", "args.v > 50"],
    ["a glob and a folder", "path", 'args.v.glob("/w/**")', 'args.v.within("/w")'],
    ["a domain and a suffix", "email", 'args.v.domain == "a.test"', 'args.v.endsWith("@a.test")'],
    ["a regex and a list", "str", 'args.v.matches("^(ab|cd)$")', 'args.v in ["cd", "ab"]'],
    [
      "quantifiers",
      addresses,
      '!args.v.all(a, a.domain == "a.test" && a != "b@a.test")',
      'args.v.exists(x, x.domain != "a.test") || "b@a.test" in args.v',
    ],
  ])("%s", async (_, param, before, after) => {
    expect(await compare(denying(param, before), denying(param, after))).toMatchObject({ same: true, undecided: [] });
  });

  test("rules that are reordered, renamed and split", async () => {
    const actions = { t: action({ v: required("float") }) };
    const rule = (id, when, verdict) => ({ id, when, verdict });
    const before = [rule("odd", "args.v > 100 || args.v < 0", "ask"), rule("huge", "args.v > 900", "deny")];
    const after = [
      rule("vast", "args.v > most", "deny"),
      rule("low", "args.v < 0", "ask"),
      rule("odd", "args.v > 100", "ask"),
    ];
    const result = await compare({ actions, rules: before }, { actions, rules: after, let: { most: 900 } });
    expect(result.same).toBe(true);
  });
});

describe("other edits", () => {
  const base = denying("float", "args.v > 100");
  const withRules = (...rules) => ({ ...base, rules: rules.map((rule, index) => ({ id: `r${index}`, ...rule })) });
  const ask = (...approvers) => ({ when: "args.v > 100", verdict: "ask", approvers });
  const verdicts = ({ before, after }) => [before.verdict, after.verdict];

  test("a deleted rule, and a deny turned into an ask", async () => {
    expect(verdicts(await onlyWidening(base, withRules()))).toEqual(["deny", "allow"]);
    expect(verdicts(await onlyWidening(base, withRules(ask())))).toEqual(["deny", "ask"]);
  });

  test("the reverse of a widening is a narrowing", async () => {
    expect(await compare(withRules(), base)).toMatchObject({ widened: [], narrowed: [{ after: { rule: "r" } }] });
  });

  test("a param made optional", async () => {
    const { request } = await onlyWidening(withRules(), { actions: { t: action({ v: "float" }) } });
    expect(request).toEqual({ tool: "t" });
  });

  test("fewer approvers, also behind another ask", async () => {
    expect((await onlyWidening(withRules(ask("a", "b")), withRules(ask("a")))).after.approvers).toEqual(["a"]);
    const hidden = await onlyWidening(withRules(ask("a"), ask("b")), withRules(ask("a")));
    expect(hidden.request.sessionFacts.granted).toEqual(["rule:r0"]);
    expect(verdicts(hidden)).toEqual(["ask", "allow"]);
  });

  test("an ask that another rule always makes is no loss, but a hidden containment is", async () => {
    expect((await compare(withRules(ask(), { ...ask(), when: "args.v > 200" }), withRules(ask()))).same).toBe(true);
    const asking = (containment) => ({
      actions: { t: action({ v: required("str") }, { containment }) },
      rules: [{ id: "r", verdict: "ask", approvers: ["a"] }],
    });
    expect(verdicts(await onlyWidening(asking("arguments"), asking("none")))).toEqual(["ask", "allow"]);
  });

  test("a new tool, and a wider glob of tools", async () => {
    const serving = (...tools) => ({ actions: { t: action({}, { tools }) } });
    expect((await onlyWidening(serving("a"), serving("a", "b"))).tool).toBe("b");
    expect((await onlyWidening(serving("mcp__a__*"), serving("mcp__*"))).tool).toBe("mcp__x");
  });

  test("a capability for another level", async () => {
    const matrix = (low) => ({ ...withRules(), capability_matrix: { untrusted: low, trusted: ["internal_write"] } });
    expect((await onlyWidening(matrix([]), matrix(["internal_write"]))).before.reason).toBe("CAPABILITY_MISSING");
  });

  test("a value of the context", async () => {
    const context = { me: required("email") };
    const rule = (when) => denying("email", when, { context });
    const { request } = await onlyWidening(rule("args.v != context.me"), rule("args.v.domain != context.me.domain"));
    expect(request.args.v).not.toBe(request.context.me);
  });

  test("what there is no time for is undecided", async () => {
    const result = await compare(base, denying("float", "args.v > 101"), { seconds: 1e-6 });
    expect(result).toMatchObject({
      same: false,
      widened: [],
      undecided: [{ direction: "widened" }, { direction: "narrowed" }],
    });
  });
});
