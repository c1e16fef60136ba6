import type { Tool } from "../../ir/policy.js";
import { block, type Code, commas, identifier, js } from "./code.js";
import { Frame } from "./frame.js";
import { guardStatements } from "./guards.js";
import type { Input, Shared } from "./shared.js";
import { declareConstants, fill } from "./template.js";

/** Gives the statement that makes `check` serve the tool. */
export type Register = (tool: Tool, check: Code) => Code;

export interface Checks {
  readonly inputs: readonly Input[];
  /** The decision of the tool's `check`, from the inputs. */
  readonly run: Code;
  readonly statements: readonly Code[];
}

/** A function for each tool: the easiest form to read, and the fastest while all of them fit the processor's caches. */
export function toolFunctions(shared: Shared, tools: readonly Tool[], register: Register): Checks {
  const compiled = tools.map((tool) => {
    const frame = new Frame(
      shared,
      tool.guards.map((guard) => guard.when),
    );
    return { tool, frame, body: block(guardStatements(frame, tool.guards)) };
  });
  const inputs = [...new Set(compiled.flatMap(({ frame }) => [...frame.inputs]))].sort();
  const statements = compiled.map(({ tool, frame: { holes }, body }) => {
    const check = js`(${commas(inputs.map(identifier))}) => ${fill(body, holes.all)}`;
    return block([...declareConstants(holes.all), register(tool, check)]);
  });
  return { inputs, run: js`check(${commas(inputs.map(identifier))})`, statements };
}
