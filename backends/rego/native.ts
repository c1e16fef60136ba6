import type { Expression, Operator } from "../../ir/expression.js";
import type { Policy } from "../../ir/policy.js";
import { freeVariables } from "../../ir/traverse.js";
import { type DerivedPolicy, deriveFacts } from "../derived.js";
import { suitsWasm } from "./patterns.js";

/** The member of the input that holds the derived facts, by name. */
export const DERIVED_FIELD = "derived";

/** Rego's arithmetic is decimal and its `lower` knows Unicode; the rest it has no exact way to say. */
const DERIVED = [
  "add",
  "subtract",
  "multiply",
  "min",
  "max",
  "lowerAscii",
  "strings",
  "mayHoldLink",
  "mayBeUrl",
  "mayBeEmail",
  "sum",
  "calendar",
  "parse",
  "parses",
] as const satisfies Operator[];
export type DerivedInRego = (typeof DERIVED)[number];

function isNative(node: Expression): boolean {
  if (node.op === "wellFormed") return node.operands[0].op === "request";
  // Only a rule can index edges in linear time, and a rule takes no variable.
  if (node.op === "reaches") return freeVariables(node.operands[0]).length === 0;
  return !DERIVED.some((op) => op === node.op);
}

export function deriveForRego(policy: Policy): DerivedPolicy {
  return deriveFacts(policy, (node) => isNative(node) && (!("pattern" in node) || suitsWasm(node)));
}

/** The facts that a program built by 0.1.0 reads. */
export function deriveNumbered(policy: Policy): DerivedPolicy {
  return deriveFacts(policy, isNative, true);
}
