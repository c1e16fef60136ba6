import { getOrInsert } from "../../ir/maps.js";
import { quote } from "../../ir/print.js";
import type { Let } from "../check/lets.js";
import { constantTerm } from "./elements.js";
import { type CheckScope, fail } from "./scope.js";
import type { Name, Syntax } from "./syntax.js";
import { constantIn, INVALID, type TermNode, type TypedTerm } from "./term.js";

const MAX_LET_DEPTH = 32;

const weights = new WeakMap<TermNode, number>();

/** The number of nodes, with those that are shared written out. */
function weigh({ node }: TypedTerm): number {
  const operands: readonly TypedTerm[] = node.operands;
  return getOrInsert(weights, node, () => operands.reduce((sum, operand) => sum + weigh(operand), 1));
}

/** A `let` is checked where it is used, so that it sees that action's params and the `has` guards around it. */
export function expandLet(use: Name, args: readonly Syntax[] | null, scope: CheckScope): TypedTerm {
  const { lets, usedLets, parse } = scope.environment;
  const { parameters, value, path } = lets.get(use.name) as Let;
  usedLets.add(use.name);
  if (parameters?.length !== args?.length) {
    return fail(
      scope,
      use,
      `${quote(use.name)} takes ${parameters ? `the arguments (${parameters.join(", ")})` : "no arguments"}`,
    );
  }
  if (scope.expanding.includes(use.name)) return fail(scope, use, `${quote(use.name)} is defined in terms of itself`);
  if (scope.expanding.length >= MAX_LET_DEPTH)
    return fail(scope, use, `\`let\` values nest more than ${MAX_LET_DEPTH} deep`);
  if (value === null) return INVALID;
  if (typeof value !== "string") return constantTerm(value, use.name);

  const body = parse(value, path);
  if (!body) return INVALID;
  const names = new Map(parameters?.map((name, index) => [name, scope.check(args?.[index] as Syntax, scope)]));
  // An argument is written out wherever its parameter stands, so it counts that often.
  for (const [, argument] of names) scope.tally.steps += weigh(argument);
  const result = scope.check(body, { ...scope, path, text: value, names, expanding: [...scope.expanding, use.name] });
  const isNamedCondition = result.type.kind === "bool" && constantIn(result) === undefined && !parameters;
  return isNamedCondition ? { ...result, node: { kind: "let", operands: [result], name: use.name } } : result;
}
