import { and, not, or } from "../ir/construct.js";
import { isDict, member } from "../ir/data.js";
import { bind, evaluate, holds, type Scope } from "../ir/evaluate.js";
import { type Expression, typeOf } from "../ir/expression.js";
import { getOrInsert } from "../ir/maps.js";
import { nodesOf } from "../ir/traverse.js";
import { type RequestPath, readsOf } from "./places.js";

/** A condition, and the truth that it should have. */
export type Demand = readonly [condition: Expression, wanted: boolean];

/** What a parser reads to place a path. */
const FOLDERS: readonly RequestPath[] = ["cwd", "home", "project"].map((name) => ["context", name]);

/** Tells how far a request is from meeting a demand, and which parts of it matter. */
export class Gauge {
  private readonly latest = new WeakMap<Expression, { wanted: boolean; request: unknown; distance: number }>();
  private readonly paths = new WeakMap<Expression, readonly RequestPath[]>();
  private readonly unfolded = new WeakMap<Expression, Expression>();

  constructor(readonly definitions: Scope["definitions"]) {}

  /** How many tests must turn for the demand to be met. A step changes little, so the last answer often stands. */
  measure([condition, wanted]: Demand, request: unknown): number {
    const latest = this.latest.get(condition);
    const isSame = (path: RequestPath): boolean => agreeAt(request, latest?.request, path);
    if (latest?.wanted === wanted && this.pathsOf(condition).every(isSame)) return latest.distance;
    const distance = this.distance(condition, wanted, { request, definitions: this.definitions });
    this.latest.set(condition, { wanted, request, distance });
    return distance;
  }

  /** The tests that stand in the way of an unmet demand. A quantifier counts as one. */
  obstacles([condition, wanted]: Demand, request: unknown): Demand[] {
    const node = this.unfold(condition);
    if (node.op === "not") return this.obstacles([node.operands[0], !wanted], request);
    if (node.op !== "and" && node.op !== "or") return [[node, wanted]];
    const unmet = node.operands.filter((part) => this.measure([part, wanted], request) > 0);
    return unmet.flatMap((part) => this.obstacles([part, wanted], request));
  }

  /** The places in the request that a condition reads. */
  pathsOf(condition: Expression): readonly RequestPath[] {
    return getOrInsert(this.paths, condition, () => {
      const paths = readsOf(condition, this.definitions);
      const parses = nodesOf([condition], this.definitions).some(({ op }) => op === "parse" || op === "parses");
      return parses ? [...paths, ...FOLDERS] : paths;
    });
  }

  private distance(condition: Expression, wanted: boolean, scope: Scope): number {
    const node = this.unfold(condition);
    if (node.op === "not") return this.distance(node.operands[0], !wanted, scope);
    if (node.op === "and" || node.op === "or") {
      const each = (part: Expression): number => this.distance(part, wanted, scope);
      return (node.op === "and") === wanted ? sum(node.operands, each) : least(node.operands, each);
    }
    if (node.op === "all" || node.op === "exists") {
      const items = evaluate(node.operands[0], scope) as unknown[];
      const each = (item: unknown): number => this.distance(node.operands[1], wanted, bind(scope, node.variable, item));
      return (node.op === "all") === wanted ? sum(items, each) : least(items, each);
    }
    if (node.op === "closed" && wanted) {
      const dict = evaluate(node.operands[0], scope);
      return isDict(dict) ? Object.keys(dict).filter((key) => dict[key] != null && !node.keys.includes(key)).length : 0;
    }
    return holds(node, scope) === wanted ? 0 : 1;
  }

  /** A definition as its value, and a choice or a comparison of truths as the `and` and `or` that it stands for. */
  private unfold(node: Expression): Expression {
    if (node.op === "definition") return this.unfold(this.definitions.get(node.name) as Expression);
    if (node.op !== "if" && (node.op !== "equals" || typeOf(node.operands[0]) !== "bool")) return node;
    return getOrInsert(this.unfolded, node, () => {
      const [test, then, otherwise = not(then)] = node.operands;
      return this.unfold(or(and(test, then), and(not(test), otherwise)));
    });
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
