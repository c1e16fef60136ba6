import type { Type } from "../../ir/expression.js";
import { getOrInsert } from "../../ir/maps.js";
import { quote, quoteList } from "../../ir/print.js";
import type { DatalogConstant } from "./engine/syntax.js";

/** A variable of a quantifier. `type` is what its values are known to be, with no need to `read` them. */
export interface Binding {
  readonly term: string;
  readonly type: Type;
}

const LINE_WIDTH = 120;

export function constant(value: DatalogConstant): string {
  return Array.isArray(value) ? quoteList(value) : quote(value);
}

export function atom(relation: string, terms: readonly string[]): string {
  return terms.length > 0 ? `${relation}(${terms.join(", ")})` : relation;
}

/** The body of one rule, as it is being written. */
export class Conjunction {
  readonly bindings: Map<string, Binding>;
  private readonly literals: string[] = [];
  /** For each name in use, the next number to try after it. */
  private readonly names = new Map<string, number>();
  private readonly results = new Map<string, string>();

  constructor(bindings: Iterable<readonly [string, Binding]> = []) {
    this.bindings = new Map(bindings);
    for (const { term } of this.bindings.values()) this.names.set(term, 2);
  }

  add(literal: string, wanted = true): void {
    this.literals.push(wanted ? literal : `not ${literal}`);
  }

  /** A new variable, named after the hint as far as its characters allow. */
  variable(hint: string): string {
    const words = hint.slice(0, 40).match(/[A-Za-z][A-Za-z0-9]*/g) ?? ["value"];
    const stem = words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("");
    let name = stem;
    for (let number = this.names.get(stem) ?? 2; this.names.has(name); this.names.set(stem, ++number)) {
      name = `${stem}${number}`;
    }
    this.names.set(name, 2);
    return name;
  }

  /** The variable for the last column of a relation that has exactly one value for these inputs. */
  result(relation: string, inputs: readonly string[], hint: string): string {
    return getOrInsert(this.results, atom(relation, inputs), () => {
      const name = this.variable(hint);
      this.add(atom(relation, [...inputs, name]));
      return name;
    });
  }

  rule(head: string): string {
    if (this.literals.length === 0) return `${head}.`;
    const line = `${head} :- ${this.literals.join(", ")}.`;
    return line.length <= LINE_WIDTH ? line : `${head} :-\n  ${this.literals.join(",\n  ")}.`;
  }
}
