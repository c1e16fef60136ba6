import { describe, expect, test } from "vitest";
import { read, underlined, v2 } from "./support.js";

const CLEAN = v2(`actions:
  pay:
    action_class: external_boundary
    params: {to: {type: str, required: true}, note: {type: str}}
rules:
  - id: known
    unless: >
      args.to == "a" ||
      args.to == "b"
    verdict: deny
`);

describe("the same manifest saved another way", () => {
  const { document } = read(CLEAN);
  test.each(
    Object.entries({
      BOM: `\uFEFF${CLEAN}`,
      CRLF: CLEAN.replaceAll("\n", "\r\n"),
      "document markers": `%YAML 1.2\n---\n${CLEAN}...\n`,
      "unquoted version": CLEAN.replace('"2.0"', "2.0"),
      JSON: JSON.stringify(document),
      "JSON with tabs": JSON.stringify(document, null, "\t"),
      "a closing bracket under its key": CLEAN.replace("{to:", "{ # both\n      to:").replace("str}}", "str}\n    }"),
      "anchors and merges": CLEAN.replace("to: {type: str,", "to: {<<: &text {type: str},").replace(
        "{type: str}}",
        "*text}",
      ),
    }),
  )("%s", (_, text) => {
    expect(read(text)).toMatchObject({ problems: [] });
    expect(read(text).document).toEqual(document);
  });
});

test("a mapping's own keys win over merged ones, and an earlier source over a later", () => {
  const { document } = read(
    v2(`context:
  a: &a {type: int, min: 1}
  b: &b {type: float, min: 2, max: 3}
  c: {max: 9, <<: [*a, *b]}
`),
  );
  expect(document.context.c).toEqual({ type: "int", min: 1, max: 9 });
});

test("YAML is 1.2", () => {
  expect(read(v2("let: {a: [no, on, 2027-01-01, 010, true, 1:30]}")).document.let.a).toEqual([
    "no",
    "on",
    "2027-01-01",
    10,
    true,
    "1:30",
  ]);
});

test("awkward names are kept, checked and in the order written", () => {
  const params = "{b: str, 10: int, __proto__: url, 2: bool, constructor: str, 0x1F: str, null: str}";
  const { manifest, problems } = read(v2(`actions: {__proto__: {action_class: read_only, params: ${params}}}`));
  expect(problems).toEqual([]);
  expect(manifest.keysOf(["actions", "__proto__", "params"]).join()).toBe("b,10,__proto__,2,constructor,0x1F,null");
  expect(Object.keys(manifest.document.actions)).toEqual(["__proto__"]);
  expect(manifest.document.actions.constructor).toBeUndefined();
  expect(read(v2("context: {__proto__: {type: nope}}")).problems[0][0]).toBe("nope");
  expect(read(v2("__proto__: {}\nconstructor: 1")).problems.map(([text]) => text)).toEqual([
    "__proto__",
    "constructor",
  ]);
});

describe("a range of a condition is found where it was written", () => {
  test.each([
    ["plain", "a && args.wrong > 1", "wrong"],
    ["plain over lines", "a &&\n      b && args.wrong", "wrong"],
    ["single quotes", "'a == ''x'' && args.wrong'", "wrong"],
    ["double quotes", String.raw`"a == \"\u00e9\U0001F600😀\\\" \n\t\x20&& args.wrong"`, "wrong"],
    ["an escaped line break", '"a \\\n      && args.wrong"', "wrong"],
    ["an escape inside the range", String.raw`"args.w\x72ong"`, String.raw`w\x72ong`],
    ["literal block", "| # wrong\n      a &&\n\n        args.wrong\n", "wrong"],
    ["folded block", ">-\r\n      a &&\r\n      args.wrong\r\n", "wrong"],
  ])("%s", (_, written, expected) => {
    const { manifest } = read(v2(`rules:\n  - id: r\n    verdict: deny\n    when: ${written}`));
    const start = manifest.document.rules[0].when.indexOf("wrong");
    const span = manifest.locate(["rules", 0, "when"], { start, end: start + 5 });
    expect(underlined(span)).toBe(expected);
    expect(span.file.text.slice(span.start - 5, span.start)).toBe("args.");
  });

  test("through an alias and a merge", () => {
    const { manifest } = read(v2("rules:\n  - &r {id: a, verdict: deny, when: x > y}\n  - {<<: *r, id: b}"));
    expect(underlined(manifest.locate(["rules", 1, "when"], { start: 4, end: 5 }))).toBe("y");
    expect(manifest.sourceOf(["rules", 1])).toEqual({ file: "ahc.yaml", line: 4 });
  });
});

describe("limits", () => {
  test("10,000 tools may share an anchor", () => {
    const tools = Array.from({ length: 10_000 }, (_, index) => `  t${index}: {<<: *base, tags: [a]}\n`).join("");
    const { document, problems } = read(
      v2(`actions:\n  base: &base {action_class: read_only, params: {a: str}}\n${tools}`),
    );
    expect(problems).toEqual([]);
    expect(document.actions.t9999.params).toEqual({ a: "str" });
  });

  const chain = (length, wrap) =>
    Array.from({ length }, (_, at) => `a${at + 1}: &a${at + 1} ${wrap(`*a${at}`)}`).join("\n");
  test.each([
    [
      "aliases that multiply",
      `a0: &a0 x\n${chain(30, (alias) => `[${alias}, ${alias}, ${alias}]`)}`,
      /aliases expanded/,
    ],
    ["a long text aliased often", `a: &a ${"x".repeat(2 ** 20)}\nb: [${"*a, ".repeat(100)}]`, /aliases expanded/],
    ["nesting", `a: ${"[".repeat(70)}${"]".repeat(70)}`, /nested more than 64/],
    ["nesting past the parser's stack", "[".repeat(100_000), /nested more than 64/],
    ["nesting through aliases", `a0: &a0 x\n${chain(70, (alias) => `[${alias}]`)}`, /nested more than 64/],
    ["an alias inside its anchor", "a: &a [*a]", /no anchor "a"/],
    ["size", "#".repeat(2 ** 25 + 1), /limit of 32 MiB/],
  ])("%s", (_, text, message) => {
    const { manifest, diagnostics } = read(text);
    expect(manifest).toBeNull();
    expect(diagnostics.map((diagnostic) => diagnostic.message)).toEqual([expect.stringMatching(message)]);
  });
});
