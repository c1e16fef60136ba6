import {
  type Expression,
  type ExpressionOf,
  isArithmetic,
  itemType,
  type Scalar,
  type Type,
  typeOf,
} from "../../ir/expression.js";
import type { ValueOperator } from "../../ir/operators.js";
import type { DerivedPolicy } from "../derived.js";
import { attributeName, DERIVED, type GraphRoute, NODE_TYPE } from "./attributes.js";
import { nodeId } from "./graph.js";
import { branchesOf, type DerivedInCedar, resolverOf } from "./native.js";
import {
  emptinessTest,
  kindNames,
  type Membership,
  pathOf,
  type Resolve,
  witnessTest,
  writtenItems,
} from "./patterns.js";
import { bucketSearch, LONGEST_SET } from "./search.js";
import * as cedar from "./syntax.js";
import { allOf, anyOf, type CedarCode, constant, method, negation, relation } from "./syntax.js";
import { hashOf, isSmallInteger, VIEWS, type ViewName } from "./views.js";

type ScalarType = "string" | "number" | "bool";

const COMPARISONS = { less: ["<", ">"], atMost: ["<=", ">="] } as const;

/** Writes the native expressions of a derivation as Cedar. Given its required attributes, none of the code can err. */
export class ConditionWriter {
  readonly #derivation: DerivedPolicy;
  readonly #resolve: Resolve;

  constructor(derivation: DerivedPolicy) {
    this.#derivation = derivation;
    this.#resolve = resolverOf(derivation.policy);
  }

  condition(expression: Expression): CedarCode {
    const node = this.#resolve(expression);
    const emptiness = emptinessTest(node);
    if (emptiness) {
      const filled = this.#someSet(emptiness.list, "kinds", (set) => negation(method(set, "isEmpty")));
      return emptiness.empty ? negation(filled) : filled;
    }
    switch (node.op) {
      case "not":
        return negation(this.condition(node.operands[0]));
      case "and":
        return allOf(node.operands.map((operand, index) => this.#after(node.operands[index - 1], operand)));
      case "or":
        return anyOf(node.operands.map((operand) => this.condition(operand)));
      case "if":
        return this.#choice(node, (branch) => this.condition(branch));
      case "has":
        return this.#has(this.#path(node.operands[0]));
      case "filled":
        return allOf([
          this.#has(this.#path(node.operands[0])),
          relation(this.#view(node.operands[0], "length"), "!=", constant(0)),
        ]);
      case "is":
        return allOf([this.#has(this.#path(node.operands[0])), this.#isOfKind(node)]);
      case "closed": {
        const path = this.#path(node.operands[0]);
        const declared = [...new Set(node.keys)].map((key) =>
          cedar.firstOf([[this.#has([...path, key]), constant(1)]], constant(0)),
        );
        return relation(this.#view(node.operands[0], "members"), "==", cedar.sumOf(declared));
      }
      case "equals":
        return this.#equals(...node.operands);
      case "sameList": {
        const view = `${itemType(typeOf(node.operands[0])) as ScalarType}Sequence` as const;
        return relation(this.#view(node.operands[0], view), "==", this.#view(node.operands[1], view));
      }
      case "less":
      case "atMost":
        return this.#ordered(node);
      case "in":
        return this.#contains(...node.operands);
      case "all":
      case "exists": {
        const found = this.#someItem(node.operands[0], witnessTest(node, this.#resolve) as Membership);
        return node.op === "all" ? negation(found) : found;
      }
      case "startsWith":
      case "endsWith":
      case "contains": {
        const part = this.#literal(node.operands[1]) as string;
        const parts = { startsWith: [part, ""], endsWith: ["", part], contains: ["", part, ""] }[node.op];
        return cedar.like(this.#view(node.operands[0], "string"), parts);
      }
      case "reaches": {
        const route: GraphRoute = [this.#literal(node.operands[1]) as string, node.to];
        const name = attributeName(this.#path(node.operands[0]), route);
        return relation(cedar.attribute(name), "in", cedar.entity(NODE_TYPE, nodeId(name, node.to)));
      }
      default:
        node.op satisfies ValueOperator | DerivedInCedar;
        return this.#view(node, "bool");
    }
  }

  #isOfKind(node: ExpressionOf<"is">): CedarCode {
    const kind = this.#view(node.operands[0], "kind");
    return anyOf(kindNames(node.kind).map((name) => relation(kind, "==", constant(name))));
  }

  /** A condition where another is known to hold: `has(x) && !is(x, kind)` need not test for presence twice. */
  #after(known: Expression | undefined, node: Expression): CedarCode {
    const test = node.op === "not" ? node.operands[0] : undefined;
    const isPresent =
      test?.op === "is" &&
      known?.op === "has" &&
      this.condition(known).text === this.#has(this.#path(test.operands[0])).text;
    return isPresent ? negation(this.#isOfKind(test)) : this.condition(node);
  }

  #literal(expression: Expression): unknown {
    const node = this.#resolve(expression);
    return node.op === "literal" ? node.value : undefined;
  }

  #path(expression: Expression): string[] {
    const node = this.#resolve(expression);
    return node.op === "definition" ? [DERIVED, node.name] : (pathOf(node, this.#resolve) as string[]);
  }

  #has(path: readonly string[]): CedarCode {
    return cedar.hasAttribute(attributeName(path, "kind"));
  }

  #choice(node: Expression, write: (branch: Expression) => CedarCode): CedarCode {
    const [branches, otherwise] = branchesOf(node, this.#resolve);
    return cedar.firstOf(
      branches.map(([when, value]) => [this.condition(when), write(value)]),
      write(otherwise),
    );
  }

  #view(expression: Expression, view: ViewName): CedarCode {
    const node = this.#resolve(expression);
    if (node.op === "literal") return constant(VIEWS[view].encode(node.value) as Scalar);
    if (node.op === "if") return this.#choice(node, (branch) => this.#view(branch, view));
    if (view === "nan" && !this.#mayBeNaN(node)) return cedar.NO;
    return cedar.attribute(attributeName(this.#path(node), view));
  }

  #mayBeNaN(node: Expression): boolean {
    const computed = node.op === "definition" ? this.#derivation.facts.get(node.name)?.expression : undefined;
    return computed !== undefined && (computed.op === "if" || isArithmetic(computed));
  }

  #scalar(node: Expression): CedarCode {
    const type = typeOf(node);
    if (type === "number") return cedar.pairOf(this.#view(node, "high"), this.#view(node, "low"));
    return type === "bool" ? this.condition(node) : this.#view(node, "string");
  }

  /** Arithmetic can give NaN, of which no comparison holds. */
  #compared(numbers: readonly Expression[], ...tests: CedarCode[]): CedarCode {
    return allOf([...numbers.map((number) => negation(this.#view(number, "nan"))), ...tests]);
  }

  #equals(left: Expression, right: Expression): CedarCode {
    if (typeOf(left) !== "number") return relation(this.#scalar(left), "==", this.#scalar(right));
    const isRounded = [left, right].some((side) => isSmallInteger(this.#literal(side)));
    const views = isRounded ? (["floor", "ceil"] as const) : (["high", "low"] as const);
    const tests = views.map((view) => relation(this.#view(left, view), "==", this.#view(right, view)));
    return this.#compared([left, right], ...tests);
  }

  /** Against a whole literal, the other side rounded the right way says it all, and keeps the literal legible. */
  #ordered({ op, operands }: ExpressionOf<"less" | "atMost">): CedarCode {
    const [left, right] = operands;
    const [operator, mirrored] = COMPARISONS[op];
    const [below, above] = op === "less" ? (["floor", "ceil"] as const) : (["ceil", "floor"] as const);
    const compare = (view: ViewName, by: "<" | "<=" | "=="): CedarCode =>
      relation(this.#view(left, view), by, this.#view(right, view));
    if (isSmallInteger(this.#literal(right))) return this.#compared(operands, compare(below, operator));
    if (isSmallInteger(this.#literal(left))) {
      return this.#compared(operands, relation(this.#view(right, above), mirrored, this.#view(left, above)));
    }
    const tie = allOf([compare("high", "=="), compare("low", operator)]);
    return this.#compared(operands, anyOf([compare("high", "<"), tie]));
  }

  #contains(item: Expression, list: Expression): CedarCode {
    const values = this.#literal(list) as readonly Scalar[] | undefined;
    const isLong = values !== undefined && values.length > LONGEST_SET;
    if (isLong && typeOf(item) === "string") {
      return bucketSearch(this.#scalar(item), this.#view(item, "hash"), values, hashOf);
    }
    if (values?.length && values.every(isSmallInteger)) {
      const floor = this.#view(item, "floor");
      const isWhole = relation(floor, "==", this.#view(item, "ceil"));
      const isAmong = isLong
        ? bucketSearch(floor, floor, values, Number)
        : method(cedar.setOf(values.map(constant)), "contains", floor);
      return this.#compared([item], isWhole, isAmong);
    }
    return this.#someSet(list, setView(typeOf(item)), (set) => method(set, "contains", this.#scalar(item)));
  }

  #someItem(list: Expression, test: Membership): CedarCode {
    const view = test.ofKinds ? "kinds" : setView(itemType(typeOf(test.list)));
    return this.#someSet(list, view, (items) => {
      if (test.inside) return this.#someSet(test.list, view, (set) => method(items, "containsAny", set));
      const covered = this.#someSet(test.list, view, (set) => method(set, "containsAll", items));
      return allOf([negation(method(items, "isEmpty")), negation(covered)]);
    });
  }

  /** Whether a test holds of one of the sets that make up a list. Empty ones are left out: `[]` has no type. */
  #someSet(list: Expression, view: ViewName, test: (set: CedarCode) => CedarCode): CedarCode {
    const node = this.#resolve(list);
    const items = writtenItems(node, this.#resolve);
    if (items) return items.length > 0 ? test(cedar.setOf(items.map((item) => this.#scalar(item)))) : cedar.NO;
    if (node.op === "if") return this.#choice(node, (branch) => this.#someSet(branch, view, test));
    if (node.op === "concat") return anyOf(node.operands.map((part) => this.#someSet(part, view, test)));
    const name = attributeName(this.#path(node), view);
    return allOf([node.op === "definition" ? cedar.YES : cedar.hasAttribute(name), test(cedar.attribute(name))]);
  }
}

function setView(item: Type): ViewName {
  return `${item as ScalarType}s`;
}
