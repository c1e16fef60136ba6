import type { Expression } from "../../ir/expression.js";
import type { ConditionOwner } from "../condition/scope.js";
import type { TermNode, TermOrigin } from "../condition/term.js";
import type { Compilation } from "./compilation.js";
import type { Needs } from "./facts.js";

/** What a condition is lowered for. */
export interface LoweringTarget extends ConditionOwner {
  readonly compilation: Compilation;
  readonly needs: Needs;
}

/** The state of lowering one condition. */
export interface Lowering extends LoweringTarget {
  readonly expressions: Map<TermNode, Expression>;
  /** By the variable of each quantifier. */
  readonly bindings: Map<TermNode, ItemBinding>;
  /** Those of the quantifiers around this part, outermost first. */
  readonly enclosing: readonly ItemBinding[];
  readonly visited: Set<TermOrigin>;
  /** The names that variables have taken. */
  readonly variables: Set<string>;
}

/** A name that no other variable of the condition has. */
export function freshVariable({ variables }: Lowering, wanted: string): string {
  let name = wanted;
  for (let suffix = variables.size + 1; variables.has(name); suffix++) name = `${wanted}_${suffix}`;
  variables.add(name);
  return name;
}

/** A quantifier's variable, and the figures of counters that its body looks up anew for each item. */
export interface ItemBinding {
  readonly variable: string;
  readonly list: Expression;
  readonly lookups: CounterLookup[];
}

/** `variable` is the one of `entries` whose key is `key`. Without a session, its value is `fresh`. */
export interface CounterLookup {
  readonly variable: string;
  readonly entries: Expression;
  readonly key: Expression;
  readonly fresh: Expression;
}
