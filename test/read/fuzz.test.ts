import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { renderDiagnostic } from "../../compiler/diagnostics/render.js";
import { checkManifest } from "../../compiler/index.js";
import { DIALECTS, fixture } from "../dialects/support.js";
import { projectPath } from "../support/cli.js";

const examples = ["finance", "clinic", "devops"].map((name) =>
  readFileSync(projectPath(`manifests/${name}.yaml`), "utf8"),
);
const SAMPLES = [...DIALECTS.map(fixture), ...examples];

const PUNCTUATION = [..."{}[]:,#&*!|>'\"\\%@\t\r\n \uFEFF\uD800", "\n---\n", "- ", "? ", "<<: ", "&a ", "*a"];
const VALUES = [
  "",
  "null",
  "[]",
  "{}",
  "[[a]]",
  "{a: {}}",
  "-1",
  "1e999",
  ".nan",
  "true",
  '""',
  "__proto__",
  "constructor",
];

const replaceToken = (tokens, pieces) =>
  fc.tuple(fc.nat(), fc.constantFrom(...pieces)).map(([choice, piece]) => (text) => {
    const matches = [...text.matchAll(tokens)];
    const { index, 0: token } = matches[choice % matches.length];
    return text.slice(0, index) + piece + text.slice(index + token.length);
  });

const edit = fc.oneof(
  replaceToken(/\W/g, PUNCTUATION),
  replaceToken(/\w+/g, VALUES),
  replaceToken(/(?<=: ).*/g, VALUES),
  replaceToken(/^.*\n/gm, [""]),
);

test("a damaged manifest compiles or gets a located error, and nothing throws", () => {
  const damaged = fc
    .tuple(fc.constantFrom(...SAMPLES), fc.array(edit, { minLength: 1, maxLength: 3 }))
    .map(([sample, edits]) => edits.reduce((text, apply) => apply(text), sample));
  const property = fc.property(damaged, (text) => {
    const { policy, diagnostics } = checkManifest(text, { file: "a.yaml" });
    expect(diagnostics.some(({ severity }) => severity === "error")).toBe(policy === null);
    for (const diagnostic of diagnostics) {
      const { start, end } = diagnostic.span;
      expect(start >= 0 && start <= end && start <= text.length).toBe(true);
      expect(renderDiagnostic(diagnostic)).toMatch(/^a\.yaml:\d+:\d+: (?:error|warning): \S/);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
