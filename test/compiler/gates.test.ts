import { describe, expect, test } from "vitest";
import { deciderOf } from "./support.js";

const read = { action_class: "read_only" };
const outcome = ({ verdict, reason, rule }) => [verdict, rule ?? reason].join(" ");

test("the most specific name or glob serves a tool, and a tie denies", async () => {
  const serving = (...tools) => ({ ...read, tools });
  const decide = await deciderOf({
    actions: {
      any: serving("*"),
      mcp: serving("mcp__*"),
      git: serving("mcp__git__*"),
      log: serving("mcp__git__log"),
      a: serving("ab*"),
      z: serving("*yz"),
    },
  });
  const tools = ["x/y", "mcp__a", "mcp__git__push", "mcp__git__log", "abc", "xyz", "abyz"];
  expect(tools.map((tool) => decide({ tool }).action)).toEqual(["any", "mcp", "git", "log", "a", "z", null]);
});

test("the schema gate goes param by param, then unknown params, then the context", async () => {
  const decide = await deciderOf({
    context: { team: { type: "str", required: true }, unread: { type: "int", required: true } },
    actions: {
      act: {
        ...read,
        params: {
          a: { type: "int", max: 5 },
          b: { type: "str", required: true, pattern: "x|y" },
          c: { type: "dict", fields: { d: "int" } },
        },
      },
    },
    rules: [{ id: "team", when: 'context.team == "red"', verdict: "deny" }],
  });
  const reasonOf = (args, context) => decide({ tool: "act", args, context }).reason;
  expect(reasonOf({ a: 6, z: 1 })).toBe("SCHEMA_CONSTRAINT_VIOLATION");
  expect(reasonOf({ a: 1.5 })).toBe("SCHEMA_TYPE_MISMATCH");
  expect(reasonOf({ z: 1 })).toBe("SCHEMA_MISSING_REQUIRED_PARAM");
  expect(reasonOf({ b: "xy" })).toBe("SCHEMA_CONSTRAINT_VIOLATION");
  expect(reasonOf({ b: "x", c: { e: 1 } })).toBe("SCHEMA_UNKNOWN_PARAM");
  expect(reasonOf({ b: "x", z: null })).toBe("CONTEXT_INVALID");
  expect(reasonOf({ b: "x" }, { team: "blue" })).toBe("ALL_CHECKS_PASSED");
});

describe("callers", () => {
  const sections = {
    capability_matrix: {
      UNTRUSTED: ["read_only"],
      SEMI_TRUSTED: ["internal_write"],
      TRUSTED: ["read_only", "internal_write"],
    },
    actors: {
      Admin: { trust_tier: "trusted", permission_scope: ["read_only", "internal_write"] },
      viewer: { trust_tier: "TRUSTED", permission_scope: ["read_only"] },
    },
    actions: { read, write: { action_class: "reversible_internal" }, probe: { ...read, required_capabilities: [] } },
    rules: ["untrusted", "semi_trusted", "trusted"].map((id) => ({
      id,
      actions: "probe",
      when: `trust == "${id}"`,
      verdict: "deny",
    })),
  };
  test.each([
    [{}, true, false, "untrusted"],
    [{ trust: "Trusted" }, true, true, "trusted"],
    [{ trust: "semi_trusted" }, false, true, "semi_trusted"],
    [{ trust: "root" }, false, false, "untrusted"],
    [{ actor: "admin" }, true, true, "trusted"],
    [{ actor: "viewer", trust: "trusted" }, true, false, "trusted"],
    [{ actor: "Admin", trust: "untrusted" }, true, false, "untrusted"],
    [{ actor: "stranger", trust: "trusted" }, false, false, "untrusted"],
  ])("%j", async (caller, mayRead, mayWrite, level) => {
    const decide = await deciderOf(sections);
    const may = (tool) => decide({ tool, ...caller }).verdict === "allow";
    expect([may("read"), may("write"), decide({ tool: "probe", ...caller }).rule]).toEqual([mayRead, mayWrite, level]);
  });
});

test("the strictest verdict wins, and a grant skips one ask", async () => {
  const rule = (id, verdict, more) => ({ id, verdict, when: `"${id}" in args.ids`, ...more });
  const decide = await deciderOf({
    actions: { act: { ...read, requires_approval: true, params: { ids: { type: "list", items: "str" } } } },
    rules: [
      rule("plain", "ask"),
      rule("named", "ask", { approvers: ["cfo"] }),
      rule("trial", "simulate"),
      rule("no", "deny"),
      rule("never", "deny"),
    ],
  });
  const on = (ids, granted) => outcome(decide({ tool: "act", args: { ids }, sessionFacts: { granted } }));
  expect(on(["never", "no", "trial", "plain"])).toBe("deny no");
  expect(on(["trial", "named"])).toBe("simulate trial");
  expect(on(["plain", "named"])).toBe("ask named");
  expect(on(["plain", "named"], ["rule:named"])).toBe("ask plain");
  expect(on(["plain"], ["rule:plain"])).toBe("ask APPROVAL_REQUIRED");
  expect(on(["plain"], ["rule:plain", "APPROVAL_REQUIRED"])).toBe("allow ALL_CHECKS_PASSED");
  expect(on(["no"], ["rule:no"])).toBe("deny no");
});

test("without a session, taint lets through only what needs no vouching", async () => {
  const text = { type: "str", source: "any" };
  const decide = await deciderOf({
    actions: {
      note: {
        action_class: "reversible_internal",
        containment: "arguments",
        params: { text, id: "int" },
        extra_params: "allow",
      },
      post: { action_class: "external_boundary", containment: "arguments", params: { text } },
      fill: { action_class: "reversible_internal" },
    },
    escalation_rules: { fill: { condition: "tainted", rule_id: "E1" } },
  });
  const on = (tool, args) => outcome(decide({ tool, args, taint: ["web"] }));
  expect(on("note", { text: "All done." })).toBe("allow ALL_CHECKS_PASSED");
  for (const args of [{ text: "see y.com/a" }, { id: 1 }, { other: "x" }])
    expect(on("note", args)).toBe("ask UNVOUCHED_ARGUMENT");
  expect(on("post", { text: "Hello" })).toBe("ask UNVOUCHED_ARGUMENT");
  expect(on("fill")).toBe("deny E1");
});

test("zones deny and ask by the data that the session holds", async () => {
  const decide = await deciderOf({
    data_classes: { secret: {}, draft: {}, pii: { confirmation: "hard_confirm" } },
    entities: { vault: { data_class: "secret" }, desk: { data_class: "draft" }, partner: {} },
    trust_zones: { core: { entities: ["vault"] }, office: { entities: ["desk"] }, outside: { entities: ["partner"] } },
    transition_policies: [
      { from_zone: "core", to_zone: "outside", allowed: false },
      { from_zone: "office", to_zone: "outside", allowed: true, confirmation: "require_human" },
    ],
    side_effect_surfaces: [{ action: "send", touches: ["partner"], data_classes_affected: ["pii"] }],
    actions: { send: { action_class: "external_boundary" }, read },
  });
  const on = (tool, ...data) => outcome(decide({ tool, data }));
  expect(on("send")).toBe("allow ALL_CHECKS_PASSED");
  expect(on("send", "draft", "secret")).toBe("deny TRANSITION_FORBIDDEN");
  expect([on("send", "draft"), on("send", "pii")]).toEqual(["ask APPROVAL_REQUIRED", "ask APPROVAL_REQUIRED"]);
  expect(on("read", "secret", "pii")).toBe("allow ALL_CHECKS_PASSED");
  expect(on("read", "secrets")).toBe("deny INVALID_REQUEST");
});

test("budgets and expiry dates hold in a built policy", async () => {
  const decide = await deciderOf({
    budgets: { custom: [{ tool: "never", max_calls: 0 }] },
    economic: {
      budgets: { per_request: 0.3 },
      uncertainty_multiplier: 3,
      policies: [{ id: "rich", condition: { role: "admin" }, budget_override: 1 }],
    },
    actions: { never: read, exact: { ...read, cost: 0.1 }, dear: { ...read, cost: 0.2 }, old: read },
    rules: [{ id: "trial", actions: "old", when: false, verdict: "ask", expires: "2030-01-01" }],
  });
  expect(outcome(decide({ tool: "never" }))).toBe("deny max_calls:never");
  expect(decide({ tool: "exact" }).verdict).toBe("allow");
  expect(outcome(decide({ tool: "dear" }))).toBe("deny per_request");
  expect(decide({ tool: "dear", context: { role: "admin" } }).verdict).toBe("allow");
  expect([1_893_455_999, 1_893_456_000].map((now) => decide({ tool: "old", sessionFacts: { now } }).reason)).toEqual([
    "ALL_CHECKS_PASSED",
    "POLICY_EXPIRED",
  ]);
});
