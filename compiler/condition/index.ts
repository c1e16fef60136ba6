import type { Path } from "../document/manifest.js";
import type { Clause } from "../lower/clauses.js";
import { checkCall } from "./calls.js";
import { checkComparison } from "./comparison.js";
import { checkList, checkLiteral } from "./literals.js";
import { checkMember } from "./members.js";
import { checkName } from "./names.js";
import { checkArithmetic, checkLogic, checkUnary } from "./operators.js";
import { expectBoolean, fail, type Scope, type Subject } from "./scope.js";
import type { Syntax } from "./syntax.js";
import { UNKNOWN, type Value } from "./values.js";

/** Stops `let` values that double at each step. */
const MAX_STEPS = 200_000;

function check(node: Syntax, scope: Scope): Value {
  const parts: Clause[] = [];
  const value = checkNode(node, { ...scope, parts });
  const { path, text } = scope;
  const range = { start: node.start, end: node.end };
  const plain = { text: text.slice(node.start, node.end), path, range, expression: value.expression, parts };
  const [list, ...bodies] = parts;
  let clause: Clause = { ...plain, kind: value.type.kind === "bool" ? "test" : "value" };
  const name = node.kind === "name" ? node.name : node.kind === "call" && !node.target ? node.callee.name : "";
  if (node.kind === "literal") clause = { ...plain, kind: "literal" };
  else if (node.kind === "logic") clause = { ...plain, kind: node.operator === "&&" ? "and" : "or" };
  else if (node.kind === "unary" && node.operator === "!") clause = { ...plain, kind: "not" };
  else if (!scope.names.has(name) && typeof scope.compilation.lets.get(name)?.value === "string")
    clause = { ...plain, kind: "let", parts: parts.slice(-1) };
  else if (node.kind === "call" && list && (node.callee.name === "all" || node.callee.name === "exists")) {
    const quantified = bodies.map(
      (body): Clause =>
        body.binding && body.text === ""
          ? { ...body, ...plain, expression: body.expression, parts: [list, ...body.parts] }
          : body,
    );
    clause =
      quantified.length === 1 && bodies[0]?.text === ""
        ? (quantified[0] as Clause)
        : { ...plain, kind: node.callee.name === "all" ? "and" : "or", parts: quantified };
  } else clause = { ...clause, parts: parts.filter(({ text }) => text !== "") };
  scope.parts.push(clause);
  return { ...value, clause };
}

function checkNode(node: Syntax, scope: Scope): Value {
  if (++scope.tally.steps > MAX_STEPS) return UNKNOWN;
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
    case "logic":
      return checkLogic(node, scope);
    case "binary":
      return "+-*".includes(node.operator) ? checkArithmetic(node, scope) : checkComparison(node, scope);
  }
}

export interface Given {
  readonly names?: ReadonlyMap<string, Value>;
  readonly present?: readonly string[] | undefined;
}

function compile(text: string, path: Path, subject: Subject, given: Given, checkTop: Scope["check"]): Value {
  const syntax = subject.compilation.parse(text, path);
  if (!syntax) return UNKNOWN;
  const { names = new Map(), present = [] } = given;
  // A variable's name is also its place, which must not be taken for one of the request's.
  const tally = { steps: 0, variables: new Set(["args", "context", ...names.keys()]) };
  const scope: Scope = { ...subject, path, text, parts: [], names, present, bindings: [], expanding: [], tally, check };
  const value = checkTop(syntax, scope);
  if (tally.steps <= MAX_STEPS) return { ...value, clause: scope.parts[0] };
  return fail(scope, syntax, `written out in full, the condition has more than ${MAX_STEPS} parts`);
}

/** Checks and lowers the expression written at `path`. */
export function compileValue(text: string, path: Path, subject: Subject, given: Given = {}): Value {
  return compile(text, path, subject, given, check);
}

export function compileCondition(text: string | boolean, path: Path, subject: Subject, given: Given = {}): Value {
  return compile(String(text), path, subject, given, expectBoolean);
}
