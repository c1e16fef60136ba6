import type { Tool } from "../../ir/policy.js";
import { block, type Code, commas, identifier, js } from "./code.js";
import { Frame } from "./frame.js";
import { guardStatements } from "./guards.js";
import type { FunctionInput, ModuleScope } from "./shared.js";
import { declareConstants, fill } from "./template.js";

/** Tools that have the same guards. */
export type Alike = readonly [Tool, ...Tool[]];

/** Gives the statements that make `check` serve the tools. */
export type Register = (tools: Alike, check: Code) => Code;

export interface Checks {
  readonly inputs: readonly FunctionInput[];
  /** The decision of the tool's `check`, from the inputs. */
  readonly run: Code;
  readonly statements: readonly Code[];
}

/** A function for each tool: the easiest form to read, and the fastest while all of them fit the processor's caches. */
export function toolFunctions(shared: ModuleScope, groups: readonly Alike[], register: Register): Checks {
  const compiled = groups.map((tools) => {
    const [tool] = tools;
    const frame = new Frame(
      shared,
      tool.guards.map((guard) => guard.when),
    );
    return { tools, frame, body: block(guardStatements(frame, tool.guards)) };
  });
  const inputs = [...new Set(compiled.flatMap(({ frame }) => [...frame.inputs]))].sort();
  const statements = compiled.map(({ tools, frame: { holes }, body }) => {
    const check = js`(${commas(inputs.map(identifier))}) => ${fill(body, holes.all)}`;
    return block([...declareConstants(holes.all), register(tools, check)]);
  });
  return { inputs, run: js`check(${commas(inputs.map(identifier))})`, statements };
}
