import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkManifest } from "../../compiler/index.js";
import { projectPath, scratchFolder } from "../support/cli.js";
import { read, underlined, v2 } from "./support.js";

const BASE = v2(`manifest: {name: base}
context: {team: str}
let: {limit: 100, "inside(a)": 'a == "x"'}
actions: {pay: {action_class: external_boundary}}
rules:
  - {id: first, verdict: deny, when: limit > 1}
  - {id: second, verdict: ask}
budgets: {max_external_reads: 1, custom: [{tool: pay, max_calls: 1}]}
`);

function readWith(root, files) {
  return read(v2(root), join(scratchFolder(files), "ahc.yaml"));
}

test("included sections are joined with the root's, and come first", () => {
  const { document, manifest, problems } = readWith(
    `include: shared/base.yaml
skip: [second]
context: {team: str}
let: {limit: 5, "inside(b)": 'b == "y"'}
actions: {look: {action_class: read_only}}
rules: [{id: own, verdict: deny}]
budgets: {max_external_writes: 2, custom: [{tool: look, max_calls: 2}]}`,
    { "shared/base.yaml": BASE },
  );
  expect(problems).toEqual([]);
  expect(Object.keys(document).sort()).toEqual(["actions", "budgets", "context", "let", "rules", "version"]);
  expect(Object.keys(document.actions)).toEqual(["pay", "look"]);
  expect(document.rules.map((rule) => rule.id)).toEqual(["first", "own"]);
  expect(document.let).toEqual({ limit: 5, "inside(b)": 'b == "y"' });
  expect(document.budgets).toMatchObject({ max_external_reads: 1, max_external_writes: 2, custom: { length: 2 } });
  expect(manifest.sourceOf(["rules", 0])).toEqual({ file: "shared/base.yaml", line: 7 });
  expect([0, 1].map((index) => manifest.isIncluded(["rules", index]))).toEqual([true, false]);
  expect(underlined(manifest.locate(["rules", 0, "when"], { start: 0, end: 5 }))).toBe("limit");
});

test("a file reached by several ways counts once", () => {
  const folder = scratchFolder({ "base.yaml": BASE, "a/middle.yaml": v2("include: ../base.yaml") });
  symlinkSync("base.yaml", join(folder, "link.yaml"));
  const { document, problems } = read(v2("include: [a/middle.yaml, base.yaml, link.yaml]"), join(folder, "ahc.yaml"));
  expect(problems).toEqual([]);
  expect(document.rules).toHaveLength(2);
});

test("an included file may be in an older dialect", () => {
  const { document } = readWith("include: old.yaml", { "old.yaml": "read_only: [look]" });
  expect(document.actions).toEqual({ look: { action_class: "read_only" } });
});

test("a pack is found by name, and named alike wherever it is installed", () => {
  const [pack] = readdirSync(projectPath("manifests/packs")).filter((file) => /^[\w-]+\.yaml$/.test(file));
  const { manifest, problems } = readWith(`include: ${pack.replace(".yaml", "")}`, {});
  expect(problems).toEqual([]);
  expect(manifest.sourceOf(["rules", 0]).file).toMatch(/^packs\/[\w/-]+\.yaml$/);
});

test.each([
  ["a cycle", "include: a.yaml", { "a.yaml": v2("include: a.yaml") }, "a.yaml", /include each other/],
  ["a missing file", "include: gone.yaml", {}, "gone.yaml", /cannot include/],
  ["a folder", "include: ./a", { "a/b": "" }, "./a", /not a file/],
  ["an unknown pack", "include: no-such-pack", {}, "no-such-pack", /unknown pack/],
  [
    "a clash",
    "include: a.yaml\nactions: {pay: {action_class: read_only}}",
    { "a.yaml": BASE },
    "pay",
    /already defined/,
  ],
  [
    "a looser budget",
    "include: a.yaml\nbudgets: {max_external_reads: 9}",
    { "a.yaml": BASE },
    "max_external_reads",
    /already defined/,
  ],
  ["an unknown id to skip", "include: a.yaml\nskip: [frist]", { "a.yaml": BASE }, "frist", /no included rule/],
  [
    "a skip below the root",
    "include: b.yaml",
    { "a.yaml": BASE, "b.yaml": v2("include: a.yaml\nskip: [first]") },
    "skip",
    /only the root/,
  ],
  [
    "an override below the root",
    "include: b.yaml",
    { "a.yaml": BASE, "b.yaml": v2("include: a.yaml\nlet: {limit: 1}") },
    "limit",
    /already defined/,
  ],
])("%s is an error", (_, root, files, text, message) => {
  expect(readWith(root, files).problems.map((problem) => problem.slice(0, 2))).toEqual([
    [text, expect.stringMatching(message)],
  ]);
});

test("a lost file hides no error of the root, and causes none", () => {
  const rules =
    "rules: [{id: a, actions: [pay, '@money'], when: 'limit > 1', verdict: deny}, {id: b, when: '1 >', verdict: deny}]";
  const { diagnostics } = checkManifest(v2(`include: ./gone.yaml\nskip: [first]\n${rules}`));
  expect(diagnostics.map(({ message }) => message)).toEqual([
    expect.stringContaining("cannot include"),
    expect.any(String),
  ]);
});

test("an included file needs no version, and a near miss of a tag in it draws a warning", () => {
  const folder = scratchFolder({ "more.yaml": 'rules: [{id: r, verdict: deny, actions: ["@mony", "@other"]}]' });
  const root = v2("include: more.yaml\nactions: {pay: {action_class: read_only, tags: [money]}}");
  const { diagnostics } = checkManifest(root, { file: join(folder, "ahc.yaml") });
  expect(diagnostics.map(({ severity, span }) => [severity, underlined(span)])).toEqual([["warning", '"@mony"']]);
});
