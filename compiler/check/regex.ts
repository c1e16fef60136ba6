import { compileRegex } from "../../ir/regex.js";

interface PatternProblem {
  readonly message: string;
  readonly hint: string | undefined;
}

const checked = new Map<string, PatternProblem | undefined>();
const MAX_REMEMBERED = 10_000;

/** What is wrong with an RE2 pattern, if anything. */
export function regexProblem(pattern: string): PatternProblem | undefined {
  if (checked.has(pattern)) return checked.get(pattern);
  if (checked.size >= MAX_REMEMBERED) checked.clear();
  let problem: PatternProblem | undefined;
  try {
    compileRegex(pattern);
  } catch (error) {
    const hint = /\(\?<?[=!]|\\[1-9]/.test(pattern) ? "RE2 has no look-around and no back-reference" : undefined;
    problem = { message: `bad pattern: ${(error as Error).message.replace(/^error parsing regexp: /, "")}`, hint };
  }
  checked.set(pattern, problem);
  return problem;
}

export function wholeValuePattern(pattern: string): string {
  return `^(?:${pattern})$`;
}
