import { quote } from "../../ir/print.js";
import type { Let } from "../check/lets.js";
import { constant, constantList } from "./literals.js";
import { fail, type Scope } from "./scope.js";
import type { Name, Syntax } from "./syntax.js";
import { literalIn, UNKNOWN, type Value } from "./values.js";

const MAX_LET_DEPTH = 32;

const lists = new WeakMap<Let, Value>();

/** A `let` is checked where it is used, so that it sees that action's params and the `has` guards around it. */
export function expandLet(use: Name, args: readonly Syntax[] | null, scope: Scope): Value {
  const { lets, definitions } = scope.compilation;
  const entry = lets.get(use.name) as Let;
  const { parameters, value, path } = entry;
  scope.compilation.usedLets.add(use.name);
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
  if (value === null) return UNKNOWN;
  if (typeof value === "object") {
    const list = lists.get(entry) ?? constantList(value);
    lists.set(entry, list);
    definitions.suggestName(value, use.name);
    return list;
  }
  if (typeof value !== "string") return constant(value);

  const body = scope.compilation.parse(value, path);
  if (!body) return UNKNOWN;
  const names = new Map(parameters?.map((name, index) => [name, scope.check(args?.[index] as Syntax, scope)]));
  // An argument is written out wherever its parameter stands, so it counts that often.
  for (const [, argument] of names) scope.tally.steps += definitions.weigh(argument.expression);
  const result = scope.check(body, { ...scope, path, text: value, names, expanding: [...scope.expanding, use.name] });
  const isShareable = result.type.kind === "bool" && literalIn(result) === undefined && !parameters;
  return isShareable ? { ...result, expression: definitions.share(use.name, result.expression) } : result;
}
