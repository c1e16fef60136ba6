import { expect, test } from "vitest";
import { tainted } from "./world.js";

const text = (value) => ({ type: "text", text: value });

test.each([
  ["a JSON value", [{ id: "F1", name: "F2" }]],
  ["JSON text", '\uFEFF{"id": "F1", "name": "\\", \\"id\\": \\"F2"}'],
  ["block YAML", "- id: F1\r\n  name: |\r\n    - id: F2\r\n"],
  ["flow YAML", '[{id: F1, name: "}, {id: F2"}]'],
  ["YAML with quoted keys", '"id": "F1"\n"name": "F2"'],
  ["JSON Lines", '{"id": "F0"}\r\n\r\n{"id": "F1", "name": "\\n{\\"id\\": \\"F2\\"}"}\n'],
  ["a wrapper", { data: { files: [{ id: "F1", extra: { id: "F2" } }], total: 1, next: null } }],
  ["a map of records", { "File 0": { id: "F0" }, "File 1": { id: "F1", extra: { id: "F2" } } }],
  ["a list that MCP wraps", { content: [], structuredContent: { result: [{ id: "F1", name: "F2" }] } }],
  ["quoted YAML", "name: 'a\n\n  id: F2'\nid: F1"],
  ["Python text", `[{'id': 'F1', 'on': datetime.date(2024, 5, 1), 'ok': True, 'name': "'}, {'id': 'F2"}]`],
  ["Python escapes", "{'id': 'F\\x31', 'name': '\\'}, {\\'id\\': \\'F2', 'tags': ('a', None)}"],
  ["an MCP result", { content: [text('{"id": "F1"}'), text("F2")] }],
  ["MCP blocks", [text("id: F1"), { type: "image", data: "F2", mimeType: "image/png" }]],
  ["structured content", { content: [], structuredContent: { found: [{ id: "F1" }] } }],
  ["a record with inner records", { id: "F1", extra: { id: "F2" }, content: [text("id: F2")] }],
  ["a record with data in a string", { id: "F1", name: '{"id": "F2"}' }],
])("in %s the field vouches and nothing else does", async (_, output) => {
  const { run, act } = await tainted();
  await run("files", {}, output);
  expect(await act({ file: "F1" })).toBe("allow");
  expect(await act({ file: "F2" })).toBe("ask");
  expect(await act({ value: "F1" })).toBe("ask");
});

test.each([
  '{"id": "F1", "name": "a", "id": "F2"}',
  "{'id': 'F1', 'id': 'F2'}",
  "id: F1\nname: a\nid: F2",
  "id: F1\n---\nid: F2",
  '{"id": "F2"',
  '{"name": "a", "id": "F2"} #", "id": "F1"}',
  "[{'id': 'F1', 'by': User(name='a}, {id: F2, b: c'), 'in': <Box>}]",
  '{"id": "F1"}\n{"id": "F2", "id": "F2"}',
  '{"subject": "a", "parts": [{"id": "F2"}]}',
  '{"file": {"id": "F1"}, "comment": {"id": "F2"}}',
  '{"id": 1, "parts": [{"id": "F2"}]}',
  '{"name": "{\\"id\\": \\"F2\\"}"}',
  "Found one. id: F2",
])("the output %j holds no record that vouches", async (output) => {
  const { run, act } = await tainted();
  await run("files", {}, output);
  expect(await act({ file: "F2" })).toBe("ask");
});

test("ids keep their digits", async () => {
  const { run, act } = await tainted();
  await run("files", {}, "- id: 007\n- id: 12\n- id: 12345678901234567890");
  expect(await act({ file: ["007", 12, "12", "12345678901234567890"] })).toBe("allow");
  expect(await act({ file: 7 })).toBe("ask");
});

test("keys, links and a bare list", async () => {
  const { run, act } = await tainted();
  await run("files", {}, { shared: { "Bo@x.test": "eve@y.test" }, about: "See www.x.test/a.", name: "y.test/b" });
  await run("names", {}, "- general\n- team chat");
  expect(await act({ colleague: "bo@x.test", file: ["general", "team chat"], body: "https://x.test/a" })).toBe("allow");
  expect(await act({ colleague: "eve@y.test" })).toBe("ask");
  expect(await act({ file: "team" })).toBe("ask");
  expect(await act({ file: "general", body: "y.test/b" })).toBe("ask");
});

test("`when` picks the records", async () => {
  const { run, act } = await tainted();
  await run("order", {}, [{ id: "A", email: "ANN@x.test" }, { id: "B", email: "eve@y.test" }, { id: "C" }]);
  expect([await act({ file: "A" }), await act({ file: "B" }), await act({ file: "C" })]).toEqual([
    "allow",
    "ask",
    "ask",
  ]);
});
