import fc from "fast-check";
import { expect, test } from "vitest";
import { checkManifest, compile } from "../../compiler/index.js";
import { findings } from "./support.js";

const BASE = `version: "2.0"
context: {team: str}
actions:
  pay:
    action_class: external_boundary
    params:
      amount: {type: float, required: true}
      memo: str
      to: {type: email, required: true}
      file: {type: path, required: true}
      things: list
  look: {action_class: read_only, params: {}}
`;
const withRule = (when, actions = "[pay]") =>
  `${BASE}rules:\n  - id: r\n    verdict: deny\n    actions: ${actions}\n    when: |-\n      ${when}\n`;

// The condition, the text underlined, and a part of the message or its hint.
test.each([
  ["args.amout > 1", "amout", 'did you mean "amount"'],
  ["has(args.nothing)", "nothing", 'has no param "nothing"'],
  ["amount > 1", "amount", '"args.amount"'],
  ['args.memo == "x"', "args.memo", "has(args.memo)"],
  ['has(args.memo) || args.memo == "x"', "args.memo", "may be absent"],
  ['context.team == "x"', "context.team", "may be absent"],
  ['context.teem == "x"', "teem", 'did you mean "team"'],
  ['args.amount > "100"', 'args.amount > "100"', "a number and a string"],
  ["args.amount + 1", "args.amount + 1", "expected a condition"],
  ['args.to.domian == "x"', "domian", 'did you mean "domain"'],
  ['args.to.startswith("x")', "startswith", 'did you mean "startsWith"'],
  ['args.things.exists(t, t == "x")', 't == "x"', "`items`"],
  ['args.amount in [1, "2"]', '"2"', "like the first item"],
  ['args.to.matches("(?=a)")', '"(?=a)"', "look-around"],
  ["args.to.matches(args.to)", "args.to", "fixed string"],
  ['args.to.matches("\\d")', "\\d", "raw string"],
  ["args.amount = 1", "=", '"=="'],
  ["tainted and true", "and", '"&&"'],
  ["args.amount >", ">", "expected a value"],
  ["args.amount > 1e300", "1e300", "2^53"],
  ['count("pya") > 1', '"pya"', 'did you mean "pay"'],
  ['count("pay", "soon") > 1', '"soon"', "length of time"],
  ['total("pay", "to") > 1', '"to"', "expected a number"],
  ['size(seen("pay", "to")) > 1', 'seen("pay", "to")', '"in"'],
  ['derivesFrom(args.to, "lok")', '"lok"', 'did you mean "look"'],
  ['trust == "trustd"', '"trustd"', 'did you mean "trusted"'],
  ['"pii" in data', '"pii"', "not a data class"],
  ["counters.spent > 1", "spent", "unknown counter"],
  [`${"(".repeat(5000)}true${")".repeat(5000)}`, "(", "nests more than"],
])("%.60s", (when, at, said) => {
  const [finding, ...others] = findings(withRule(when));
  expect(others).toEqual([]);
  expect(finding).toMatchObject({ severity: "error", at });
  expect(`${finding.message} ${finding.hint}`).toContain(said);
});

test("a param needs a guard unless all the actions declare it", () => {
  expect(findings(withRule("args.amount > 1", "[pay, look]"))).toMatchObject([
    { at: "args.amount", message: '"look" has no param "amount"' },
  ]);
  expect(findings(withRule("has(args.amount) && args.amount > 1", "[pay, look]"))).toEqual([]);
});

test.each([
  ['args.file.glob("*.env")', "never matches"],
  ['args.file.glob("/a/*.{js,ts}")', "only * and **"],
  ['args.to == "nobody"', "nothing equals it"],
  ['tool == "pya"', "not a tool"],
  ['args.file.startsWith("src/")', "never starts"],
  ['args.file.lowerAscii().contains("KEY")', "capitals"],
  ['args.to.domain == "*.a.test"', "nothing equals it"],
])("%s draws a warning", (when, said) => {
  expect(findings(withRule(when))).toMatchObject([{ severity: "warning", message: expect.stringContaining(said) }]);
});

test("a slip in the name of a channel draws a warning, and a channel of the host's does not", () => {
  const hints = (when) =>
    findings(withRule(when).replace("params: {}}", "output: {channel: pages}}")).map(({ hint }) => hint);
  expect(hints('"paegs" in taint')).toEqual(['did you mean "pages"?']);
  expect(hints('taint.exists(channel, channel == "look")')).toEqual([`that action's channel is "pages"`]);
  expect(hints('"pages" in taint || "pay" in taint || "attachment" in taint')).toEqual([]);
});

test.each([
  ["rules: [{id: a, verdict: deny, actions: [pya]}]", "pya"],
  ['rules: [{id: a, verdict: deny, actions: ["@money"]}]', '"@money"'],
  ["rules: [{id: a, verdict: deny}, {id: 'a', verdict: ask}]", "'a'"],
  ["rules: [{id: a, verdict: deny, approvers: [cfo]}]", "approvers"],
  ["rules: [{id: a, verdict: deny, expires: 2027-02-30}]", "2027-02-30"],
  ["predicates: {send: [{action: mail}]}", "mail"],
  ["schemas: {pya: {a: str}}", "pya"],
  ["escalation_rules: {pya: {condition: always}}", "pya"],
  ["actors: {bot: {trust_tier: root}}", "root"],
  ["defaults: {trust: root}", "root"],
  ["entities: {inbox: {data_class: pii}}", "pii"],
  ["side_effect_surfaces: [{action: pay, touches: [bank]}]", "bank"],
  ["budgets: {custom: [{tool: pya, max_calls: 1}]}", "pya"],
  ["observability: {per_action: {pay: {redact_fields: [mmo]}}}", "mmo"],
  [
    "economic: {budgets: {per_request: 0.0000001}, model_pricing: {m: {input_per_1k: 1, output_per_1k: 1}}}",
    "0.0000001",
  ],
  ["let: {a: b, b: a}\nrules: [{id: a, verdict: deny, when: a}]", "a"],
  ["counters: {c: {when: 'count(\"pay\") > 1', scope: shared}}", '"pay"'],
])("%s is an error", (section, at) => {
  expect(findings(`${BASE}${section}\n`)).toMatchObject([{ severity: "error", at }]);
});

test.each([
  ["trust_channels: {user: {taint_by_default: true}}", "true"],
  ["capability_matrix: {trusted: [read_only, external_boundary]}\nactors: {bot: {trust_tier: trusted}}", "bot"],
  [`trust_channels: {web: {}}\nrules: [{id: a, verdict: deny, when: 'derivesFrom(tool, "web")'}]`, '"web"'],
])("%s draws a warning", (section, at) => {
  expect(findings(`${BASE}${section}\n`)).toMatchObject([{ severity: "warning", at }]);
});

test("one run finds errors of shape, reference and type together", () => {
  const text = `${withRule("args.amout > 1 && sise(args.to) > 1")}  - {id: s, verdict: deny, actions: [lok], mesage: x}\n`;
  expect(findings(text).map(({ at }) => at)).toEqual(["amout", "sise", "lok", "mesage"]);
});

test.each([
  ["plain", (index) => `v${index}: v${index - 1} && v${index - 1}`, "v0: tainted", "v30"],
  ["with parameters", (index) => `v${index}(x): v${index - 1}(x && x || x)`, "v0(x): x", "v30(tainted)"],
])("`let` values that double at each step are refused, %s", (_, step, first, when) => {
  const lets = [first, ...Array.from({ length: 30 }, (_, index) => step(index + 1))].join("\n  ");
  expect(() => compile(`${withRule(when)}let:\n  ${lets}\n`)).toThrow(/more than \d+ parts/);
});

test("any run of tokens compiles or gets a located message", () => {
  const token = fc.constantFrom(
    ...'args . amount memo to file things context team counters ( ) [ ] , && || ! == < + - * in has size all exists x 1 "a" "pay" \' \\ true seen count total vouched derivesFrom strings within glob domain taint args.to args.things has(args.memo) [] 😀'.split(
      " ",
    ),
  );
  fc.assert(
    fc.property(fc.array(token, { minLength: 1, maxLength: 12 }), (tokens) => {
      const text = withRule(tokens.join(" "));
      const { policy, diagnostics } = checkManifest(text);
      expect(policy !== null || diagnostics.length > 0).toBe(true);
      for (const { span } of diagnostics) expect(span.start).toBeGreaterThanOrEqual(text.indexOf("when:"));
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test("what no action uses is checked too", () => {
  const errors = (text) => findings(text).flatMap(({ severity, at }) => (severity === "error" ? at : []));
  expect(errors(`${BASE}kinds: {id: {vouched_when: value = 1}}`)).toEqual(["="]);
  expect(errors(BASE.replace("things: list", "things: {type: list, items: str, base: /w}"))).toEqual(["base"]);
});

test("an action's name may start with @, unless a tag is written the same", () => {
  expect(findings("read_only: ['@acme/search']")).toEqual([]);
  expect(findings("read_only: ['@read_only']")).toMatchObject([{ severity: "error", at: "'@read_only'" }]);
});

test("a source that nothing enforces draws a warning", () => {
  const text = (containment) =>
    `${BASE}  wipe: {action_class: read_only, containment: ${containment}, params: {id: {type: str, source: user}}}\n`;
  expect(findings(text("none"))).toMatchObject([{ severity: "warning", at: "user" }]);
  expect(findings(text("arguments"))).toEqual([]);
});
