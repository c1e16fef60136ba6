import type { Expression } from "../../ir/expression.js";
import { getOrInsert } from "../../ir/maps.js";
import { visit } from "../../ir/traverse.js";
import { uniqueNames } from "../naming.js";
import { isArgs } from "../param-guards.js";
import { block, type Code, commas, identifier, js } from "./code.js";
import type { FunctionInput, Helper, ModuleScope } from "./shared.js";
import { Holes } from "./template.js";

/** Past this many names, looking each one up beats comparing every key with all of them. */
export const MOST_NAMES_IN_A_PASS = 32;

/** One generated function: its inputs, its variables and its holes. */
export class Frame {
  readonly shared: ModuleScope;
  readonly holes: Holes;
  readonly inputs = new Set<FunctionInput>();
  /** The variable of each argument, where they are all read in one pass at the start. */
  readonly argumentVariables = new Map<string, Code>();
  readonly #uses = new Map<string, number>();
  readonly #remembered = new Map<string, Code>();
  readonly #name = uniqueNames();
  #hasPass = false;
  #hasTemporary = false;
  #asksForOthers = false;
  readonly takesCall: boolean;

  /** With `takesCall` its one parameter is the call. `prefix` starts the names of its constants. */
  constructor(shared: ModuleScope, body: readonly Expression[], { prefix = "", takesCall = false } = {}) {
    this.shared = shared;
    this.holes = new Holes(prefix);
    this.takesCall = takesCall;
    const names = new Set<string>();
    const survey = (node: Expression): void => {
      if (node.op === "definition") this.#uses.set(node.name, (this.#uses.get(node.name) ?? 0) + 1);
      else if (node.op === "field" && isArgs(node.operands[0])) names.add(node.name);
      else if (node.op === "closed" && isArgs(node.operands[0])) {
        this.#hasPass = true;
        for (const key of node.keys) names.add(key);
      }
    };
    for (const expression of body) visit(expression, survey);
    this.#hasPass = !takesCall && (this.#hasPass || names.size > 1) && names.size <= MOST_NAMES_IN_A_PASS;
    if (this.#hasPass) for (const name of names) this.#addArgument(name);
  }

  helper(name: Helper): Code {
    return this.shared.helper(name);
  }

  input(name: FunctionInput): Code {
    this.inputs.add(name);
    return this.takesCall && name !== "call" ? js`call.${identifier(name)}` : identifier(name);
  }

  /** Whether `args` has a member that has no variable. Undefined where there is no pass to tell. */
  hasOtherArguments(): Code | undefined {
    this.#asksForOthers = this.#hasPass;
    return this.#hasPass ? js`hasOtherArguments` : undefined;
  }

  isRepeated(definition: string): boolean {
    return (this.#uses.get(definition) ?? 0) > 1;
  }

  /** Computes a value that depends on no loop at most once, at the first place that needs it. */
  remember(key: string, stem: string, value: Code): Code {
    const variable = getOrInsert(this.#remembered, key, () => identifier(this.#name(stem)));
    return js`(${variable} ??= ${value})`;
  }

  /** A variable for a value that is compared several times in a row. */
  temporary(): Code {
    this.#hasTemporary = true;
    return js`sought`;
  }

  /** The statements that set up the variables. It comes after all else is compiled. */
  prologue(): Code[] {
    const variables = [...this.argumentVariables.values(), ...this.#remembered.values()];
    if (this.#hasTemporary) variables.push(js`sought`);
    if (this.#asksForOthers) variables.push(js`hasOtherArguments = false`);
    const declaration = variables.length > 0 ? [js`let ${commas(variables)};`] : [];
    return this.#hasPass ? [...declaration, this.#pass()] : declaration;
  }

  /** The body of an arrow function that gives `result`. */
  body(result: Code): Code {
    const prologue = this.prologue();
    return prologue.length > 0 ? block([...prologue, js`return ${result};`]) : result;
  }

  /** Engines make such a loop fast for objects of any layout, and it finds the undeclared members on its way. */
  #pass(): Code {
    const branches = [...this.argumentVariables].map(
      ([name, variable]) => js`if (key === ${name}) ${variable} = args[key];`,
    );
    if (this.#asksForOthers) branches.push(js`if (args[key] != null) hasOtherArguments = true;`);
    return js`for (const key in ${this.input("args")}) ${block([
      js`if (!${this.helper("isOwnKey")}(args, key)) continue;`,
      ...branches.map((branch, index) => (index === 0 ? branch : js`else ${branch}`)),
    ])}`;
  }

  #addArgument(name: string): void {
    const variable = /^\w+$/.test(name) ? `arg_${name}` : `arg${this.argumentVariables.size + 1}`;
    this.argumentVariables.set(name, identifier(variable));
  }
}
