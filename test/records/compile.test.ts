import { expect, test } from "vitest";
import { checkManifest } from "../../compiler/index.js";
import { step } from "../runtime/support.js";
import { outcome, SHOP, shop } from "./support.js";

const RECORD = "from: get, key: item.id, fields: {id: str!, status: str!, hold: bool}";
const READ = "records.order[args.id]";
const rule = (condition, id = "r") => `  - {id: ${id}, actions: [act], verdict: deny, ${condition}}\n`;

const manifest = ({
  record = RECORD,
  rules = rule(`when: '${READ}.status == "x"'`),
  output = "neutral",
  more = "",
}) => `
version: "2.0"
actions:
  get: {action_class: read_only, params: {id: str!}, output: ${output}}
  act: {action_class: reversible_internal, params: {id: {type: str, required: true, kind: order}, n: int!}, output: neutral}
records:
  order: {${record}}
rules:
${rules}${more}`;

const findings = (text) => checkManifest(text).diagnostics.map(({ severity, message }) => `${severity}: ${message}`);

test.each([
  [{ rules: rule("when: 'has(records.ordr[args.id])'") }, 'error: unknown record "ordr"'],
  [{ rules: rule("when: records.order.hold") }, 'error: the record "order" needs a key'],
  [{ rules: rule("when: 'has(records.order[[args.id, 1]])'") }, 'error: the record "order" needs a key'],
  [{ rules: rule("when: args.n in records.order") }, "error: expected a string, found a number"],
  [{ rules: rule(`when: '${READ}.hold'`) }, `error: ${READ}.hold may be absent`],
  [{ rules: rule(`when: '${READ}.total > 1'`) }, 'error: no field "total" is declared'],
  [{ rules: rule("when: size(records) > 0") }, "error: expected a record"],
  [{ record: RECORD.replace("get", "gte") }, 'error: unknown action "gte"'],
  [{ record: RECORD.replace("item.id", "item.key") }, 'error: no field "key" is declared'],
  [{ record: RECORD.replace("item.id", "'records.order[args.id].id'") }, "error: records cannot be read in the `key`"],
  [{ record: `${RECORD}, max_age: soon` }, 'error: "soon" is not a length of time'],
  [{ record: `${RECORD}, each: 'orders[*]'` }, "error: a path is names with dots between them"],
  [{ record: `${RECORD}, changed_by: [act]` }, "error: expected the key that the action changes"],
  [{ record: `${RECORD}, changed_by: {act: args.n}` }, "error: expected a string, found a number"],
  [{ output: "{trust: neutral, error_when: args.id == text}" }, 'error: "args" cannot be read here'],
  [{ record: `${RECORD}, keep: first, changed_by: {act: args.id}` }, "warning: `changed_by` does nothing"],
  [{ rules: rule("when: args.n > 1") }, 'warning: no rule reads the record "order"'],
  [{ output: "untrusted" }, 'warning: the record "order" comes from the untrusted output of "get"'],
  [{ rules: rule(`when: 'has(${READ}) && ${READ}.status == "x"'`) }, "warning: this rule is silent"],
  [{ rules: rule(`when: 'has(${READ}.hold) && ${READ}.hold'`) }, "warning: this rule is silent"],
  [{ rules: rule(`when: args.id in records.order, unless: '${READ}.status == "x"'`) }, "warning: this rule is silent"],
  [{ rules: rule(`unless: '!has(${READ}) || ${READ}.status == "x"'`) }, "warning: this rule is silent"],
  [
    {
      output: `{trust: neutral, fields: {status: str!}, vouches: [{field: id, kind: order, when: 'item.status == "x"'}]}`,
    },
    'warning: this does not check "status"',
  ],
])("%j draws %s", (parts, expected) => {
  expect(findings(manifest(parts))).toContainEqual(expect.stringContaining(expected));
});

test.each([
  ["a rule that denies without the record", rule(`unless: 'has(${READ}) && ${READ}.status == "x"'`)],
  ["a second rule for that case", rule(`when: 'has(${READ}.hold)'`) + rule("unless: args.id in records.order", "s")],
  ["a second rule that needs the record", rule(`when: 'has(${READ}.hold)'`) + rule(`when: '${READ}.id == ""'`, "s")],
])("no rule is silenced where there is %s", (_, rules) => {
  expect(findings(manifest({ rules })).filter((finding) => !finding.includes("kind"))).toEqual([]);
});

test("`changed_by` refuses a sum of lists that differ in form, whose items would name no record", () => {
  const text = `version: "2.0"
actions:
  get: {action_class: read_only, output: neutral}
  act: {action_class: reversible_internal, params: {to: {type: list, items: email}, id: str!}}
records:
  order: {${RECORD}, changed_by: {act: "args.to + [args.id]"}}
rules:
${rule(`when: '${READ}.status == "open"'`)}`;
  expect(findings(text)).toEqual(["error: the lists must have items of one type"]);
});

test("the shop draws no warning", () => expect(findings(SHOP)).toEqual([]));

test("a `let` may still be called records", () => {
  const text = `version: "2.0"\nactions: {act: {action_class: read_only}}\nlet: {records: [act]}\nrules:\n`;
  expect(findings(text + rule("when: tool in records"))).toEqual([]);
});

test.each([
  [`when: 'args.n > 0 && ${READ}.status == "x"'`, "allow"],
  [`when: '${READ}.status == "x" && args.n > 0'`, "VALUE_MISSING"],
  [`when: args.n > 0, unless: '${READ}.status == "x"'`, "allow"],
  [`unless: 'args.n == 0 || ${READ}.status == "x"'`, "allow"],
  [`when: '(args.n == 0 ? "x" : ${READ}.status) == "x"'`, "r"],
  [`when: 'has(order) && order.status == "x"'`, "allow"],
  [`when: has(order.hold)`, "allow"],
  [`when: 'has(records.order[order.id])'`, "VALUE_MISSING"],
])("without the record, %s gives %s", async (condition, expected) => {
  const text = manifest({ rules: rule(condition), more: `let: {order: '${READ}'}` });
  const { session } = await shop(text.trimStart());
  expect(outcome(await step(session, "act", { id: "A1", n: 0 }))).toBe(expected);
});
