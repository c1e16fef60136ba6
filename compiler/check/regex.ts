import { getOrInsert } from "../../ir/maps.js";
import { compileRegex } from "../../ir/regex.js";

interface PatternProblem {
  readonly message: string;
  readonly hint: string | undefined;
}

const checked = new Map<string, PatternProblem | undefined>();
const MAX_REMEMBERED = 10_000;

/** What is wrong with an RE2 pattern, if anything. */
export function regexProblem(pattern: string): PatternProblem | undefined {
  if (checked.size >= MAX_REMEMBERED) checked.clear();
  return getOrInsert(checked, pattern, () => {
    try {
      compileRegex(pattern);
      return undefined;
    } catch (error) {
      const hint = /\(\?<?[=!]|\\[1-9]/.test(pattern) ? "RE2 has no look-around and no back-reference" : undefined;
      return { message: `bad pattern: ${(error as Error).message.replace(/^error parsing regexp: /, "")}`, hint };
    }
  });
}

export function wholeValuePattern(pattern: string): string {
  return `^(?:${pattern})$`;
}
