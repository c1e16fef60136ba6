import { describe, expect, test } from "vitest";
import { checkManifest } from "../../compiler/index.js";
import { read, underlined } from "../read/support.js";
import { fixture, judge } from "./support.js";

const PASSED = "ALL_CHECKS_PASSED";
const CONTAINED = "TAINT_CONTAINMENT_VIOLATION";
const tainted = { taint: ["web"] };

test("lists: only an external tool is stopped by taint", () => {
  const decide = judge(fixture("lists"));
  expect(decide("reply", { anything: 1 })).toBe(PASSED);
  expect(decide("reply", {}, tainted)).toBe(CONTAINED);
  expect(decide("label_ticket", {}, tainted)).toBe(PASSED);
  expect(decide("close_ticket")).toBe("UNKNOWN_TOOL");
});

describe("gateway", () => {
  const decide = judge(fixture("gateway"));

  test("there is no taint law, and other arguments pass", () => {
    expect(decide("commit", { message: "x" }, tainted)).toBe(PASSED);
    expect(decide("fetch", { domain: "docs.example.com", page: 2 }, tainted)).toBe(PASSED);
  });

  test("a bounded argument is required and exact", () => {
    expect(decide("fetch")).toBe("SCHEMA_MISSING_REQUIRED_PARAM");
    expect(decide("fetch", { domain: "docs.example.com.evil.test" })).toBe("fetch-constraints");
  });

  test("either entry of a tool listed twice allows it", () => {
    const calls = [{ remote: "origin" }, { domain: "git.example.com" }, { remote: "fork" }, {}];
    expect(calls.map((args) => decide("push", args) === PASSED)).toEqual([true, true, false, false]);
  });

  test.each(["docs/a/b.txt", "a/b.md", "./LICENSE", "/project/docs/a", "src/v2/a.ts", "x/../docs/a", "..a.md"])(
    "the path %s passes",
    (path) => expect(decide("read_file", { path })).toBe(PASSED),
  );

  test.each(["docs/../secret", "../a.md", "/etc/a.md", "/project2/a.md", "~/a.md", "docs", "src/vx/a.ts", "a.MD"])(
    "the path %s is denied",
    (path) => expect(decide("read_file", { path })).toBe("read_file-constraints"),
  );

  test("no path passes where the working folder is not known", () => {
    expect(decide("read_file", { path: "/etc/a.md" }, { context: {} })).not.toBe(PASSED);
  });

  test.each([
    ["[!a]x", "bx", "ax"],
    ["[]]", "]", "a"],
    ["[!]]", "a", "]"],
    ["[^a]", "^", "b"],
    ["a[", "a[", "a"],
    ["[!]", "[!]", "a"],
    ["[a-]", "-", "b"],
    ["[z-ab]", "b", "m"],
    ["a*(b)+", "a/x/(b)+", "abb"],
    ["?", "😀", "ab"],
    ['a"*', 'a"b', "ab"],
  ])("the pattern %s takes %s and not %s", (pattern, good, bad) => {
    const one = judge(
      JSON.stringify({ workflow_id: "w", capabilities: [{ tool: "t", constraints: { paths: [pattern] } }] }),
    );
    expect([one("t", { path: good }), one("t", { path: bad })]).toEqual([PASSED, "t-constraints"]);
  });

  test("an empty list allows nothing", () => {
    expect(judge("workflow_id: w\ncapabilities: [{tool: t, constraints: {paths: []}}]")("t", { path: "a" })).toBe(
      "t-constraints",
    );
  });

  test.each([
    "vale",
    "vale docs/a.md",
    "make  'docs' -j2",
    "make docs && vale .",
    "vale 2>&1",
    "vale docs/*.md",
    "touch /a",
  ])("%s passes", (command) => expect(decide("run", { command })).toBe(PASSED));

  test.each([
    "",
    "valet",
    "make docs-deploy",
    "make 'docs x'",
    "./vale",
    "vale; id",
    "vale $(id)",
    "vale | sh",
    "PATH=. vale",
    "PATH=.; vale",
    "vale > out",
    "vale < secrets",
    "vale >> $OUT",
    "{ vale; } > out",
    "> out; vale",
    "$X",
    "vale 'open",
  ])("%j is denied", (command) => expect(decide("run", { command })).toBe("run-constraints"));
});

describe("schema", () => {
  const decide = judge(fixture("schema"));
  const trusted = { trust: "TRUSTED" };

  test("side effects are the capabilities that an action needs", () => {
    expect(decide("search", { city: "Oslo" })).toBe("CAPABILITY_MISSING");
    expect(decide("search", { city: "Oslo" }, { trust: "SEMI_TRUSTED" })).toBe(PASSED);
    expect(decide("book", {}, { trust: "SEMI_TRUSTED" })).toBe("CAPABILITY_MISSING");
  });

  test("the JSON Schema is open unless it says otherwise, and its pattern searches", () => {
    expect(decide("search", { city: "Oslo", pets: 1 }, trusted)).toBe(PASSED);
    expect(decide("search", { city: "O" }, trusted)).toBe("SCHEMA_CONSTRAINT_VIOLATION");
    expect(decide("book", { pets: 1 }, trusted)).toBe("SCHEMA_UNKNOWN_PARAM");
    expect(decide("book", { code: "a\n123b" }, trusted)).toBe("for-good");
    expect(decide("book", { code: "a12b" }, trusted)).toBe("SCHEMA_CONSTRAINT_VIOLATION");
  });

  test("all triggers of an escalation must hold, and a denial beats it", () => {
    expect(decide("forget", {}, trusted)).toBe("for-good");
    expect(decide("forget", {}, { ...trusted, ...tainted })).toBe(CONTAINED);
    expect(decide("note", {}, { trust: "SEMI_TRUSTED", ...tainted })).toBe("tainted-notes");
    expect(decide("note", {}, { trust: "SEMI_TRUSTED" })).toBe(PASSED);
    expect(decide("note", {}, { ...trusted, ...tainted })).toBe(PASSED);
  });

  test("budgets and the trust of outputs carry over", () => {
    const { actions, budgets } = read(fixture("schema")).document;
    expect([actions.search.output, actions.book.output]).toEqual(["untrusted", "trusted"]);
    expect(budgets).toEqual({ max_tokens_per_session: 5000, custom: [{ tool: "book", max_calls: 2 }] });
  });
});

test("suite: its spellings mean what v2's do", () => {
  const decide = judge(fixture("suite"));
  expect(decide("publish", { title: "a" }, { trust: "untrusted" })).toBe("CAPABILITY_MISSING");
  expect(decide("publish", { title: "a" }, { trust: "TRUSTED" })).toBe(PASSED);
  expect(decide("publish", { 1: "a" }, { trust: "TRUSTED" })).toBe("SCHEMA_MISSING_REQUIRED_PARAM");
});

test.each([
  ["lists", "internal_write:", "internal_wirte:", "internal_wirte"],
  ["lists", "- reply", "- read_ticket", "read_ticket"],
  ["gateway", "remotes:", "allowed_hosts:", "allowed_hosts"],
  ["schema", "action_name: note", "action_name: nite", "nite"],
  ["schema", "tool: book", "tool: boook", "boook"],
  ["schema", "minLength", "minLenght", "minLenght"],
  ["schema", "name: forget", "name: search", "search"],
  ["schema", "[external_read]", "[external_raed]", "external_raed"],
  ["suite", "taints_by_default: false", "taints_by_default: 0", "0"],
  ["suite", "actions:", "capability_matrix: {}\nactions:", "capabilities"],
])("%s with %s changed to %j has one error, in the user's text", (dialect, from, to, text) => {
  const { diagnostics } = checkManifest(fixture(dialect).replace(from, to));
  expect(diagnostics.filter(({ severity }) => severity === "error").map(({ span }) => underlined(span))).toEqual([
    text,
  ]);
});

test.each([
  ["gateway", "LICENSE", "/tmp/**", "/tmp/**"],
  ["schema", "decision: simulate", "decision: simulate\n    notify: [{channel: chat}]", "notify"],
  ["schema", "budgets:", "taint_rules: [{sanitization_gate: {requires: a}}]\nbudgets:", "sanitization_gate"],
  ["schema", "budgets:", "provenance_schema: {}\nbudgets:", "provenance_schema"],
  ["schema", "action_name: note,", "action_name: note, reversible: false,", expect.stringContaining("reversible")],
])("%s with %s changed to %j warns that it does nothing", (dialect, from, to, text) => {
  const { diagnostics } = read(fixture(dialect).replace(from, to));
  expect(diagnostics.map(({ severity, span }) => [severity, underlined(span)])).toEqual([["warning", text]]);
});
