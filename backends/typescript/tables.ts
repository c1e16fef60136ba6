import { isLiteral } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";
import { getOrInsert } from "../../ir/maps.js";
import type { Guard } from "../../ir/policy.js";
import { visit } from "../../ir/traverse.js";
import { snakeName, uniqueNames } from "../naming.js";
import { paramGuards } from "../param-guards.js";
import { type Code, commas, identifier, js, lines } from "./code.js";
import { Translator } from "./expression.js";
import { Frame, MOST_NAMES_IN_A_PASS } from "./frame.js";
import { type Alike, type Checks, register } from "./functions.js";
import { decisionCode, guardComments } from "./guards.js";
import type { ModuleScope } from "./shared.js";
import { fill, type Hole } from "./template.js";

/** Conditions whose code differs only in its holes. */
interface Shape {
  readonly name: Code;
  readonly body: Code;
  readonly holes: readonly Hole[];
  /** For each hole, whether it is passed in. */
  readonly isPassed: boolean[];
}

/** After its operators, as in `when_not_ends_with`, since guards on other params share it. */
function shapeName(condition: Expression): string {
  const words = ["when"];
  visit(condition, (node) => {
    if (node.op === "definition") words.push(node.name);
    else if (node.operands.length > 0 && node.op !== "field") words.push(node.op);
  });
  return snakeName(words.join(" "));
}

class Conditions {
  readonly #shapes = new Map<string, Shape>();
  readonly #unique = uniqueNames();

  constructor(private readonly shared: ModuleScope) {}

  /** The condition's code can be had once all are added, and it is known in what they differ. */
  add(condition: Expression): () => Code {
    const frame = new Frame(this.shared, [condition], { takesCall: true });
    const body = frame.body(new Translator(frame).code(condition));
    const holes = frame.holes.all;
    const shape = getOrInsert(this.#shapes, body.text, () => ({
      name: identifier(this.#unique(shapeName(condition))),
      body,
      holes,
      isPassed: holes.map(({ kind }) => kind === "constant"),
    }));
    for (const [index, { value }] of holes.entries())
      shape.isPassed[index] ||= value.text !== shape.holes[index]?.value.text;
    return () => {
      const passed = holes.filter((_, index) => shape.isPassed[index]);
      return passed.length > 0 ? js`${shape.name}(${commas(passed.map(({ value }) => value))})` : shape.name;
    };
  }

  declarations(): Code[] {
    return [...this.#shapes.values()].map(({ name, body, holes, isPassed }) => {
      const passed = holes.filter((_, index) => isPassed[index]);
      const maker = passed.length > 0 ? js`(${commas(passed.map((hole) => hole.name))}) => ` : js``;
      return js`const ${name} = ${maker}(call) => ${fill(body, holes, new Set(passed))};`;
    });
  }
}

/** A table of guards for each tool, over the few conditions that they all share. Its code stays hot at any size. */
export function toolTables(shared: ModuleScope, groups: readonly Alike[]): Checks {
  const conditions = new Conditions(shared);
  const tables = groups.map((tools) => {
    const [tool] = tools;
    const end = tool.guards.findIndex(({ when }) => isLiteral(when, true));
    const guards = tool.guards.slice(0, end);
    const tests = paramGuards(guards, MOST_NAMES_IN_A_PASS);
    const rows = guards.map((guard) => {
      const test = tests.get(guard);
      return { guard, when: test ? commas(test.map((part) => js`${part}`)) : conditions.add(guard.when) };
    });
    return { tools, rows, last: tool.guards[end] as Guard };
  });
  const statements = tables.map(({ tools, rows, last }) => {
    const written = rows.flatMap(({ guard, when }) => {
      const row = js`[${decisionCode(shared, guard.decision)}, ${typeof when === "function" ? when() : when}],`;
      return [...guardComments(guard), row].map((line) => js`  ${line}`);
    });
    const opening = js`new ${shared.helper("Table")}(() => [`;
    return register(tools, lines([opening, ...written, js`], ${decisionCode(shared, last.decision)})`]));
  });
  return {
    inputs: ["call"],
    run: js`check.decide(call)`,
    statements: [lines(conditions.declarations()), ...statements],
  };
}
