import { and, equals, exists, not, or } from "../ir/construct.js";
import type { Expression } from "../ir/expression.js";

export interface Side {
  /** The test itself, or its negation, or its boundary. */
  readonly test: Expression;
  /** That, at a point where evaluation comes to it. */
  readonly goal: Expression;
}

/** Each side of each test in a condition. A comparison has a third: both operands equal. */
export function sidesOf(node: Expression, reach: (goal: Expression) => Expression = (goal) => goal): Side[] {
  const after = (earlier: Expression) => (goal: Expression) => reach(and(earlier, goal));
  switch (node.op) {
    case "literal":
      return [];
    case "not":
      return sidesOf(node.operands[0], reach);
    case "and":
    case "or":
      return node.operands.flatMap((operand, index) => {
        const earlier = node.operands.slice(0, index);
        return sidesOf(operand, (goal) => after(node.op === "and" ? and(...earlier) : not(or(...earlier)))(goal));
      });
    case "if": {
      const [condition, ifTrue, ifFalse] = node.operands;
      return [
        ...sidesOf(condition, reach),
        ...sidesOf(ifTrue, after(condition)),
        ...sidesOf(ifFalse, after(not(condition))),
      ];
    }
    default: {
      const isComparison = node.op === "less" || node.op === "atMost";
      const tests = [node, not(node), ...(isComparison ? [equals(...node.operands)] : [])];
      const inner =
        node.op === "all" || node.op === "exists"
          ? sidesOf(node.operands[1], (goal) => reach(exists(node.operands[0], node.variable, goal)))
          : [];
      return [...tests.map((test) => ({ test, goal: reach(test) })), ...inner];
    }
  }
}
