import { choose, FALSE, field, REQUEST, TRUE, variable } from "../../ir/construct.js";
import { type Expression, type ExpressionOf, type Scalar, type Type, typeOf } from "../../ir/expression.js";
import type { TestOperator, ValueOperator } from "../../ir/operators.js";
import { freeVariables, requestPath, substitute } from "../../ir/traverse.js";
import { atom, type Binding, Conjunction, constant } from "./clause.js";
import { alternatives, isOrdered, isScalarLiteral, isSimple, knownItemType } from "./forms.js";
import { isRequestField, typeName, viewName } from "./views.js";

/** The relations that a program writes once for all its guards. */
export interface SharedRelations {
  resolve(node: Expression): Expression;
  definition(name: string): string;
  tableFor(list: Expression): string | undefined;
  table(values: readonly Scalar[]): string;
}

type Bindings = readonly (readonly [string, Binding])[];

/**
 * Turns the expression of one guard or definition into rules. Every value is total, as in the IR, so a negation only
 * ever covers a test: `and` is a body, `or` several rules, and what is nested gets a relation of its own.
 */
export class Translation {
  /** The rules asked for, then those of their parts. */
  private readonly sections: string[][] = [[]];

  constructor(
    private readonly partPrefix: string,
    private readonly shared: SharedRelations,
  ) {}

  lines(): string[] {
    return this.sections.flat();
  }

  /** Rules by which `head` holds exactly when the condition does. */
  holdsWhen(head: string, condition: Expression, bindings: Bindings = [], wanted = true, section = 0): void {
    for (const [alternative, sign] of alternatives(condition, wanted)) {
      const clause = new Conjunction(bindings);
      this.require(alternative, sign, clause, true);
      this.sections[section]?.push(clause.rule(head));
    }
  }

  /** Rules by which the relation has one row: the value. */
  hasValue(relation: string, value: Expression, bindings: Bindings = [], section = 0): void {
    const inputs = termsOf(bindings);
    if (value.op !== "if") {
      this.valueRule(relation, inputs, value, new Conjunction(bindings), section);
      return;
    }
    const [condition, ifTrue, ifFalse] = value.operands;
    const named = isSimple(condition) ? undefined : this.part(condition, true, new Conjunction(bindings));
    for (const wanted of [true, false]) {
      const clause = new Conjunction(bindings);
      if (named) clause.add(named, wanted);
      else this.require(condition, wanted, clause, false);
      this.valueRule(relation, inputs, wanted ? ifTrue : ifFalse, clause, section);
    }
  }

  private valueRule(
    relation: string,
    inputs: readonly string[],
    value: Expression,
    clause: Conjunction,
    section: number,
  ): void {
    const head = atom(relation, [...inputs, this.value(value, clause)]);
    this.sections[section]?.push(clause.rule(head));
  }

  /** Adds literals that hold when the condition is as wanted. Only the `last` may loop, or loops would multiply. */
  private require(node: Expression, wanted: boolean, clause: Conjunction, last: boolean): void {
    const values = (): string[] => this.operands(node, clause);
    switch (node.op) {
      case "not":
        this.require(node.operands[0], !wanted, clause, last);
        return;
      case "literal":
        if (node.value !== wanted) clause.add("true = false");
        return;
      case "and":
      case "or":
        if (wanted !== (node.op === "and")) clause.add(this.part(node, wanted, clause));
        else {
          node.operands.forEach((operand, index) => {
            this.require(operand, wanted, clause, last && index === node.operands.length - 1);
          });
        }
        return;
      case "all":
      case "exists":
      case "closed": {
        const searches = node.op === "exists";
        if (wanted !== searches || !last) clause.add(this.part(node, searches, clause), wanted === searches);
        else if (node.op === "closed") this.requireOtherKey(node, clause);
        else this.requireItem(node, clause);
        return;
      }
      case "definition":
        clause.add(this.shared.definition(node.name), wanted);
        return;
      case "has":
        clause.add(`${values()[0]} ${wanted ? "!=" : "="} null`);
        return;
      case "equals":
        clause.add(values().join(wanted ? " = " : " != "));
        return;
      case "less":
      case "atMost": {
        const [holds, fails] = node.op === "less" ? [" < ", " >= "] : [" <= ", " > "];
        if (!wanted && node.operands.every(isOrdered)) clause.add(values().join(fails));
        else clause.add(values().join(holds), wanted);
        return;
      }
      case "field":
      case "variable":
      case "at":
      case "if":
        clause.add(`${this.value(node, clause)} ${wanted ? "=" : "!="} true`);
        return;
      case "is":
        clause.add(atom(`is_${node.kind}`, values()), wanted);
        return;
      case "matches":
      case "glob":
        clause.add(atom(node.op, [...values(), constant(node.pattern)]), wanted);
        return;
      case "in": {
        const [item, table] = [this.value(node.operands[0], clause), this.shared.tableFor(node.operands[1])];
        clause.add(table ? atom(table, [item]) : atom("item", [this.value(node.operands[1], clause), item]), wanted);
        return;
      }
      case "parses": {
        const inputs = [...values(), this.parsed(node, clause), constant(JSON.stringify(node.shape))];
        clause.add(atom("wholly_parsed", inputs), wanted);
        return;
      }
      case "reaches":
        clause.add(atom(this.leadingTo(node), [this.value(node.operands[1], clause)]), wanted);
        return;
      default:
        clause.add(atom(viewName(node.op as Exclude<typeof node.op, ValueOperator>), values()), wanted);
    }
  }

  /** An item for which the condition of an `exists` holds, or that of an `all` fails. */
  private requireItem(node: ExpressionOf<"all" | "exists">, clause: Conjunction): void {
    const [list, condition] = node.operands;
    const table = this.shared.tableFor(list);
    const inputs = table ? [] : [this.value(list, clause)];
    const term = clause.variable(node.variable);
    clause.add(atom(table ?? "item", [...inputs, term]));
    clause.bindings.set(node.variable, { term, type: knownItemType(this.shared.resolve(list)) });
    this.require(condition, node.op === "exists", clause, true);
  }

  private requireOtherKey({ operands: [of], keys }: ExpressionOf<"closed">, clause: Conjunction): void {
    const [dict, key] = [this.value(of, clause), clause.variable("key")];
    clause.add(atom("key", [dict, key]));
    if (keys.length > 0) clause.add(atom(this.shared.table(keys), [key]), false);
    clause.add(atom("field", [dict, key, "null"]), false);
  }

  /** The relation of all nodes that lead to the goal, found backwards from it. */
  private leadingTo({ operands: [edges], to }: ExpressionOf<"reaches">): string {
    if (freeVariables(edges).length > 0) throw new Error("The edges of a graph cannot depend on a variable.");
    const { name, section } = this.newPart(0, false);
    const clause = new Conjunction();
    const [list, edge] = [this.value(edges, clause), clause.variable("edge")];
    clause.add(atom("item", [list, edge]));
    const ends = ["from", "to"].map((end) => clause.result("field", [edge, constant(end)], end));
    this.sections[section]?.push(
      clause.rule(atom(`${name}_edge`, ends)),
      `${name}_reaches(${constant(to)}).`,
      `${name}_reaches(From) :- ${name}_reaches(To), ${name}_edge(From, To).`,
    );
    return `${name}_reaches`;
  }

  /** Adds the literals that compute a value, and gives its term. */
  private value(node: Expression, clause: Conjunction): string {
    switch (node.op) {
      case "literal":
        return constant(node.value);
      case "request":
        return clause.result("request", [], "request");
      case "variable": {
        const { term, type } = clause.bindings.get(node.name) as Binding;
        return typeName(type) === typeName(node.type) ? term : read(term, node.type, clause);
      }
      case "field":
        return this.field(node, clause);
      case "list":
        return this.list(node.operands, clause);
      case "canonical":
        return clause.result("canonical", [this.value(node.operands[0], clause), constant(node.names)], "name");
      case "at":
        return this.at(node, clause);
      case "filter":
      case "map":
        return this.derived(node, clause);
      case "calendar": {
        const inputs = [this.value(node.operands[0], clause), constant(node.zone), constant(node.part)];
        return clause.result("calendar", inputs, node.part);
      }
      case "parse":
        return read(this.parsed(node, clause), node.type, clause);
      case "if":
        return this.choice(node, clause);
      default: {
        if (typeOf(node) === "bool") return this.value(choose(node, TRUE, FALSE), clause);
        if (node.op === "definition") return clause.result(this.shared.definition(node.name), [], node.name);
        const name = viewName(node.op as Exclude<typeof node.op, TestOperator>);
        return clause.result(name, this.operands(node, clause), name);
      }
    }
  }

  private at({ operands: [container, key], type }: ExpressionOf<"at">, clause: Conjunction): string {
    const inputs = [this.value(container, clause), this.value(key, clause)];
    if (type !== "number" || typeOf(container) === "data")
      return read(clause.result("at", inputs, "item"), type, clause);
    // A number that was computed may lie past ±2^53.
    return clause.result("number_at", inputs, "item");
  }

  private derived(node: ExpressionOf<"filter" | "map">, clause: Conjunction): string {
    const writtenOut = (inner: Expression): Expression | undefined =>
      inner.op === "definition" ? substitute(this.shared.resolve(inner), writtenOut) : undefined;
    const bindings = freeBindings(node, clause);
    const variables = bindings.map(([name, { type }]) => variable(name, type));
    const values = this.list(variables, clause);
    const json = JSON.stringify({
      variables: bindings.map(([name]) => name),
      expression: substitute(node, writtenOut),
    });
    return clause.result("derived", [this.value(REQUEST, clause), values, constant(json)], "list");
  }

  private choice(node: ExpressionOf<"if">, clause: Conjunction): string {
    const [condition, ...branches] = node.operands;
    const bindings = freeBindings(node, clause);
    const inputs = termsOf(bindings);
    if (freeBindings(condition, clause).length === 0) {
      const { name, section } = this.newPart(inputs.length, true);
      this.hasValue(name, node, bindings, section);
      return clause.result(name, inputs, "chosen");
    }
    // What depends on a variable is not remembered. Asked once for each branch, nested choices would take 2^n steps.
    const [open, values] = [this.newPart(inputs.length, true), this.newPart(inputs.length + 1, true)];
    this.holdsWhen(atom(open.name, [...inputs, "1"]), condition, bindings, true, open.section);
    this.holdsWhen(atom(open.name, [...inputs, "2"]), TRUE, bindings, true, open.section);
    for (const [index, value] of branches.entries()) {
      this.valueRule(values.name, [...inputs, String(index + 1)], value, new Conjunction(bindings), values.section);
    }
    const [branch, each] = [clause.variable("branch"), clause.variable("open")];
    clause.add(`${branch} = min ${each} : ${atom(open.name, [...inputs, each])}`);
    return clause.result(values.name, [...inputs, branch], "chosen");
  }

  /** Joined by halves, so that a long one is neither slow nor deep. */
  private list(items: readonly Expression[], clause: Conjunction): string {
    if (items.every(isScalarLiteral)) return `[${items.map((item) => this.value(item, clause)).join(", ")}]`;
    if (items.length === 1) return clause.result("singleton", [this.value(items[0] as Expression, clause)], "list");
    const halves = [items.slice(0, items.length / 2), items.slice(items.length / 2)];
    const lists = halves.map((half) => this.list(half, clause));
    return clause.result("concat", lists, "list");
  }

  private operands({ operands }: Expression, clause: Conjunction): string[] {
    return operands.map((operand) => this.value(operand, clause));
  }

  private field({ operands: [of], name, type }: ExpressionOf<"field">, clause: Conjunction): string {
    const path = requestPath(of);
    if (path?.length === 0 && isRequestField(name)) return read(clause.result(name, [], name), type, clause);
    const isArgument = path?.length === 1 && path[0] === "args";
    const [relation, inputs] = isArgument
      ? ["arg", [constant(name)]]
      : ["field", [this.value(of, clause), constant(name)]];
    if (type === "data") return clause.result(relation, inputs, name);
    return clause.result(`${relation}_as`, [...inputs, constant(typeName(type))], name);
  }

  private parsed({ operands: [of], shape }: ExpressionOf<"parse" | "parses">, clause: Conjunction): string {
    const inputs = [this.value(of, clause), this.value(field(REQUEST, "context"), clause)];
    return clause.result("parse", [...inputs, constant(JSON.stringify(shape))], "parsed");
  }

  /** Gives the atom of a new relation that holds when the condition is as wanted. */
  private part(condition: Expression, wanted: boolean, clause: Conjunction): string {
    const bindings = freeBindings(condition, clause);
    const { name, section } = this.newPart(bindings.length, false);
    const head = atom(name, termsOf(bindings));
    this.holdsWhen(head, condition, bindings, wanted, section);
    return head;
  }

  private newPart(inputs: number, hasResult: boolean): { name: string; section: number } {
    const section = this.sections.length;
    const name = `${this.partPrefix}_${section}`;
    const modes = [..."+".repeat(inputs), ...(hasResult ? ["-"] : [])];
    this.sections.push(inputs > 0 ? [`.demand ${atom(name, modes)}`] : []);
    return { name, section };
  }
}

function freeBindings(node: Expression, { bindings }: Conjunction): Bindings {
  if (bindings.size === 0) return [];
  const free = new Set(freeVariables(node));
  return [...bindings].filter(([name]) => free.has(name));
}

function termsOf(bindings: Bindings): string[] {
  return bindings.map(([, { term }]) => term);
}

function read(term: string, type: Type, clause: Conjunction): string {
  if (type === "data") return term;
  return clause.result("read", [term, constant(typeName(type))], `${term} ${typeof type === "object" ? "list" : type}`);
}
