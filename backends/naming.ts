import type { Reason } from "../ir/decision.js";
import type { Expression } from "../ir/expression.js";
import type { Guard } from "../ir/policy.js";
import { printExpression } from "../ir/print.js";

// Names for generated code. They are made of ASCII words alone, so a manifest's text in one cannot become code.

const MOST_WORDS = 7;

const SIGNS: Readonly<Record<string, string>> = { "+": "plus", "-": "minus", "*": "times" };

const FAULTS: Partial<Record<Reason, string>> = {
  SCHEMA_MISSING_REQUIRED_PARAM: "missing",
  SCHEMA_TYPE_MISMATCH: "mistyped",
  SCHEMA_CONSTRAINT_VIOLATION: "invalid",
  SCHEMA_UNKNOWN_PARAM: "unknown param",
  ALL_CHECKS_PASSED: "passed",
};

/** The first words of a text, in lower case and joined by underscores. */
export function snakeCase(text: string): string {
  const words = text.slice(0, 200).match(/[A-Z]?[a-z]+\d*|[A-Z]+\d*|\d+/g) ?? [];
  return words.slice(0, MOST_WORDS).join("_").toLowerCase();
}

/** The opening words of an expression: `args_to_domain` for `parse(args.to).domain`. */
export function expressionName(expression: Expression): string {
  if (expression.op === "if") return expressionName(expression.operands[1]);
  const filler = /\bparse\(|\bsessionFacts(?:\.answers)?(?=[.[])| ([-+*]) /g;
  const name = snakeCase(printExpression(expression).replace(filler, (_, sign = "") => ` ${SIGNS[sign] ?? ""} `));
  return /^[a-z]/.test(name) ? name : snakeCase(`${expression.op} ${name}`);
}

/** What a guard's decision is about: its rule, or else its reason and the param, as in `missing_order_id`. */
export function decisionName({ decision: { rule, reason }, written }: Pick<Guard, "decision" | "written">): string {
  return snakeCase(rule ?? "") || snakeCase(`${FAULTS[reason] ?? reason} ${written?.schema?.path.join(" ") ?? ""}`);
}

/** Gives the function that makes a name of a stem, by adding a number if it is taken. */
export function uniqueNames(taken: Iterable<string> = []): (stem: string) => string {
  const counts = new Map(Array.from(taken, (name) => [name, 1]));
  const unique = (stem: string): string => {
    const count = (counts.get(stem) ?? 0) + 1;
    counts.set(stem, count);
    return count === 1 ? stem : unique(`${stem}_${count}`);
  };
  return unique;
}
