import { and } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import { alternatives } from "./conditions.js";
import type { Module } from "./module.js";
import type { Body } from "./syntax.js";
import { isArguments } from "./terms.js";

/** The argument whose presence the expression tests, if that is what it does. */
function argumentTested(node: Expression): string | undefined {
  const [read] = node.operands;
  return node.op === "has" && read?.op === "field" && isArguments(read.operands[0]) ? read.name : undefined;
}

/** Follows one chain of guards, and spares each the tests that the guards before it have settled. */
export class Knowledge {
  private readonly present = new Set<string | undefined>();

  /** The bodies of the next guard. */
  bodies(when: Expression, module: Module): Body[] {
    if (when.op === "and") {
      const open = when.operands.filter((operand) => !this.present.has(argumentTested(operand)));
      return alternatives(and(...open), true, module);
    }
    const bodies = alternatives(when, true, module);
    if (when.op !== "not") return bodies;
    const [required] = when.operands;
    const name = argumentTested(required);
    if (name !== undefined) this.present.add(name);
    if (required.op !== "closed" || !isArguments(required.operands[0])) return bodies;
    // Counting is much cheaper than iterating, and settles a call that has only its required arguments.
    const count = new Set(required.keys.filter((key) => this.present.has(key))).size;
    return bodies.map((body) => [`count(input.args) > ${count}`, ...body]);
  }
}
