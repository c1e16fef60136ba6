import type { Expression } from "./expression.js";

export type Definitions = ReadonlyMap<string, Expression>;

/** Calls `visitor` on the expression and, unless it returns false, on what lies below. Definitions are not entered. */
export function visit(expression: Expression, visitor: (node: Expression) => unknown): void {
  if (visitor(expression) === false) return;
  for (const operand of expression.operands) visit(operand, visitor);
}

/** All that `visitThrough` comes to. */
export function nodesOf(expressions: readonly Expression[], definitions: Definitions = new Map()): Expression[] {
  const nodes: Expression[] = [];
  visitThrough(expressions, definitions, (node) => nodes.push(node));
  return nodes;
}

/** As `visit`, and on into each definition that the expressions use, once. Gives the names of those. */
export function visitThrough(
  expressions: Iterable<Expression>,
  definitions: Definitions,
  visitor?: (node: Expression) => unknown,
): Set<string> {
  const used = new Set<string>();
  const note = (node: Expression): unknown => (node.op === "definition" ? used.add(node.name) : visitor?.(node));
  for (const expression of expressions) visit(expression, note);
  // The set grows as definitions use others.
  for (const name of used) if (definitions.has(name)) visit(definitions.get(name) as Expression, note);
  return used;
}

/** Follows `definition` nodes to what they stand for. A name that is not among the definitions is left as it is. */
export function resolveDefinition(node: Expression, definitions: Definitions): Expression {
  const value = node.op === "definition" && definitions.get(node.name);
  return value ? resolveDefinition(value, definitions) : node;
}

export function mapOperands(expression: Expression, map: (operand: Expression) => Expression): Expression {
  const operands = expression.operands.map(map);
  const unchanged = operands.every((operand, index) => operand === expression.operands[index]);
  return unchanged ? expression : ({ ...expression, operands } as Expression);
}

/** The variables that the expression reads and does not bind. */
export function freeVariables(expression: Expression): string[] {
  return collectFree(expression, [], []);
}

function collectFree(expression: Expression, bound: readonly string[], found: string[]): string[] {
  if (expression.op === "variable" && !bound.includes(expression.name)) found.push(expression.name);
  if ("variable" in expression) {
    collectFree(expression.operands[0], bound, found);
    collectFree(expression.operands[1], [...bound, expression.variable], found);
  } else for (const operand of expression.operands) collectFree(operand, bound, found);
  return found;
}

/** The names that lead from the request to a field, or undefined for any other expression. */
export function requestPath(expression: Expression): string[] | undefined {
  if (expression.op === "request") return [];
  if (expression.op !== "field") return undefined;
  const parent = requestPath(expression.operands[0]);
  return parent && [...parent, expression.name];
}

/** The expression with each part for which `replacement` gives something replaced by that. */
export function substitute(
  expression: Expression,
  replacement: (node: Expression) => Expression | undefined,
): Expression {
  return replacement(expression) ?? mapOperands(expression, (operand) => substitute(operand, replacement));
}
