import { expect, test } from "vitest";
import { complete } from "../../toolchain/completion/index.js";
import { DESK } from "./support.js";

/** At the ‸ in the text. */
const at = (text) => complete(text.replace("‸", ""), text.indexOf("‸"), "ahc.yaml");
const labels = (text) => at(text).suggestions.map(({ label }) => label);
const rule = (lines) => `${DESK}  - id: new\n${lines}`;

test("keys come from the schema, without those that are there", () => {
  expect(labels(`${DESK}co‸`)).toContain("counters");
  expect(labels(`${DESK}co‸`)).not.toContain("rules");
  expect(labels(rule("    ver‸\n"))).toEqual(expect.arrayContaining(["verdict", "when"]));
  expect(labels(rule("    ‸\n    verdict: ask\n"))).toContain("when");
  expect(labels(`${DESK}  - ‸`)).toContain("id");
  expect(labels(DESK.replace("min: 0,", "ma‸,"))).toContain("max");
  expect(at(`${DESK}co‸`).from).toBe(DESK.length);
});

test("values are the schema's, and the manifest's own names", () => {
  expect(labels(rule("    verdict: ‸"))).toEqual(expect.arrayContaining(["ask", "deny"]));
  expect(labels(rule("    actions: [re‸]"))).toEqual(["read_ticket", "get_order", "refund", "send_email"]);
  expect(labels(DESK.replace("{profile: everything}", "{profile: e‸}"))).toEqual(["triage", "everything"]);
});

test.each([
  "    actions: [refund]\n    when: args.‸",
  "    when: 'args.am‸ > 3'\n    actions: refund\n    verdict: ask",
  "    actions: [refund]\n    when: >\n      tainted &&\n      args.‸\n",
])("args are those of the rule's actions, with their types: %j", (lines) => {
  expect(at(rule(lines)).suggestions).toEqual([
    { label: "order_id", kind: "field", detail: "a string" },
    { label: "amount", kind: "field", detail: "a number", description: "In dollars." },
  ]);
});

test("a value offers what its type has", () => {
  const when = (text) => labels(rule(`    actions: [send_email]\n    when: ${text}`));
  expect(when("args.to.‸")).toEqual(expect.arrayContaining(["domain", "endsWith"]));
  expect(when("args.to.‸")).not.toContain("exists");
  expect(when("args.copies.exists(one, one.‸")).toContain("domain");
  expect(when("context.‸")).toContain("workflow");
  expect(when("ta‸")).toEqual(expect.arrayContaining(["tainted", "total", "profile"]));
  expect(when("args.nothing.‸")).toEqual([]);
});

test("no place in a broken text throws, and a comment gets nothing", () => {
  const text = "version: '2.0'\nactions: {a: [\n  ? x\nrules:\n - when: *gone\n   actions: {a: 1}\n - 3\nlet: {a: b.}";
  for (let offset = 0; offset <= text.length; offset++)
    expect(complete(text, offset, "ahc.yaml").from).toBeLessThanOrEqual(offset);
  expect(labels(`${DESK}# ru‸`)).toEqual([]);
});
