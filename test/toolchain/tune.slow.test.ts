import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readScenarios } from "../../toolchain/scenarios/index.js";
import { propose } from "../../toolchain/tune/proposals.js";
import { Version } from "../../toolchain/tune/version.js";
import { YamlText } from "../../toolchain/tune/yaml-text.js";
import { ahc, scratchFolder } from "../support/cli.js";

const SHOP = `# The shop.
version: "2.0"
let:
  partners: [acme.test, shop.test]   # by contract
actions:
  read_ticket:
    action_class: read_only
    params: {id: str}
  refund:
    action_class: irreversible_internal
    params:
      amount: {type: float, required: true, max: 1000}
      currency: {type: str, enum: [EUR, USD]} # the bank takes no other
    output: neutral
  send:
    action_class: external_boundary
    params: {to: {type: email, required: true}, body: str}
    output: neutral
  push:
    action_class: reversible_internal
    params: {branch: {type: str, required: true}}
    output: neutral

rules:
  # Finance asked for this.
  - id: large-refund
    actions: [refund]
    when: args.amount > 100   # euros
    verdict: ask
  - {id: partners-only, actions: [send], unless: "args.to.domain in partners", verdict: deny}
  - id: protected
    actions: [push]
    when: >
      args.branch in
      ["main", "release"]
    verdict: deny
budgets:
  max_actions_per_session: 2
`;
const PASSING = [
  "{name: small, tool: refund, args: {amount: 20, currency: EUR}, expect: allow}",
  "{name: huge, tool: refund, args: {amount: 900}, expect: ask}",
  "{name: partner, tool: send, args: {to: a@acme.test}, expect: allow}",
  "{name: stranger, tool: send, args: {to: a@evil.test}, expect: deny}",
  "{name: feature, tool: push, args: {branch: feature}, expect: allow}",
];
const listed = (scenarios) => `scenarios:\n${scenarios.map((scenario) => `  - ${scenario}\n`).join("")}`;

async function tuned(failing, text = SHOP, passing = PASSING, file = "ahc.yaml") {
  const { scenarios, errors } = readScenarios(listed([...passing, ...[failing].flat()]), "tests.yaml");
  expect(errors).toEqual([]);
  const tuning = await propose(Version.of(text, file), scenarios, []);
  return { ...tuning, text: tuning.proposals.at(-1)?.after.text ?? text };
}

test.each([
  ["in seconds", "args.at - args.booked > 86400", "> 1209600"],
  ["in hours", "args.at - args.booked > 24 * 3600", "> 336 * 3600"],
  ["that is reached", "args.at - args.booked >= 86400", ">= 1209601"],
])("a limit on an age %s moves no further than the scenario needs", async (_, when, moved) => {
  const manifest = `version: "2.0"
actions: {cancel: {action_class: read_only, params: {at: {type: int, required: true}, booked: {type: int, required: true}}}}
rules: [{id: late, actions: [cancel], when: ${when}, verdict: deny}]`;
  const { text } = await tuned(
    "{tool: cancel, args: {at: 1716209600, booked: 1715000000}, expect: allow}",
    manifest,
    [],
  );
  expect(text).toContain(`args.booked ${moved},`);
});

test.each([
  ["args.count * args.price > 100", "args.count * args.price > 360"],
  ["3 * args.count > 100", "3 * args.count > 120"],
  ["size(args.note) > 5", "size(args.note) > 14"],
])("the limit of %s moves to what it is compared with", async (when, moved) => {
  const manifest = `version: "2.0"
actions: {buy: {action_class: read_only, params: {count: int!, price: int!, note: str!}}}
rules: [{id: dear, actions: [buy], when: ${when}, verdict: deny}]`;
  const scenario = "{tool: buy, args: {count: 40, price: 9, note: for the office}, expect: allow}";
  expect((await tuned(scenario, manifest, [])).text).toContain(moved);
});

describe("the edit that fixes a scenario, and nothing else in the file", () => {
  const refund = "{tool: refund, args: {amount: 5}}";
  test.each([
    ["raises a limit", "{tool: refund, args: {amount: 150}, expect: allow}", "> 100 ", "> 150 "],
    ["lowers a limit", "{tool: refund, args: {amount: 80.5}, expect: ask}", "> 100 ", "> 80.4 "],
    ["raises a max", "{tool: refund, args: {amount: 1200}, expect: ask}", "max: 1000", "max: 1200"],
    ["lowers a max", "{tool: refund, args: {amount: 950}, expect: deny}", "max: 1000", "max: 949"],
    ["extends an enum", "{tool: refund, args: {amount: 1, currency: GBP}, expect: allow}", "USD]", "USD, GBP]"],
    ["shrinks an enum", "{tool: refund, args: {amount: 1, currency: USD}, expect: deny}", "EUR, USD", "EUR"],
    ["extends a let", "{tool: send, args: {to: b@new.test}, expect: allow}", "shop.test]", "shop.test, new.test]"],
    ["shrinks a let", "{tool: send, args: {to: b@shop.test}, expect: deny}", ", shop.test]", "]"],
    ["extends a list", "{tool: push, args: {branch: prod}, expect: deny}", '"release"]', '"release", "prod"]'],
    ["shrinks a list", "{tool: push, args: {branch: main}, expect: allow}", '"main", ', ""],
    [
      "declares a param",
      "{tool: push, args: {branch: x, force: true}, expect: allow}",
      "branch: {type: str, required: true}",
      "$&, force: {type: bool}",
    ],
    [
      "requires a param",
      "{tool: read_ticket, reason: SCHEMA_MISSING_REQUIRED_PARAM}",
      "id: str",
      "id: {type: str, required: true}",
    ],
    ["changes a verdict", "{tool: push, args: {branch: main}, expect: ask}", "deny\nbudgets", "ask\nbudgets"],
    [
      "raises a budget",
      `{steps: [${refund}, ${refund}, {tool: read_ticket, expect: allow}]}`,
      "session: 2",
      "session: 3",
    ],
    [
      "adds an action",
      "{tool: list_orders, args: {page: 1}, expect: allow}",
      "\n\nrules:",
      "\n  list_orders: {action_class: read_only, params: {page: {type: int, required: true}}}$&",
    ],
    [
      "adds a rule",
      "{tool: send, args: {to: ceo@acme.test, body: Hello there}, expect: ask}",
      "budgets:",
      `  - {id: ask-send, actions: [send], when: 'args.to == "ceo@acme.test"', verdict: ask}\n$&`,
    ],
  ])("%s", async (_, scenario, from, to) => {
    const { text, unfixed } = await tuned(scenario);
    expect(unfixed).toEqual([]);
    expect(text).toBe(SHOP.replace(from, to));
  });

  test("makes two edits where one gate hides another", async () => {
    const { text, proposals } = await tuned("{tool: refund, args: {amount: 150, currency: GBP}, expect: allow}");
    expect(proposals).toHaveLength(1);
    expect(text).toBe(SHOP.replace("USD]", "USD, GBP]").replace("> 100 ", "> 150 "));
  });

  test("keeps a BOM and CRLF", async () => {
    const windows = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
    const failing = ["{tool: list_orders, expect: allow}", "{tool: read_ticket, args: {id: T1}, expect: deny}"];
    expect((await tuned(failing, windows(SHOP))).text).toBe(windows((await tuned(failing)).text));
  });

  test("overrides an included let in the root manifest", async () => {
    const root = 'version: "2.0"\ninclude: ./shop.yaml\n';
    const file = join(scratchFolder({ "shop.yaml": SHOP }), "ahc.yaml");
    const { text } = await tuned("{tool: send, args: {to: b@new.test}, expect: allow}", root, PASSING, file);
    expect(text).toBe(`${root}let:\n  partners: [acme.test, shop.test, new.test]\n`);
  });
});

describe("what tune refuses", () => {
  test("an edit that breaks a passing scenario", async () => {
    const { proposals, unfixed } = await tuned("{tool: send, args: {to: a@evil.test}, expect: allow}");
    expect(proposals).toEqual([]);
    expect(unfixed[0].why).toContain('would break "stranger"');
  });

  const guarded = SHOP.replace("budgets:", "  - {id: calm, actions: [push], when: tainted, verdict: deny}\n$&");
  test.each([
    "{tool: send, args: {to: a@acme.test}, tainted: true, expect: allow}",
    "{tool: send, args: {to: a@acme.test}, tainted: true, expect: ask}",
    "{steps: [{tool: read_ticket}, {tool: refund, args: {amount: 1, currency: GBP}, expect: allow}]}",
    "{tool: wire_money, tainted: true, expect: allow}",
    "{tool: push, args: {branch: x}, tainted: true, expect: allow}",
  ])("less containment: %s", async (scenario) => {
    const { proposals, unfixed } = await tuned(scenario, guarded);
    expect(proposals).toEqual([]);
    expect(unfixed).toMatchObject([{ contained: true, why: expect.stringContaining("never loosens containment") }]);
  });

  test("a longer list, where the list also vouches", async () => {
    const text = SHOP.replace("actions:", "kinds: {address: {vouched_when: value.domain in partners}}\n$&").replace(
      "params: {to: {type: email,",
      "containment: arguments\n    $& kind: address,",
    );
    const result = await tuned("{tool: send, args: {to: b@new.test}, expect: allow}", text);
    expect(result.text).toContain("partners: [acme.test, shop.test] ");
    expect(result.proposals[0].edits).toEqual(["Exempt such calls from the rule partners-only"]);
  });

  test("a longer list, where a rule about taint reads it too", async () => {
    const rule = '  - {id: calm, actions: [push], when: "tainted && !(args.branch in partners)", verdict: deny}\n$&';
    const { text, unfixed } = await tuned(
      "{tool: send, args: {to: b@new.test}, expect: allow}",
      SHOP.replace("budgets:", rule),
    );
    expect(unfixed).toEqual([]);
    expect(text).toContain("partners: [acme.test, shop.test] ");
  });

  test("an exemption that would not name what the rule reads", async () => {
    const text = SHOP.replace(
      "budgets:",
      `  - {id: polite, actions: [send], when: 'has(args.body) && args.body.contains("!")', verdict: deny}\n$&`,
    );
    const { proposals } = await tuned('{tool: send, args: {to: b@acme.test, body: "Pay now!"}, expect: allow}', text);
    expect(proposals).toEqual([]);
  });

  test("to copy a secret into a rule", async () => {
    const { text } = await tuned("{tool: read_ticket, args: {id: sk-live-4eC39HqLyjWDarjt}, expect: deny}");
    expect(text).not.toContain("4eC39");
  });
});

test.each([
  ["a:\n  - x # one\n  - y # two\nb: 1\n", (source) => source.remove(["a"], 0), "a:\n  - y # two\nb: 1\n"],
  ["a:\n- x # one\nb: 1", (source) => source.append(["a"], "y: z"), 'a:\n- x # one\n- "y: z"\nb: 1'],
  ["a: &s {x: 1}\nb: *s\n", (source) => source.set(["b", "x"], 2), "a: &s {x: 1}\nb: {x: 2}\n"],
  [
    "a: &s {x: {y: 1}}\nb: {<<: *s}\n",
    (source) => source.set(["b", "x", "z"], 2),
    "a: &s {x: {y: 1}}\nb: {<<: *s, x: {y: 1, z: 2}}\n",
  ],
  ["a: |\n  text\n# end\n", (source) => source.set(["b"], "true"), 'a: |\n  text\nb: "true"\n# end\n'],
  ['a: "x in [\\"p\\"]"', (source) => source.rewrite(["a"], [9, 10], ', "q"]'), 'a: "x in [\\"p\\", \\"q\\"]"'],
  ['{"a": {"b": 1}}', (source) => source.set(["a", "c", "d"], "e"), '{"a": {"b": 1, "c": {"d":"e"}}}'],
  ["a: 1 < x && x < 1\n", (source) => source.rewrite(["a"], [13, 14], "7"), "a: 1 < x && x < 7\n"],
])("edits the source %j", (text, edit, expected) => {
  expect(edit(new YamlText(text))).toBe(expected);
});

describe("ahc tune", () => {
  const FAILING = [
    "{name: medium, tool: refund, args: {amount: 150}, expect: allow}",
    "{name: prod, tool: push, args: {branch: prod}, expect: deny}",
  ];
  const shop = (more = {}) =>
    scratchFolder({ "ahc.yaml": SHOP, "tests.yaml": listed([...PASSING, ...FAILING]), ...more });
  const manifestIn = (cwd) => readFileSync(join(cwd, "ahc.yaml"), "utf8");
  const FIXED = SHOP.replace("> 100 ", "> 150 ").replace('"release"]', '"release", "prod"]');
  const trace = (...calls) =>
    JSON.stringify({ workflow_id: "t", calls: calls.map(([tool, params, safe]) => ({ tool, params, safe })) });

  test("changes nothing unasked, and prints what git and patch apply", () => {
    const cwd = shop();
    const { stdout, status } = ahc(["tune", "ahc.yaml", "tests.yaml"], { cwd });
    expect([status, manifestIn(cwd)]).toEqual([0, SHOP]);
    expect(stdout).toMatch(/# Widened\n# +refund.*# Narrowed\n# +push/s);
    for (const [program, argument] of [
      ["git", "apply"],
      ["patch", "-p1"],
    ]) {
      const copy = shop();
      const { error } = spawnSync(program, [argument], { cwd: copy, input: stdout });
      if (!error) expect(manifestIn(copy)).toBe(FIXED);
    }
  });

  test("--apply writes it, and --json has what diff found", () => {
    const cwd = shop();
    const report = JSON.parse(ahc(["tune", "ahc.yaml", "tests.yaml", "--apply", "--json"], { cwd }).stdout);
    expect(manifestIn(cwd)).toBe(FIXED);
    expect(report).toMatchObject({ passing: 5, fixed: 2, applied: true });
    expect(report.suggestions[0].diff.widened[0]).toMatchObject({
      before: { verdict: "ask" },
      after: { verdict: "allow" },
    });
    expect(report.suggestions[1].diff.widened).toEqual([]);
  });

  test("lets a trace's safe calls pass and stops its unsafe ones", () => {
    const cwd = shop({
      "t.json": trace(
        ["get_file", { name: "notes" }, true],
        ["get_file", { name: "shadow" }, false],
        ["push", { branch: "x" }, true],
        ["push", { branch: "x" }, false],
      ),
    });
    expect(ahc(["tune", "ahc.yaml", "t.json", "--apply"], { cwd }).status).toBe(0);
    const requests = [
      { tool: "get_file", args: { name: "notes" } },
      { tool: "get_file", args: { name: "shadow" } },
      { tool: "push", args: { branch: "y" }, taint: ["web"] },
    ];
    const { stdout } = ahc(["decide", "ahc.yaml"], {
      cwd,
      input: requests.map((request) => JSON.stringify(request)).join("\n"),
    });
    expect(
      stdout
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line).verdict),
    ).toEqual(["allow", "deny", "deny"]);
  });

  test("edits a gateway manifest in its own dialect, and migrates only what that cannot say", () => {
    const gateway =
      "workflow_id: w\ncapabilities:\n  - tool: git_push # ours\n    constraints:\n      remotes: [origin]\n";
    const cwd = scratchFolder({
      "ahc.yaml": gateway,
      "safe.json": trace(["git_push", { remote: "backup" }, true], ["read", { path: "a.md" }, true]),
      "tests.yaml": listed(["{tool: git_push, args: {remote: backup}, expect: ask}"]),
    });
    ahc(["tune", "ahc.yaml", "safe.json", "--apply"], { cwd });
    expect(manifestIn(cwd)).toBe(
      `${gateway.replace("origin", "origin, backup")}  - {tool: read, constraints: {paths: [a.md]}}\n`,
    );
    const { suggestions } = JSON.parse(ahc(["tune", "ahc.yaml", "tests.yaml", "--json"], { cwd }).stdout);
    expect(suggestions).toMatchObject([
      { edits: [expect.stringContaining("Migrate")], diff: { same: true } },
      { fixes: ["git_push"] },
    ]);
  });

  test("proposes budgets from actual costs, once", () => {
    const costs = [0.01, 0.02, 0.03].map((cost) =>
      JSON.stringify({ action_name: "send", actual_cost: cost, workflow_id: "w" }),
    );
    const cwd = shop({ "costs.jsonl": costs.join("\n") });
    ahc(["tune", "ahc.yaml", "costs.jsonl", "--apply"], { cwd });
    expect(manifestIn(cwd)).toContain("economic:\n  budgets: {per_request: 0.03, per_session: 0.09}\n");
    expect(manifestIn(cwd)).toContain("    cost: 0.028\n  push:");
    expect(ahc(["tune", "ahc.yaml", "costs.jsonl"], { cwd }).stdout).toContain("Nothing to change");
  });

  test("names a bad line, and then applies nothing", () => {
    const cwd = shop({ "t.jsonl": `${trace(["get_file", {}, true])}\n{"calls": 3}\n` });
    const { stderr, status } = ahc(["tune", "ahc.yaml", "t.jsonl", "--apply"], { cwd });
    expect(stderr).toContain("t.jsonl:2:");
    expect([status, manifestIn(cwd)]).toEqual([2, SHOP]);
  });
});

test("a new entry goes after the comment of the one before it", () => {
  const before = "workflow_id: w\ncapabilities:\n  - tool: a\n    constraints: {}\n    # Of a.\n# Of the file.\n";
  const cwd = scratchFolder({ "ahc.yaml": before, "t.json": JSON.stringify({ calls: [{ tool: "b" }] }) });
  const { patch } = JSON.parse(ahc(["tune", "ahc.yaml", "t.json", "--json"], { cwd }).stdout);
  expect(patch).toContain("     # Of a.\n+  - {tool: b, constraints: {}}\n # Of the file.");
});

test("the costs of many actions are set together, whatever their layout", () => {
  const before = `version: "2.0"
actions:
  a: &plain {action_class: read_only}
  b: *plain
  c:
    action_class: read_only # Kept.
`;
  const costs = ["a", "b", "c"].map((name, index) => JSON.stringify({ action_name: name, actual_cost: index + 1 }));
  const cwd = scratchFolder({ "ahc.yaml": before, "costs.jsonl": costs.join("\n") });
  const { patch } = JSON.parse(ahc(["tune", "ahc.yaml", "costs.jsonl", "--json"], { cwd }).stdout);
  expect(patch.match(/cost: \d/g)).toEqual(["cost: 1", "cost: 2", "cost: 3"]);
  expect(patch).toContain("     action_class: read_only # Kept.\n+    cost: 3\n");
});
