import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { auditLog, createRuntime, loadManifest } from "../../index.js";
import { coverage as measure } from "../../toolchain/coverage/index.js";
import { toEpisode } from "../../toolchain/inputs/index.js";
import { openManifest } from "../../toolchain/manifest.js";
import { ahc, scratchFolder } from "../support/cli.js";

const MANIFEST = `version: "2.0" # <script>
budgets: {custom: [{tool: pay, max_calls: 2}, {tool: idle, max_calls: 1}]}
economic: {budgets: {per_session: 1}}
actions:
  pay: {action_class: reversible_internal, params: {amount: {type: float, required: true}}, cost: 0.1}
  idle: {action_class: read_only}
rules:
  - {id: large, actions: [pay], when: args.amount > 100 && args.amount < 900, verdict: deny}
  - {id: hidden, actions: [pay], when: args.amount > 150, verdict: ask}
  - {id: dead, actions: [pay], when: args.amount < 0, verdict: deny}
`;
const steps = [...[200, 1, 1, 1, "text"].map((amount) => ({ tool: "pay", args: { amount } })), { tool: "<img>" }];
const folder = () => scratchFolder({ "m.yaml": MANIFEST, "e.jsonl": JSON.stringify({ steps }) });
const coverage = (cwd, ...rest) => ahc(["coverage", "m.yaml", ...rest], { cwd });

test("episodes exercise actions, rules, sides and budgets", () => {
  const cwd = folder();
  const { status, stdout } = coverage(cwd, "e.jsonl", "--json", "--html", "c.html", "--min", "70");
  expect(status).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({
    percent: 68.7,
    actions: [{ verdicts: { allow: 2, deny: 3 } }, { calls: 0 }],
    rules: [
      {
        fired: 1,
        decided: 1,
        tests: [
          { true: 1, false: 3 },
          { true: 1, false: 0 },
        ],
      },
      { id: "hidden", fired: 1, decided: 0 },
      { id: "dead", fired: 0, source: { line: 10 } },
    ],
    budgets: [{ limit: 2, peak: 2, exceeded: 1 }, { peak: 0 }, { unit: "dollars", peak: 0.2 }],
    unknownTools: [{ tool: "<img>", calls: 1 }],
  });
  const page = readFileSync(join(cwd, "c.html"), "utf8");
  expect(page).toContain("&#60;script&#62;");
  expect(page).not.toMatch(/<script|<img/);
  expect(["68", "0.8"].map((min) => coverage(cwd, "e.jsonl", "--min", min).status)).toEqual([0, 2]);
});

test("a bad line is named, and the rest is counted", () => {
  const trace = JSON.stringify({ calls: [{ tool: "idle" }] });
  const cwd = scratchFolder({ "m.yaml": MANIFEST, "t.jsonl": `${trace}\n{broken\n${trace}\n` });
  const { status, stdout, stderr } = coverage(cwd, "t.jsonl", "--json");
  expect([status, JSON.parse(stdout).steps, stderr]).toEqual([2, 2, expect.stringContaining("t.jsonl:2:")]);
});

test("an audit log counts for what it holds, and says what it does not", async () => {
  const cwd = folder();
  const audit = auditLog(join(cwd, "audit.jsonl"), { key: Buffer.alloc(32, 1) });
  const session = await createRuntime({ ...(await loadManifest(join(cwd, "m.yaml"))), audit }).open();
  for (const step of steps) await session.check(step);
  expect(JSON.parse(coverage(cwd, "audit.jsonl", "--json").stdout)).toMatchObject({
    summary: { actions: { covered: 1 }, rules: { covered: 1 }, sides: { total: 0 } },
    budgets: [{ peak: 2, exceeded: 1 }, { peak: 0 }, { peak: 0.2 }],
    notes: [expect.stringContaining("cannot tell")],
  });
  const explain = (...flags) => ahc(["explain", "m.yaml", "audit.jsonl", ...flags], { cwd });
  expect(JSON.parse(explain("--json").stdout)).toMatchObject({
    decision: { verdict: "deny", rule: "large" },
    gates: [{ gate: "rules", findings: [{ source: [{ line: 8 }], evidence: [] }] }],
    recordedOnly: true,
  });
  writeFileSync(join(cwd, "m.yaml"), MANIFEST.replace("900", "901"));
  const { status, stderr } = explain("--step", "1");
  expect([status, stderr]).toEqual([2, expect.stringContaining("the log records deny (RULE_MATCHED, large)")]);
});

test("a trace's mark holds for its call alone, and a test of a path has two sides", () => {
  const manifest = `version: "2.0"
actions:
  pay: {action_class: irreversible_internal}
  read: {action_class: read_only}
  write: {action_class: reversible_internal, params: {path: {type: path, required: true}}}
rules: [{id: keys, actions: [write], when: 'args.path.glob("~/.ssh/**")', verdict: deny}]
`;
  const pay = (safe) => ({ tool: "pay", safe });
  const calls = [pay(false), pay(true), { tool: "read", safe: true }, pay(true), { tool: "read" }, pay()];
  const cwd = scratchFolder({ "m.yaml": manifest, "t.json": JSON.stringify({ calls }) });
  const { actions, rules } = JSON.parse(coverage(cwd, "t.json", "--json").stdout);
  expect(actions[0].verdicts).toMatchObject({ allow: 2, deny: 2 });
  expect(rules[0].tests.map(({ condition }) => condition)).toEqual(['args.path.glob("~/.ssh/**")']);
});

test("a rule that lacks a value has not fired, and has reached no side", async () => {
  const rule = "rules: [{id: low, when: 'args.bids[0] < 5', verdict: deny}]";
  const text = `version: "2.0"\nactions: {bid: {action_class: read_only, params: {bids: {type: list, items: int}}}}\n${rule}`;
  const { rules } = await measure(openManifest("m.yaml", text), [toEpisode({ steps: [{ tool: "bid" }] })]);
  expect(rules).toMatchObject([{ fired: 0, tests: [{ true: 0, false: 0 }] }]);
});
