import { expect, test } from "vitest";
import { didYouMean } from "../../compiler/diagnostics/suggest.js";
import { read, v2 } from "./support.js";

const BROKEN = v2(`actions:
  refund:
    action_class: irreversible
    params: {amount: float}
  send:
    action_clas: external_boundary
    require_aproval: true
    irreversible: yes
    params:
      to: {type: string}
      count: {type: int, max: "1,000"}
      body: str
      body: url
rules:
  - {id: 7, verdict: deny}
  - {id: fine, verdict: ask, approvers: finance}
  - id: no-verdict
    when:
budgets: {max_external_reads: 2.5, max_external_writes: -1}
colour: blue
---
more: 1
`);

test("every error of a file is reported in one run", async () => {
  const rendered = read(BROKEN).rendered.replace(/(the keys here are \$schema, version, manifest), .*/, "$1, …");
  await expect(rendered).toMatchFileSnapshot("fixtures/shape-errors.txt");
});

test("a slip is read as what it most likely meant, and only what is broken is left out", () => {
  const { document, manifest } = read(BROKEN);
  expect(document.actions).toEqual({
    send: {
      action_class: "external_boundary",
      requires_approval: true,
      irreversible: true,
      params: { to: { type: "str" }, count: { type: "int" }, body: "str" },
    },
  });
  expect(document.rules).toEqual([{ id: "fine", verdict: "ask" }]);
  expect(manifest.sourceOf(["rules", 0]).line).toBe(17);
  expect(manifest.dropped).toContainEqual(["actions", "refund"]);
  expect(manifest.dropped).toContainEqual(["actions", "send", "params", "count", "max"]);
});

test("files that are no manifest get one clear message", async () => {
  const texts = [
    "",
    "# nothing yet\n",
    "- a\n- b\n",
    "actions: {}\n",
    "version: 3\n",
    Buffer.from('\uFEFFversion: "2.0"\n', "utf16le").toString("utf8"),
    v2("actions:\n\tpay: {}\n"),
    v2("actions: {pay: {action_class: read_only}\nrules: []\n"),
    v2("rules:\n  - id: a\n    when: !tainted\n"),
    v2('rules:\n  - id: a\n    when: args.a == "b: c"\n'),
    v2("rules:\n  - id: a\n    actions: [@money]\n"),
    v2('let:\n  a: "\\d+"\n'),
    v2("context:\n  a: &text str\n  b: *txet\n"),
    v2("context: {<<: [1]}\n"),
    v2("context: {[a]: str}\n"),
    `\`\`\`yaml\n${v2("rules: []\n")}\`\`\`\n`,
    v2("context:\u00A0{}\nrules: []\n"),
    '// mine\n{\n  "version": "2.0"\n}',
    Buffer.from(v2("let: {names: [René]}"), "latin1").toString("utf8"),
  ];
  const results = texts.map((text) => read(text));
  expect(results.map(({ diagnostics }) => diagnostics.length)).toEqual(texts.map(() => 1));
  await expect(results.map(({ rendered }) => rendered).join("\n\n")).toMatchFileSnapshot("fixtures/syntax-errors.txt");
});

test("a slip in an anchor is reported once", () => {
  const { problems } = read(v2("context:\n  a: &a {type: str, requird: true}\n  b: *a\n  c: {<<: *a}"));
  expect(problems).toEqual([["requird", 'unknown key "requird"', 'did you mean "required"?']]);
});

test("a section with nothing under it is empty, but an empty setting is an error", () => {
  const { document, problems } = read(v2("rules:\nactions:\n  a:\n    action_class: read_only\n    params:\n"));
  expect(problems).toEqual([]);
  expect(document).toMatchObject({ rules: [], actions: { a: { params: {} } } });
  expect(read(v2("actions: {a: {action_class: read_only, required_capabilities: }}")).problems).toHaveLength(1);
});

test("a long line is cut to the place of the error", () => {
  const lines = read(v2(`context: {${"a".repeat(5000)}: nope, ${"b".repeat(5000)}: str}`)).rendered.split("\n");
  expect(lines[0]).toMatch(/^ahc\.yaml:2:5013: /);
  expect(lines[2].length).toBeLessThan(140);
  expect(lines[2].indexOf("nope")).toBe(lines[3].indexOf("^^^^"));
});

test("control characters never reach the terminal", () => {
  const { rendered } = read(v2('"a\\e[2J\\n\u202E": 1 # \u202E'), "a\x1B.yaml");
  expect(rendered.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202E]/u);
  // An error and a warning of five lines each: the key's line break has added none.
  expect(rendered.split("\n")).toHaveLength(11);
});

test.each([
  ["amuont", "amount"],
  ["ot", "to"],
  ["Order-ID", "order_id"],
  ["subject", undefined],
])("the suggestion for %s is %s", (word, expected) => {
  expect(didYouMean(word, ["amount", "to", "order_id"])).toBe(expected && `did you mean "${expected}"?`);
});
