import { type Candidates, channelNode, type FactQuery, VALUE_NODE } from "../../ir/action.js";
import {
  and,
  at,
  choose,
  equals,
  exists,
  FALSE,
  field,
  filter,
  has,
  isIn,
  less,
  literal,
  TRUE,
  variable,
} from "../../ir/construct.js";
import { type Expression, typeOf } from "../../ir/expression.js";
import { freeVariables, substitute } from "../../ir/traverse.js";
import type { SessionRead, TermNodeOf } from "../condition/term.js";
import { scalarTypeOf } from "../condition/types.js";
import { type CounterPlan, historyCounter } from "./counters.js";
import { ask, askCounter, factId, freshFigure } from "./facts.js";
import { type CounterLookup, freshVariable, type Lowering } from "./lowering.js";
import { HAS_ANSWERS } from "./request.js";

// History and provenance: each becomes a question to the runtime, and a read of its answer.

/** `subject` is the node's operand, if it has one. */
export function lowerSessionRead(node: SessionRead, subject: Expression | undefined, lowering: Lowering): Expression {
  const { counters, counterTypes } = lowering.compilation;
  const candidates = (subject && candidatesOf(subject, lowering)) as Candidates;
  const isAmongAnswer = (query: FactQuery): Expression =>
    isIn(candidates.value, ask(lowering.needs, query, { list: typeOf(candidates.value) }));
  switch (node.kind) {
    case "counter": {
      const plan = counterTypes.get(node.name) as CounterPlan;
      const figure = readCounter(plan, subject ? candidates : null, lowering);
      if (!node.isPresence) return figure;
      const mayLack = plan.counter.measure === "last" && figure.op === "field";
      return mayLack ? has(field(figure.operands[0], figure.name)) : TRUE;
    }
    case "history": {
      const plan = historyCounter(node.question, counters);
      const counter = plan.counter.id;
      if (subject) return isAmongAnswer({ id: factId(counter, candidates), kind: "seen", counter, candidates });
      const figure = askCounter(plan, null, lowering);
      return node.question.name.startsWith("called") ? less(literal(0), figure) : figure;
    }
    case "vouched": {
      const as = node.operands[0].type.declaration ?? null;
      const id = factId("vouched", [candidates, as?.source, as?.kind]);
      return isAmongAnswer({ id, kind: "vouched", candidates, as });
    }
    case "copied":
    case "said":
      return isAmongAnswer({ id: factId(node.kind, candidates), kind: node.kind, candidates });
    case "derivesFrom":
      return derivesFrom(node, candidates, lowering);
  }
}

/** The values that the runtime must answer for: `value`, over those enclosing quantifiers that it depends on. */
export function candidatesOf(value: Expression, { enclosing }: Lowering): Candidates {
  const needed = new Set(freeVariables(value));
  const bindings: Candidates["bindings"][number][] = [];
  for (const { variable, list } of enclosing.toReversed()) {
    if (!needed.has(variable)) continue;
    bindings.unshift({ variable, list });
    for (const outer of freeVariables(list)) needed.add(outer);
  }
  return { bindings, value };
}

function readCounter(plan: CounterPlan, keys: Candidates | null, lowering: Lowering): Expression {
  const { counter, keyType, valueType } = plan;
  if (keyType && !keys) return freshFigure(plan, null, lowering);
  if (!keys?.bindings.length) return askCounter(plan, keys, lowering);
  // Under a quantifier the answer is a list of entries, in which the quantifier finds each item's own.
  const query = { id: factId(`each ${counter.id}`, keys), kind: "counterEach", counter: counter.id, keys } as const;
  const entries = ask(lowering.needs, query, { list: "data" });
  const name = freshVariable(lowering, "entry");
  const fresh = freshFigure(plan, keys.value, lowering);
  lowering.enclosing.at(-1)?.lookups.push({ variable: name, entries, key: keys.value, fresh });
  return field(variable(name, "data"), "value", scalarTypeOf(valueType), true);
}

/** The body of a quantifier, with the lookup's variable bound. */
export function withLookup(body: Expression, { variable: name, entries, key, fresh }: CounterLookup): Expression {
  const isFigure = ({ op, operands: [entry] }: Expression): boolean =>
    op === "field" && entry?.op === "variable" && entry.name === name;
  const whenFresh = (node: Expression): Expression | undefined => {
    if (isFigure(node)) return fresh;
    return node.op === "has" && isFigure(node.operands[0]) ? FALSE : undefined;
  };
  const isOwn = equals(field(variable(name, "data"), "key", typeOf(key)), key);
  const own = at(filter(entries, name, isOwn), literal(0));
  const answered =
    typeOf(body) === "bool"
      ? exists(entries, name, and(isOwn, body))
      : substitute(body, (node) => (node.op === "variable" && node.name === name ? own : undefined));
  return choose(HAS_ANSWERS, answered, substitute(body, whenFresh));
}

function derivesFrom(
  { channel, ofAny }: TermNodeOf<"derivesFrom">,
  candidates: Candidates,
  lowering: Lowering,
): Expression {
  const graph = ask(lowering.needs, { id: factId("derivation", candidates), kind: "derivation", candidates }, "data");
  const edges = field(graph, "edges", { list: "data" }, true);
  const reaches = (from: Expression): Expression => ({
    op: "reaches",
    operands: [edges, from],
    to: channelNode(channel),
  });
  if (candidates.bindings.length === 0) return reaches(literal(VALUE_NODE));
  const name = freshVariable(lowering, "start");
  if (ofAny) return reaches(literal(VALUE_NODE));
  const start = variable(name, "data");
  const isThisItem = equals(field(start, "value", typeOf(candidates.value)), candidates.value);
  const starts = field(graph, "starts", { list: "data" }, true);
  return exists(starts, name, and(isThisItem, reaches(field(start, "node", "string"))));
}
