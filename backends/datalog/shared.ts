import { type Expression, type Scalar, typeOf } from "../../ir/expression.js";
import { getOrInsert } from "../../ir/maps.js";
import { definitionsOf, type Policy } from "../../ir/policy.js";
import { resolveDefinition } from "../../ir/traverse.js";
import { snakeName, uniqueNames } from "../naming.js";
import { constant } from "./clause.js";
import { type SharedRelations, Translation } from "./translate.js";

/** The tables and definitions that guards use. Each is written once, and only if it is used. */
export class SharedDefinitions implements SharedRelations {
  private readonly definitions: ReadonlyMap<string, Expression>;
  private readonly used = new Set<string>();
  /** By the array itself, which spares a long one being read at every use, and by its text. */
  private readonly tableNames = new Map<readonly Scalar[] | string, string>();
  private readonly tables: string[] = [];
  private readonly unique = uniqueNames();

  constructor(policy: Policy) {
    this.definitions = definitionsOf(policy);
  }

  /** What an expression stands for, if it is a definition. */
  resolve(node: Expression): Expression {
    return resolveDefinition(node, this.definitions);
  }

  definition(name: string): string {
    this.used.add(name);
    return `let_${name}`;
  }

  /** The relation of a list's items, if they are literal and there are any. */
  tableFor(list: Expression): string | undefined {
    const resolved = this.resolve(list);
    if (resolved.op !== "literal" || !Array.isArray(resolved.value) || resolved.value.length === 0) return undefined;
    return this.table(resolved.value, list.op === "definition" ? list.name : undefined);
  }

  table(values: readonly Scalar[], title?: string): string {
    const add = (): string => {
      const name = this.unique(`in_${title ?? (snakeName(values.slice(0, 3).join(" ")) || "list")}`);
      this.tables.push(values.map((value) => `${name}(${constant(value)}).`).join("\n"));
      return name;
    };
    return getOrInsert(this.tableNames, values, () => getOrInsert(this.tableNames, JSON.stringify(values), add));
  }

  /** To be asked for last, when all uses are known. */
  paragraphs(): string[] {
    const definitions: string[] = [];
    // The set grows as definitions use others.
    for (const name of this.used) {
      const value = this.definitions.get(name) as Expression;
      const translation = new Translation(`part_${name}`, this);
      if (typeOf(value) === "bool") translation.holdsWhen(this.definition(name), value);
      else translation.hasValue(this.definition(name), value);
      definitions.push(translation.lines().join("\n"));
    }
    return [...titled("Definitions", definitions), ...titled("Tables", this.tables)];
  }
}

export function titled(title: string, paragraphs: readonly string[]): string[] {
  return paragraphs.length > 0 ? [`%%% ${title}`, ...paragraphs] : [];
}
