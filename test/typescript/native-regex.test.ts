import fc from "fast-check";
import { expect, test } from "vitest";
import { isNativeRegex } from "../../backends/typescript/native-regex.js";
import { compileRegex } from "../../ir/regex.js";

test.each(["^(?:P\\d{6})$", "^(?:[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30})$", "^[a-z][a-z0-9-]*$", "^v\\d+\\.\\d+"])(
  "the format %s needs no regex engine",
  (pattern) => expect(isNativeRegex(pattern)).toBe(true),
);

test.each([
  "a+b",
  "^(a+)+$",
  "^a*a*$",
  "^\\w*-?\\d+$",
  "^.$",
  "^[^a]$",
  "^\\s$",
  "^a|b",
  "^(?:a)(?:b)$",
  "^a{01}",
  "^é",
])("%s may backtrack or differ in JavaScript, so it is left to RE2", (pattern) =>
  expect(isNativeRegex(pattern)).toBe(false),
);

test("whatever is taken as native matches what RE2 matches", () => {
  const pieces =
    "a b 1 - _ \\d \\w \\. \\- \\$ [a-b] [\\w-] [a\\-1] [.+] [\\d-a] [ ] * + ? {2} {0,} {1,2} {,2} $ ( ) |".split(" ");
  const body = fc.array(fc.constantFrom(...pieces), { maxLength: 5 }).map((chosen) => chosen.join(""));
  const pattern = body.chain((text) => fc.constantFrom(`^${text}`, `^${text}$`, `^(?:${text})$`));
  const unit = fc.constantFrom(..."aab1-_.$+\nK٣😀", "\ud800");
  const texts = fc.sample(fc.string({ unit, maxLength: 4 }), { numRuns: 300, seed: 1 });
  const native = fc.sample(pattern, { numRuns: 3000, seed: 1, unbiased: true }).filter(isNativeRegex);
  const differing = native.filter((source) => {
    const [ours, theirs] = [new RegExp(source), compileRegex(source)];
    return texts.some((text) => ours.test(text) !== theirs(text.toWellFormed()));
  });
  expect(native.length).toBeGreaterThan(500);
  expect(differing).toEqual([]);
});
