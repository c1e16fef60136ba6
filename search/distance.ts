import { member } from "../ir/data.js";
import { bind, evaluate, holds, interpret, type Scope } from "../ir/evaluate.js";
import type { Expression } from "../ir/expression.js";
import { requestPath, visit } from "../ir/traverse.js";
import type { RequestPath } from "./places.js";

/** A condition, and the truth that it should have. */
export type Demand = readonly [Expression, boolean];

/** What a parser reads to place a path. */
const FOLDERS: readonly RequestPath[] = [
  ["context", "cwd"],
  ["context", "home"],
  ["context", "project"],
];

/** Tells how far a request is from meeting a condition, and which parts of it matter. */
export class Gauge {
  private readonly latest = new WeakMap<Expression, { wanted: boolean; request: unknown; distance: number }>();
  private readonly paths = new WeakMap<Expression, readonly RequestPath[]>();

  private readonly parsed = new WeakMap<Expression, { value: unknown; context: unknown; result: unknown }>();

  constructor(private readonly definitions: ReadonlyMap<string, Expression>) {}

  /** Many tests read one parsed value, and parsing is the dearest step. */
  private readonly evaluator = (node: Expression, scope: Scope): unknown => {
    if (node.op !== "parse") return interpret(node, scope);
    const [value, context] = [evaluate(node.operands[0], scope), member(scope.request, "context")];
    const latest = this.parsed.get(node);
    if (latest && latest.value === value && latest.context === context) return latest.result;
    const result = interpret(node, scope);
    this.parsed.set(node, { value, context, result });
    return result;
  };

  /** How many tests must turn for the demand to be met. A step changes little, so the last answer often stands. */
  measure([condition, wanted]: Demand, scope: Scope): number {
    const { request } = scope;
    const latest = this.latest.get(condition);
    const isSame = (path: RequestPath): boolean => agreeAt(request, latest?.request, path);
    if (latest?.wanted === wanted && this.pathsOf(condition).every(isSame) && FOLDERS.every(isSame))
      return latest.distance;
    const distance = this.distance(condition, wanted, { ...scope, evaluator: this.evaluator });
    this.latest.set(condition, { wanted, request, distance });
    return distance;
  }

  /** The tests that stand in the way of a demand. A quantifier counts as one. */
  obstacles([node, wanted]: Demand, scope: Scope): Demand[] {
    if (node.op === "not") return this.obstacles([node.operands[0], !wanted], scope);
    if (node.op === "definition") return this.obstacles([this.definitions.get(node.name) as Expression, wanted], scope);
    if (node.op !== "and" && node.op !== "or") return [[node, wanted]];
    const unmet = node.operands.filter((part) => this.measure([part, wanted], scope) > 0);
    return unmet.flatMap((part) => this.obstacles([part, wanted], scope));
  }

  private distance(node: Expression, wanted: boolean, scope: Scope): number {
    if (node.op === "not") return this.distance(node.operands[0], !wanted, scope);
    if (node.op === "definition") return this.distance(this.definitions.get(node.name) as Expression, wanted, scope);
    if (node.op === "and" || node.op === "or") {
      const each = (part: Expression): number => this.distance(part, wanted, scope);
      return (node.op === "and") === wanted ? sum(node.operands, each) : least(node.operands, each);
    }
    if (node.op === "all" || node.op === "exists") {
      const items = evaluate(node.operands[0], scope) as unknown[];
      const each = (item: unknown): number => this.distance(node.operands[1], wanted, bind(scope, node.variable, item));
      return (node.op === "all") === wanted ? sum(items, each) : least(items, each);
    }
    return holds(node, scope) === wanted ? 0 : 1;
  }

  /** The places in the request that a condition reads. */
  pathsOf(condition: Expression): readonly RequestPath[] {
    const known = this.paths.get(condition);
    if (known) return known;
    const paths = new Map<string, RequestPath>();
    visit(condition, (node) => {
      const path = requestPath(node);
      const inner = node.op === "definition" ? this.pathsOf(this.definitions.get(node.name) as Expression) : [];
      const unnamed = node.op === "field" && node.name === "unplaced" ? FOLDERS : inner;
      for (const each of path ? [path] : unnamed) paths.set(JSON.stringify(each), each);
      return !path;
    });
    this.paths.set(condition, [...paths.values()]);
    return [...paths.values()];
  }
}

/** Requests that differ in one part share the others, so most paths end early. */
function agreeAt(one: unknown, other: unknown, path: RequestPath, depth = 0): boolean {
  const name = path[depth];
  return one === other || (name !== undefined && agreeAt(member(one, name), member(other, name), path, depth + 1));
}

/** What an empty list costs where an item is wanted, and the most that any choice does. */
const FAR = 4;

function sum<Item>(items: readonly Item[], distanceOf: (item: Item) => number): number {
  return items.reduce((total: number, item) => total + distanceOf(item), 0);
}

function least<Item>(items: readonly Item[], distanceOf: (item: Item) => number): number {
  return items.reduce((best: number, item) => (best === 0 ? 0 : Math.min(best, distanceOf(item))), FAR);
}
