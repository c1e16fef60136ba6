import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { compileRegexLate, nativeSearch } from "../../integrations/claude-code/regex.js";
import { compileRegex } from "../../ir/regex.js";

const PIECES = String.raw`a b - \s \S \w \d \b \n \. . ^ $ | * + ? {2} {1,} {,2} {01} (?:a|\s) (a*) (?i) [^a] [\w-] [\s-a] []a] [^]a] [^^] [[:alpha:]] [\t-a] \z é`;
const joined = (pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 4 }).map((all) => all.join(""));

describe("the hook's regexes", () => {
  it("match as RE2 does", () => {
    let native = 0;
    const cases = fc.tuple(joined(PIECES.split(" ")), joined([..."abA1-] .\n\r\v\u00a0\u2028é😀"]));
    for (const [pattern, text] of fc.sample(cases, { numRuns: 4000, seed: 1 })) {
      let expected: boolean;
      try {
        expected = compileRegex(pattern)(text);
      } catch {
        continue;
      }
      const found = nativeSearch(pattern, text);
      if (found !== undefined) native++;
      expect(found ?? expected, JSON.stringify([pattern, text])).toBe(expected);
    }
    expect(native).toBeGreaterThan(500);
  });

  it("leave to RE2 what would backtrack for ever", () => {
    const [pattern, text] = ["^(?:a+)+$|b", `${"a".repeat(100)}b`];
    expect(nativeSearch(pattern, text)).toBeUndefined();
    expect(compileRegexLate(pattern)(text)).toBe(true);
  });
});
