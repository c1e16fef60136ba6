import type { Tool } from "../../ir/policy.js";
import { block, type Code, commas, identifier, js, lines } from "./code.js";
import { guardStatements } from "./guards.js";
import type { FunctionInput, ModuleScope } from "./shared.js";
import { declareConstants, fill } from "./template.js";

/** Tools that have the same guards. */
export type Alike = readonly [Tool, ...Tool[]];

export interface Checks {
  readonly inputs: readonly FunctionInput[];
  /** The decision of the tool's `check`, from the inputs. */
  readonly run: Code;
  readonly statements: readonly Code[];
}

/** The statements that make `check` serve the tools. */
export function register([{ name, glob }, ...others]: Alike, check: Code): Code {
  if (glob) return js`globs.push({ parts: ${name.split("*")}, check: ${check} });`;
  const aliases = others.map((other) => js`tools.set(${other.name}, tools.get(${name}));`);
  return lines([js`tools.set(${name}, ${check});`, ...aliases]);
}

/** A function for each tool: the easiest form to read, and the fastest while all of them fit the processor's caches. */
export function toolFunctions(shared: ModuleScope, groups: readonly Alike[]): Checks {
  const compiled = groups.map((tools) => ({ tools, ...guardStatements(shared, tools[0].guards) }));
  const inputs = [...new Set(compiled.flatMap(({ frame }) => [...frame.inputs]))].sort();
  const statements = compiled.map(({ tools, frame: { holes }, statements: body }) => {
    const check = js`(${commas(inputs.map(identifier))}) => ${fill(block(body), holes.all)}`;
    return block([...declareConstants(holes.all), register(tools, check)]);
  });
  return { inputs, run: js`check(${commas(inputs.map(identifier))})`, statements };
}
