import type { Expression } from "../ir/expression.js";
import type { Guard } from "../ir/policy.js";
import { printExpression } from "../ir/print.js";
import { nodesOf } from "../ir/traverse.js";
import type { SchemaKeyword } from "../ir/written.js";

// Names for generated code. They are made of ASCII words alone, so a manifest's text in one cannot become code.

const MOST_WORDS = 7;

const SIGNS: Readonly<Record<string, string>> = { "+": "plus", "-": "minus", "*": "times" };

const FAULTS: Readonly<Record<SchemaKeyword, string>> = {
  required: "missing",
  type: "mistyped",
  min: "too small",
  max: "too large",
  enum: "unlisted",
  pattern: "mismatched",
  extra_fields: "unknown param",
};

/** The first words of a text, in lower case and joined by underscores. */
export function snakeName(text: string): string {
  const words = text.slice(0, 200).match(/[A-Z]?[a-z]+\d*|[A-Z]+\d*|\d+/g) ?? [];
  return words.slice(0, MOST_WORDS).join("_").toLowerCase();
}

/** The opening words of an expression: `args_to_domain` for `parse(args.to).domain`. */
export function expressionName(expression: Expression): string {
  if (expression.op === "if") return expressionName(expression.operands[1]);
  const filler = /\bparse\(|\bsessionFacts(?:\.answers)?(?=[.[])| ([-+*]) /g;
  const name = snakeName(printExpression(expression).replace(filler, (_, sign = "") => ` ${SIGNS[sign] ?? ""} `));
  return /^[a-z]/.test(name) ? name : snakeName(`${expression.op} ${name}`);
}

/** What a guard's decision is about: its rule, or else its fault and the param, as in `missing_order_id`. */
export function decisionName({ when, decision: { rule, reason }, written }: Guard): string {
  const ofRule = snakeName(rule ?? "");
  if (ofRule) return reason === "VALUE_MISSING" ? `${ofRule}_lacks_value` : ofRule;
  // Each of these stands for several faults, which only the words tell apart.
  if (written && (reason === "INVALID_REQUEST" || reason === "ENGINE_ERROR"))
    return snakeName(written.text.replace(/\b(?:the session gave|the|a|is|that|for)\b/g, ""));
  if (!written?.schema) return reason === "ALL_CHECKS_PASSED" ? "passed" : snakeName(reason);
  const { of, keyword, path } = written.schema;
  const fault = nodesOf([when]).some(({ op }) => op === "parses") ? "malformed" : FAULTS[keyword];
  return snakeName([of === "context" ? "invalid context" : fault, ...path.map((name) => name ?? "item")].join(" "));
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
