import { keys } from "../ir/construct.js";
import type { Expression, ExpressionOf, Scalar, Type } from "../ir/expression.js";
import { isArithmetic, typeOf } from "../ir/expression.js";
import { getOrInsert } from "../ir/maps.js";
import type { ArithmeticOperator } from "../ir/operators.js";
import { resolveDefinition } from "../ir/traverse.js";
import { globExamples, regexExamples } from "./examples.js";

/** What a policy tests of one place in the request. A list shares its hint with its items. */
export class ValueHint {
  /** What it is compared with. */
  readonly values: Scalar[] = [];
  /** What its size is compared with. */
  readonly sizes: number[] = [];
  /** Whether it is compared with another part of the request. */
  isRelated = false;
  /** The type that it is read as. */
  type: Type = "data";
  readonly members = new Map<string, ValueHint>();

  /** A field, or an attribute of a parsed value. */
  at(name: string): ValueHint {
    return getOrInsert(this.members, name, () => new ValueHint());
  }
}

/** Under `args`, the hint for what `strings(args)` reads. No param has this name. */
export const ANY_STRING = "";

/** Under a map, the hints for its keys, and for the values under keys that no condition names. */
export const ANY_KEY = "\0key";
export const ANY_VALUE = "\0value";

type Variables = ReadonlyMap<string, readonly ValueHint[]>;

/** The hints for a request, from the conditions that will judge it. */
export function hintsOf(conditions: readonly Expression[], definitions: ReadonlyMap<string, Expression>): ValueHint {
  const collector = new Collector(definitions);
  for (const condition of conditions) collector.collect(condition, new Map());
  return collector.root;
}

class Collector {
  readonly root = new ValueHint();
  private readonly entered = new Set<string>();

  constructor(private readonly definitions: ReadonlyMap<string, Expression>) {}

  collect(node: Expression, variables: Variables): void {
    if (node.op === "definition") {
      if (!this.entered.has(node.name)) this.collect(resolveDefinition(node, this.definitions), variables);
      this.entered.add(node.name);
      return;
    }
    if (node.op === "at") this.lookUp(node, variables);
    if ("variable" in node) {
      const [list, body] = node.operands;
      const constants = Object.assign(new ValueHint(), { values: this.constants(list, variables) });
      this.collect(list, variables);
      this.collect(body, new Map(variables).set(node.variable, [...this.places(list, variables), constants]));
      return;
    }
    for (const operand of node.operands) this.collect(operand, variables);
    const [first, second] = node.operands as [Expression, Expression];
    if (node.op === "field") {
      for (const place of this.places(node, variables)) if (node.type !== "data") place.type = node.type;
    } else if (node.op === "matches") this.aim(first, regexExamples(node.pattern), variables);
    else if (node.op === "glob") this.aim(first, globExamples(node.pattern), variables);
    else if (node.op === "canonical") this.aim(first, node.names, variables);
    else if (COMPARISONS.has(node.op)) {
      this.compare(first, second, variables);
      this.compare(second, first, variables);
    }
  }

  /** A key often names a member of its map, and an index an item of its list. */
  private lookUp({ operands: [container, key] }: ExpressionOf<"at">, variables: Variables): void {
    if (typeOf(key) === "number") this.aim(key, [0, 1], variables);
    else {
      this.compare(keys(container), key, variables);
      this.compare(key, keys(container), variables);
    }
  }

  private compare(node: Expression, other: Expression, variables: Variables): void {
    this.aim(node, this.constants(other, variables), variables);
    if (this.places(other, variables).length === 0) return;
    for (const place of this.places(node, variables)) place.isRelated = true;
  }

  /** Notes what the request must hold for the expression to take one of the values. */
  private aim(expression: Expression, values: readonly Scalar[], variables: Variables): void {
    const node = resolveDefinition(expression, this.definitions);
    if (node.op === "size" || node.op === "length") {
      for (const place of this.places(node.operands[0], variables)) place.sizes.push(...(values as number[]));
    } else if (isArithmetic(node)) {
      for (const side of [0, 1] as const) {
        const other = resolveDefinition(node.operands[side === 0 ? 1 : 0], this.definitions);
        const known = other.op === "literal" ? (other.value as number) : 1;
        const undo = (target: number): number => INVERSES[node.op](target, known, side);
        this.aim(node.operands[side], (values as number[]).map(undo).filter(Number.isFinite), variables);
      }
    } else if (node.op === "if") {
      for (const branch of node.operands.slice(1)) this.aim(branch, values, variables);
    } else for (const place of this.places(node, variables)) for (const value of values) place.values.push(value);
  }

  /** The places in the request that a value comes from. */
  private places(expression: Expression, variables: Variables): ValueHint[] {
    const node = resolveDefinition(expression, this.definitions);
    if (node.op === "request") return [this.root];
    if (node.op === "variable") return [...(variables.get(node.name) ?? [])];
    if (node.op === "map") {
      const items = this.places(node.operands[0], variables);
      return this.places(node.operands[1], new Map(variables).set(node.variable, items));
    }
    const inner = carriers(node).flatMap((operand) => this.places(operand, variables));
    if (node.op === "keys") return inner.map((place) => place.at(ANY_KEY));
    if (node.op === "at" && typeOf(node.operands[1]) === "string") return inner.map((place) => place.at(ANY_VALUE));
    if (node.op === "field") return inner.map((place) => place.at(node.name));
    return node.op === "strings" ? inner.map((place) => place.at(ANY_STRING)) : inner;
  }

  /** The literals that a value comes from. */
  private constants(expression: Expression, variables: Variables): Scalar[] {
    const node = resolveDefinition(expression, this.definitions);
    if (node.op === "literal") return [node.value].flat();
    if (node.op === "variable") return variables.get(node.name)?.at(-1)?.values.slice(0, MAX_BOUND_VALUES) ?? [];
    return carriers(node).flatMap((operand) => this.constants(operand, variables));
  }
}

/** The operand on `side` that gives `target`, when the other is `known`. */
const INVERSES: Record<ArithmeticOperator, (target: number, known: number, side: 0 | 1) => number> = {
  add: (target, known) => target - known,
  subtract: (target, known, side) => (side === 0 ? target + known : known - target),
  multiply: (target, known) => target / known,
  min: (target) => target,
  max: (target) => target,
};

const MAX_BOUND_VALUES = 100;
export const COMPARISONS = new Set("equals sameList less atMost in startsWith endsWith contains".split(" "));
const CARRIERS = new Set("field parse strings lowerAscii canonical list concat keys sum".split(" "));

/** The operands whose values pass into the node's own. */
function carriers(node: Expression): readonly Expression[] {
  if (node.op === "at" || node.op === "filter") return [node.operands[0]];
  return node.op === "if" ? node.operands.slice(1) : CARRIERS.has(node.op) || isArithmetic(node) ? node.operands : [];
}
