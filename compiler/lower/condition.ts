import type { Declaration } from "../../ir/action.js";
import {
  all,
  choose,
  exists,
  FALSE,
  field,
  filter,
  has,
  literal,
  literalList,
  map,
  REQUEST,
  variable,
} from "../../ir/construct.js";
import type { Expression, Type } from "../../ir/expression.js";
import { getOrInsert } from "../../ir/maps.js";
import { type ConditionText, checkCondition } from "../condition/index.js";
import { readBy } from "../condition/missing.js";
import { type BuiltinName, isSessionRead, type TermNode, type TermNodeOf, type TypedTerm } from "../condition/term.js";
import { itemOrSelf, storedType } from "../condition/types.js";
import type { Path } from "../document/manifest.js";
import type { CallerExpressions } from "./caller.js";
import { type Clause, clauseFrom } from "./clauses.js";
import { freshVariable, type Lowering, type LoweringTarget } from "./lowering.js";
import type { MissingValue } from "./missing.js";
import { belowHome, converted, lowerOperation, parsedPath } from "./operations.js";
import { lowerRecordRead } from "./record-reads.js";
import { ARGS, CONTEXT, DATA, NOW, SESSION_FACTS, TAINT, TAINTED } from "./request.js";
import { lowerSessionRead, withLookup } from "./session-reads.js";
import { declaredValue, scalarOf, type TypedExpression } from "./values.js";

// Lowers the typed tree of a condition (`condition/term.ts`) to an expression of the IR.

export interface LoweredCondition extends TypedExpression {
  readonly term: TypedTerm;
  /** Absent if it does not parse. */
  readonly clause: Clause | undefined;
  /** Where one of these holds, `expression` means nothing. */
  readonly missing: readonly MissingValue[];
  /** The references that are present where it holds and nothing is missing. */
  readonly present: readonly string[];
}

export interface ConditionOptions {
  readonly expects?: ConditionText["expects"];
  /** Variables such as `item`. */
  readonly names?: ReadonlyMap<string, TypedExpression>;
  /** The references that an earlier condition has found present. */
  readonly present?: readonly string[] | undefined;
}

/** Checks the expression written at `path`, and then lowers it. */
export function compileCondition(
  text: string | boolean,
  path: Path,
  target: LoweringTarget,
  { expects = "condition", names = new Map(), present = [] }: ConditionOptions = {},
): LoweredCondition {
  const expressions = new Map<TermNode, Expression>();
  const terms = new Map<string, TypedTerm>();
  for (const [name, { expression, type }] of names) {
    const node = { kind: "variable", operands: [], name } as const;
    expressions.set(node, expression);
    terms.set(name, { node, type, reference: name });
  }
  const term = checkCondition({ text: String(text), path, expects, names: terms, present }, target, target.compilation);
  const variables = new Set(["args", "context", ...names.keys()]);
  const lowering: Lowering = {
    expressions,
    variables,
    visited: new Set(),
    enclosing: [],
    bindings: new Map(),
    ...target,
  };
  const expression = lower(term, lowering);
  return {
    term,
    type: term.type,
    expression,
    clause: term.origin && clauseFrom(term, lowering),
    missing: (term.misses ?? []).map(({ when, what, advice }) => ({ when: lower(when, lowering), what, advice })),
    present: [...present, ...(term.presentIfTrue ?? []), ...readBy(term)],
  };
}

function lower(term: TypedTerm, lowering: Lowering): Expression {
  const { origin } = term;
  if (origin && !lowering.visited.has(origin)) {
    lowering.visited.add(origin);
    // Even an operand that the term does not need, as `x` in `x in []`, has a clause and may read a counter.
    for (const operand of origin.operands) lower(operand, lowering);
  }
  const expression = lowering.expressions.get(term.node) ?? lowerNode(term, lowering);
  lowering.expressions.set(term.node, expression);
  return expression;
}

function lowerNode({ node, type }: TypedTerm, lowering: Lowering): Expression {
  const { compilation } = lowering;
  const value = (operand: TypedTerm): Expression => lower(operand, lowering);
  const scalar = (operand: TypedTerm): Expression =>
    scalarOf({ expression: value(operand), type: operand.type }, mayBeAbsent(operand));
  if (isSessionRead(node)) return lowerSessionRead(node, node.operands[0] && scalar(node.operands[0]), lowering);
  switch (node.kind) {
    case "invalid":
      return FALSE;
    case "constant":
      if (typeof node.value !== "object") return literal(node.value);
      if (node.name) compilation.definitions.suggestName(node.value, node.name);
      return literalList(node.value, node.value.length > 0 ? storedType(itemOrSelf(type)) : "string");
    case "table":
      return literalList(Object.keys(node.rows));
    case "choice": {
      const [condition, ifTrue, ifFalse] = node.operands;
      const branch = (term: TypedTerm): Expression => converted(value(term), term, type, lowering);
      return choose(value(condition), branch(ifTrue), branch(ifFalse));
    }
    case "calendar":
      return { op: "calendar", operands: [value(node.operands[0])], zone: node.zone, part: node.part };
    case "builtin":
      return BUILTINS[node.name](compilation.caller);
    case "profile":
      return (lowering.action && compilation.builderOf(lowering.action).profile) ?? literal("");
    case "variable":
      throw new Error(`The variable ${node.name} is not bound.`);
    case "let":
      return compilation.definitions.share(node.name, value(node.operands[0]));
    case "member": {
      const [parent] = node.operands;
      const read = (as: Type): Expression =>
        field(value(parent), node.name, as, node.optional || as === "data" || mayBeAbsent(parent));
      // Inside a declared value, strings were parsed along with the whole.
      if (parent.type.declaration) return read(storedType(type));
      return declaredValue(type.declaration as Declaration, read).expression;
    }
    case "attribute":
      return field(
        value(node.operands[0]),
        node.name,
        storedType(type),
        mayBeAbsent(node.operands[0]) || storedType(type) === "data",
      );
    case "has":
      return has(field(node.operands[0] ? value(node.operands[0]) : REQUEST, node.name));
    case "record":
      return lowerRecordRead(node.name, node.operands.map(scalar), lowering);
    case "hasRecord":
      return has(value(node.operands[0]));
    case "operation": {
      const keepsRecords = node.op === "strings" || (node.op === "list" && storedType(itemOrSelf(type)) === "data");
      return lowerOperation(node, node.operands.map(keepsRecords ? value : scalar), type, lowering);
    }
    case "pattern":
      return { op: node.op, operands: [scalar(node.operands[0])], pattern: node.pattern };
    case "quantifier":
      return lowerQuantifier(node, lowering);
    case "path":
      return field(parsedPath(literal(node.text), node.base), node.attribute, "string");
    case "belowHome":
      return belowHome(node, value(node.operands[0]), value(node.operands[1]));
  }
}

/** The guards for missing values read it before they know that it is there. */
const mayBeAbsent = ({ presence }: TypedTerm): boolean => presence !== undefined;

const BUILTINS: Readonly<Record<BuiltinName, (caller: CallerExpressions) => Expression>> = {
  args: () => ARGS,
  context: () => CONTEXT,
  tool: () => field(REQUEST, "tool", "string"),
  actor: (caller) => caller.actor,
  trust: (caller) => caller.level(),
  tainted: () => TAINTED,
  taint: () => TAINT,
  data: () => DATA,
  depth: () => field(SESSION_FACTS, "depth", "number", true),
  now: () => NOW,
  program: () => field(SESSION_FACTS, "program", "string", true),
};

function lowerQuantifier(node: TermNodeOf<"quantifier">, lowering: Lowering): Expression {
  const [items, body] = node.operands;
  const list = lowering.compilation.definitions.shareList(lower(items, lowering));
  // The tests for what the body misses run over the same variable.
  const binding = getOrInsert(lowering.bindings, node.variable, () => ({
    variable: freshVariable(lowering, node.variable.name),
    list,
    lookups: [],
  }));
  const name = binding.variable;
  lowering.expressions.set(node.variable, variable(name, storedType(itemOrSelf(items.type))));
  const condition = lower(body, { ...lowering, enclosing: [...lowering.enclosing, binding] });
  if (body.node.kind === "derivesFrom" && body.node.ofAny && !body.origin) return condition;
  return { all, exists, filter, map }[node.op](list, name, binding.lookups.reduceRight(withLookup, condition));
}
