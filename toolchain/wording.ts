import type { Clause } from "../compiler/lower/clauses.js";
import type { Decision } from "../ir/decision.js";
import { quote } from "../ir/print.js";

// How the reports of several commands put things.

const MAX_SHOWN = 160;
const MAX_WITNESS = 400;

export function clip(text: string, length = MAX_SHOWN, mark = "..."): string {
  return text.length > length ? text.slice(0, length).toWellFormed() + mark : text;
}

/** The number with its noun, as in `1 call` and `2 calls`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** A condition that was written over several lines, on one. */
export function oneLine(text: string): string {
  return text.trim().replace(/[ \t]*\n\s*/g, " ");
}

/** Without the parentheses around it, unless they are its first operand's. */
export function clauseText({ text, range, parts }: Clause): string {
  const isEnclosed = /^\(.*\)$/s.test(text) && parts[0]?.range.start !== range.start;
  return clip(oneLine(isEnclosed ? text.slice(1, -1) : text));
}

export function showValue(value: unknown): string {
  return value == null ? "absent" : clip(quote(value));
}

/** A request or a step, as JSON on one line. */
export function excerpt(value: unknown): string {
  return clip(quote(value), MAX_WITNESS, "… (--json has all of it)");
}

export function indented(lines: readonly string[], width = 2): string[] {
  return lines.map((line) => " ".repeat(width) + line);
}

export type DecisionSummary = Pick<Decision, "verdict" | "reason" | "rule">;

export function decisionText(decision: DecisionSummary & Pick<Decision, "approvers">): string {
  const { verdict, reason, rule, approvers = [] } = decision;
  const asked = approvers.length > 0 ? ` ${approvers.join(" and ")}` : "";
  return verdict === "allow" ? verdict : `${verdict}${asked} (${rule === null ? reason : `${reason}, ${rule}`})`;
}

/** The name itself, or else with the first number from 2 that frees it. */
export function freeName(base: string, isTaken: (name: string) => boolean, separator = "-"): string {
  let name = base;
  for (let count = 2; isTaken(name); count++) name = base + separator + count;
  return name;
}
