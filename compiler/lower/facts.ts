import { hash } from "node:crypto";
import type { Candidates, FactQuery } from "../../ir/action.js";
import { and, choose, equals, exists, FALSE, field, has, is, less, literal, not, TRUE } from "../../ir/construct.js";
import type { Expression, Kind, Type } from "../../ir/expression.js";
import { printExpression } from "../../ir/print.js";
import { substitute } from "../../ir/traverse.js";
import type { WorldAction } from "../check/actions.js";
import { RequestReads } from "../condition/scope.js";
import { scalarTypeOf } from "../condition/types.js";
import type { CounterPlan } from "./counters.js";
import { ANSWERS, HAS_ANSWERS } from "./request.js";

/** What an action's conditions read: of the request, and of the session. */
export class Needs extends RequestReads {
  readonly facts = new Map<string, { readonly query: FactQuery; readonly isMissing: Expression }>();
}

/** The same question has the same id in every action and every version of a manifest. */
export function factId(label: string, subject: unknown): string {
  return `${label}#${hash("sha256", JSON.stringify(subject)).slice(0, 12)}`;
}

/** The question, much as a condition puts it. Generated code names the answer after this. */
function describeFact(query: FactQuery): string {
  const about = ({ bindings, value }: Candidates): string => printReference(bindings.at(-1)?.list ?? value);
  switch (query.kind) {
    case "counter":
      return query.key ? `${query.counter}[${about(query.key)}]` : query.counter;
    case "counterEach":
      return `${query.counter}[${about(query.keys)}]`;
    case "record":
    case "recordEach":
      return `records.${query.record}${query.keys.length > 0 ? `[${query.keys.map(printReference).join(", ")}]` : ""}`;
    case "seen":
      return `${about(query.candidates)} in ${query.counter}`;
    case "vouched":
    case "copied":
    case "said":
    case "derivation":
      return `${query.kind}(${about(query.candidates)})`;
    case "arguments":
      return "vouched(args)";
    case "tokens":
    case "duration":
    case "cost":
      return query.kind;
  }
}

/** Parsing goes without saying. */
function printReference(expression: Expression): string {
  const unparsed = (node: Expression): Expression | undefined => {
    const isImplied =
      node.op === "parse" || (node.op === "field" && node.name === "text" && node.operands[0].op === "parse");
    return isImplied ? substitute(node.operands[0], unparsed) : undefined;
  };
  return printExpression(substitute(expression, unparsed));
}

export function addFact(needs: Needs, query: FactQuery, isMissing: Expression): void {
  needs.facts.set(query.id, { query: { ...query, written: { text: describeFact(query) } }, isMissing });
}

/** Puts the query to the runtime, and reads its answer: the empty value of the type, where there is no session. */
export function ask(needs: Needs, query: FactQuery, type: Type, mayBeNull = false): Expression {
  const answer = field(ANSWERS, query.id);
  const kind: Kind = typeof type === "object" ? "list" : type === "data" ? "dict" : type;
  addFact(needs, query, and(mayBeNull ? has(answer) : HAS_ANSWERS, not(is(answer, kind))));
  return field(ANSWERS, query.id, type, true);
}

export function askCounter(
  plan: CounterPlan,
  key: Candidates | null,
  subject: { readonly action: WorldAction | null; readonly needs: Needs },
): Expression {
  const { id, measure } = plan.counter;
  const query = { id: key ? factId(id, key) : id, kind: "counter", counter: id, key } as const;
  const answer = ask(subject.needs, query, scalarTypeOf(plan.valueType), measure === "last");
  const fresh = freshFigure(plan, key?.value ?? null, subject);
  return fresh.op === "literal" && !fresh.value ? answer : choose(HAS_ANSWERS, answer, fresh);
}

/** What a counter reads in a fresh session: nothing, but for this call's own part of a sum. */
export function freshFigure(
  { counter, updates, valueType }: CounterPlan,
  key: Expression | null,
  { action }: { readonly action: WorldAction | null },
): Expression {
  const zero = literal(0);
  if (counter.measure === "last")
    return valueType.kind === "number" ? zero : valueType.kind === "bool" ? FALSE : literal("");
  const [update] = (action && updates.get(action)) ?? [];
  if (counter.measure === "count" || !update?.value) return zero;
  const { keys } = update;
  const isOwnKey =
    keys && key
      ? keys.bindings.reduce((body, { variable, list }) => exists(list, variable, body), equals(keys.value, key))
      : TRUE;
  return choose(and(update.when, isOwnKey, less(zero, update.value)), update.value, zero);
}
