import { expect, test } from "vitest";
import { paramsFromJsonSchema } from "../../compiler/dialects/input-schema.js";

const convert = (schema, rest = {}) => paramsFromJsonSchema({ type: "object", properties: { a: schema }, ...rest });

test.each([
  [{ type: "string", format: "uri" }, { type: "url" }],
  [
    { type: "string", minLength: 1, maxLength: 9 },
    { type: "str", min: 1, max: 9 },
  ],
  [
    { type: "string", pattern: "^a+$" },
    { type: "str", pattern: "^a+$" },
  ],
  [
    { type: "string", pattern: "^a|b$" },
    { type: "str", pattern: "(?s:.*)(?:^a|b$)(?s:.*)" },
  ],
  [
    { type: "string", pattern: "^a\\$" },
    { type: "str", pattern: "(?s:.*)(?:^a\\$)(?s:.*)" },
  ],
  [
    { type: "string", pattern: "^\\u00e9$" },
    { type: "str", pattern: "^\\x{00e9}$" },
  ],
  [
    { type: "integer", exclusiveMinimum: 0, minimum: -5, exclusiveMaximum: 9.5 },
    { type: "int", min: 1, max: 9 },
  ],
  [
    { type: "integer", minimum: 0, exclusiveMinimum: true },
    { type: "int", min: 1 },
  ],
  [
    { type: "number", exclusiveMinimum: 0, exclusiveMaximum: 1 },
    { type: "float", min: 5e-324, max: 1 - 2 ** -53 },
  ],
  [{ enum: ["x", "y", null] }, { type: "str", enum: ["x", "y"] }],
  [{ const: 3 }, { type: "float", enum: [3] }],
  [{ oneOf: [{ const: "x" }, { const: "y" }] }, { type: "str", enum: ["x", "y"] }],
  [
    { type: "array", items: { type: "boolean" }, maxItems: 2 },
    { type: "list", max: 2, items: { type: "bool" } },
  ],
  [{ type: "object" }, { type: "dict" }],
  [
    { properties: { b: { type: "integer" } }, required: ["b", "c"], additionalProperties: false },
    {
      type: "dict",
      fields: { b: { type: "int", required: true }, c: { type: "any", required: true } },
      extra_fields: "deny",
    },
  ],
  [
    { description: "How many.", default: 1 },
    { type: "any", description: "How many. (default: 1)" },
  ],
  [true, { type: "any" }],
])("%j is enforced in full", (schema, declaration) => {
  expect(convert(schema)).toEqual({ params: { a: declaration }, extra_params: "allow", problems: [] });
});

test.each([
  { type: ["string", "null"] },
  { anyOf: [{ type: "string" }, { type: "null" }] },
  { type: "string", nullable: true },
])("%j takes null, and so is not required", (schema) => {
  expect(convert(schema, { required: ["a"] }).params.a).toEqual({ type: "str" });
});

test("references are followed, up to where they come back", () => {
  const $defs = { node: { type: "object", properties: { id: { type: "integer" }, next: { $ref: "#/$defs/node" } } } };
  const { params, problems } = convert({ allOf: [{ $ref: "#/$defs/node" }] }, { $defs });
  expect(params.a.fields).toMatchObject({ id: { type: "int" }, next: { type: "any" } });
  expect(problems).toEqual([{ severity: "warning", message: expect.stringContaining('"$ref"') }]);
});

test("references that multiply are refused", () => {
  const level = (at) => ({
    properties: Object.fromEntries([..."abcdefgh"].map((key) => [key, { $ref: `#/$defs/${at + 1}` }])),
  });
  const $defs = Object.fromEntries(Array.from({ length: 12 }, (_, at) => [at, at < 11 ? level(at) : {}]));
  expect(convert({ $ref: "#/$defs/0" }, { $defs }).problems).toEqual([
    { severity: "error", message: expect.stringContaining("more than") },
  ]);
});

test.each([
  [{ type: "integer", multipleOf: 5 }, "multipleOf"],
  [{ type: "string", pattern: "(?=a)" }, "pattern"],
  [{ type: "string", format: "date" }, "format"],
  [{ type: "string", minimum: 1 }, "minimum"],
  [{ type: ["string", "integer"] }, "type"],
  [{ anyOf: [{ type: "string" }, { type: "integer" }] }, "anyOf"],
  [{ type: "integer", maximum: 9, allOf: [{ maximum: 5 }] }, "allOf"],
  [{ type: "object", additionalProperties: { type: "string" } }, "additionalProperties"],
  [{ $ref: "other.json" }, "$ref"],
])("%j draws a warning and leaves a note", (schema, keyword) => {
  const { params, problems } = convert(schema);
  expect(problems).toEqual([{ severity: "warning", message: expect.stringContaining(`"${keyword}"`) }]);
  expect(params.a.description).toContain(`not enforced: ${keyword}`);
});

test.each([{ type: "integer", maximun: 1 }, { type: "text" }, "string", false])("%j is an error", (schema) => {
  expect(convert(schema).problems.map(({ severity }) => severity)).toEqual(["error"]);
});

test("a schema nested past any use is refused", () => {
  const deep = Array.from({ length: 20_000 }).reduce((items) => ({ type: "array", items }), {});
  expect(convert(deep).problems).toEqual([{ severity: "error", message: expect.stringContaining("nested") }]);
});
