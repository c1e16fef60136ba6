import type { Path } from "../document/manifest.js";
import { checkBinary } from "./binary.js";
import { callsLet, checkCall } from "./calls.js";
import { checkChoice } from "./choice.js";
import { checkList, checkLiteral } from "./literals.js";
import { checkMember } from "./members.js";
import { inOrder } from "./missing.js";
import { checkName } from "./names.js";
import { checkLogic, checkUnary } from "./operators.js";
import { type CheckScope, type ConditionEnvironment, type ConditionOwner, expectBoolean, fail } from "./scope.js";
import type { Syntax } from "./syntax.js";
import { INVALID, type TermOrigin, type TypedTerm } from "./term.js";

/** Stops `let` values that double at each step. */
const MAX_STEPS = 200_000;

function check(node: Syntax, scope: CheckScope): TypedTerm {
  const { path, text } = scope;
  const { start, end } = node;
  const operands: TypedTerm[] = [];
  const origin = { form: formOf(node, scope), text: text.slice(start, end), path, range: { start, end }, operands };
  const checked = checkNode(node, { ...scope, operands });
  const misses = isLazy(node, scope) ? checked.misses : inOrder([...operands, checked].map((part) => part.misses));
  // V8 is slow to add members to what it has spread.
  const term = Object.assign({}, checked, { origin, misses });
  scope.operands.push(term);
  return term;
}

/** Whether it may leave a written operand unread. Anything else reads them all, from left to right. */
function isLazy(node: Syntax, scope: CheckScope): boolean {
  if (node.kind !== "call") return node.kind === "logic" || node.kind === "choice";
  return (!node.target && node.callee.name === "has") || callsLet(node, scope);
}

function formOf(node: Syntax, scope: CheckScope): TermOrigin["form"] {
  const { names, environment } = scope;
  const isLet = (name: string): boolean => typeof environment.lets.get(name)?.value === "string";
  if (node.kind === "literal") return "literal";
  if (node.kind === "logic") return node.operator === "&&" ? "and" : "or";
  if (node.kind === "unary" && node.operator === "!") return "not";
  if (node.kind === "name" && !names.has(node.name) && isLet(node.name)) return "let";
  if (node.kind !== "call") return "other";
  if (callsLet(node, scope) && isLet(node.callee.name)) return "let";
  return node.target && ["all", "exists"].includes(node.callee.name) ? "quantifier" : "other";
}

function checkNode(node: Syntax, scope: CheckScope): TypedTerm {
  if (++scope.tally.steps > MAX_STEPS) return INVALID;
  switch (node.kind) {
    case "literal":
      return checkLiteral(node, scope);
    case "list":
      return checkList(node, scope);
    case "name":
      return checkName(node, scope);
    case "member":
    case "index":
      return checkMember(node, scope);
    case "call":
      return checkCall(node, scope);
    case "unary":
      return checkUnary(node, scope);
    case "choice":
      return checkChoice(node, scope);
    case "logic":
      return checkLogic(node, scope);
    case "binary":
      return checkBinary(node, scope);
  }
}

/** An expression of the manifest, and what holds where it stands. */
export interface ConditionText {
  readonly text: string;
  readonly path: Path;
  readonly expects: "condition" | "value";
  /** Variables such as `item`. */
  readonly names: ReadonlyMap<string, TypedTerm>;
  /** The references that are known to be present. */
  readonly present: readonly string[];
}

/** Parses and types an expression, and reports all that is wrong with it. */
export function checkCondition(
  written: ConditionText,
  owner: ConditionOwner,
  environment: ConditionEnvironment,
): TypedTerm {
  const syntax = environment.parse(written.text, written.path);
  if (!syntax) return INVALID;
  const tally = { steps: 0 };
  const scope = { environment, operands: [], loops: [], expanding: [], tally, check, ...owner, ...written };
  const term = written.expects === "condition" ? expectBoolean(syntax, scope) : check(syntax, scope);
  if (term.isMixed) environment.world.report.error(written.path, "the lists must have items of one type");
  if (tally.steps <= MAX_STEPS) return term;
  return fail(scope, syntax, `written out in full, the condition has more than ${MAX_STEPS} parts`);
}
