import { equals, has, is, less, literal, not } from "../../ir/construct.js";
import type { Expression, ExpressionOf, Kind } from "../../ir/expression.js";
import { typeOf } from "../../ir/expression.js";
import type { Guard } from "../../ir/policy.js";
import { type Definitions, resolveDefinition } from "../../ir/traverse.js";

/** A request that is wanted: it meets all the conditions, and no guard before the one at `position` holds. */
export interface Goal {
  readonly position: number;
  readonly conditions: readonly Expression[];
  /**
   * A `main` goal asks only that the guard decides, and the others start from what it finds. In a `pair` a later guard
   * holds too, which shows their order. A `case` turns on one test.
   */
  readonly kind: "main" | "pair" | "case";
}

type Conditions = Expression[];

/** A backend may merge two guards, which makes a neighbour of the one after them. */
const NEIGHBOURS = 2;
const CLOSING = ["SCHEMA_MISSING_REQUIRED_PARAM", "SCHEMA_UNKNOWN_PARAM"];
const KINDS: readonly Kind[] = ["string", "int", "bool", "list", "dict"];

/** Each guard deciding, alone and against a neighbour, and each test in it settling the matter either way. */
export function* goalsOf(guards: readonly Guard[], definitions: Definitions): Generator<Goal> {
  for (const [position, { when, gate, decision }] of guards.entries()) {
    const goal = (kind: Goal["kind"], ...conditions: Conditions): Goal => ({ kind, position, conditions });
    const neighbours = guards.slice(position + 1, position + 1 + NEIGHBOURS);
    for (const neighbour of neighbours) yield goal("pair", when, neighbour.when);
    // A backend may leave a gate's other guards to a second pass, which makes neighbours of the next gate's.
    const later = guards.slice(position + 1);
    const passed = later.filter((guard) => guard.gate === gate).map((guard) => not(guard.when));
    for (const next of later.filter((guard) => guard.gate !== gate).slice(0, NEIGHBOURS))
      if (!neighbours.includes(next)) yield goal("pair", when, next.when, ...passed);
    // Cedar has a second copy of the guards among those on params, which decides only when one of those holds too.
    const closing = later.findLast(
      ({ decision: { action, reason } }) => action === decision.action && CLOSING.includes(reason),
    );
    if (closing && !neighbours.includes(closing)) yield goal("pair", when, closing.when);
    // A fault in this guard is hidden by a later one that holds too and decides alike.
    const twins = later.filter((guard) => areTwins(guard, guards[position] as Guard));
    const alone = twins.filter((twin) => !neighbours.includes(twin)).map((twin) => not(twin.when));
    yield goal("main", when, ...twins.map((twin) => not(twin.when)));
    // A twin that relies on the guards before it may hold whenever this one does.
    if (twins.length > 0) yield goal("main", when);
    for (const conditions of casesOf(when, definitions)) yield goal("case", ...conditions, ...alone);
  }
}

function areTwins({ decision: one }: Guard, { decision: other }: Guard): boolean {
  return (["verdict", "reason", "rule", "action"] as const).every((key) => one[key] === other[key]);
}

/** For each test inside a condition, the cases in which the condition turns on that test alone. */
function* casesOf(node: Expression, definitions: Definitions): Generator<Conditions> {
  function* given(others: Conditions, part: Expression): Generator<Conditions> {
    for (const conditions of casesOf(part, definitions)) yield [...conditions, ...others];
  }
  if (node.op === "literal") return;
  if (node.op === "definition") yield* given([], definitions.get(node.name) as Expression);
  else if (node.op === "not") yield* given([], node.operands[0]);
  else if (node.op === "and" || node.op === "or") {
    const neutral = node.op === "and" ? node.operands : node.operands.map(not);
    for (const [index, part] of node.operands.entries()) yield* given(neutral.toSpliced(index, 1), part);
  } else if (node.op === "if") {
    const [test, then, otherwise] = node.operands;
    yield* given([not(equals(then, otherwise))], test);
    yield* given([test], then);
    yield* given([not(test)], otherwise);
  } else if (node.op === "all" || node.op === "exists") yield* casesOfItems(node, definitions);
  else if (node.op === "equals" && typeOf(node.operands[0]) === "bool") {
    for (const part of node.operands) yield* given([], part);
  } else {
    yield [node];
    yield [not(node)];
    yield* edgesOf(node, definitions);
  }
}

function* casesOfItems(node: ExpressionOf<"all" | "exists">, definitions: Definitions): Generator<Conditions> {
  const [list, body] = node.operands;
  const some = (test: Expression): Expression => ({ ...node, op: "exists", operands: [list, test] });
  const neutral = node.op === "all" ? body : not(body);
  yield [not(some(literal(true)))];
  yield [some(body), some(not(body))];
  for (const operands of casesOf(body, definitions)) {
    const wanted: Expression = { op: "and", operands };
    yield [some(wanted), not(some(not({ op: "or", operands: [wanted, neutral] })))];
  }
}

/** The cases of one test that its truth does not tell apart. */
function* edgesOf(node: Expression, definitions: Definitions): Generator<Conditions> {
  const [left, right] = node.operands as [Expression, Expression];
  if ((node.op === "less" || node.op === "atMost" || node.op === "equals") && typeOf(left) === "number") {
    const beyond = (low: Expression, high: Expression): Conditions => [
      less(low, high),
      not(less({ op: "add", operands: [low, literal(1)] }, high)),
    ];
    yield* [[equals(left, right)], beyond(left, right), beyond(right, left)];
  } else if (node.op === "startsWith" && right.op === "literal") {
    // The text one place further in, where a test that is not anchored would find it.
    yield [{ ...node, operands: [left, literal(`x${right.value}`)] }];
  } else if (node.op === "in") {
    const list = resolveDefinition(right, definitions);
    const items = list.op === "literal" ? [list.value].flat().map(literal) : list.op === "list" ? list.operands : [];
    for (const item of items) yield [equals(left, item)];
  } else if (node.op === "is") {
    for (const kind of KINDS) yield [is(left, kind)];
    yield [is(left, "number"), not(is(left, "int"))];
  } else if (node.op === "closed") {
    const members = node.keys.map((name) => has({ op: "field", operands: [left], name, type: "data", optional: true }));
    for (const member of members)
      yield* [
        [node, member],
        [node, not(member)],
      ];
    yield [node, ...members];
    yield [not(node), ...members.map(not)];
  }
}
