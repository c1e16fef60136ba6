import type { Expression } from "../../ir/expression.js";
import { visit } from "../../ir/traverse.js";
import { block, type Code, commas, identifier, js } from "./code.js";
import type { Helper, Shared } from "./shared.js";
import { Holes } from "./template.js";

/** The input that holds what a decision has parsed. The others are the request and its fields. */
export const PARSED = "parsed";

/** Past this many names, looking each one up beats comparing every key with all of them. */
const MOST_NAMES_IN_A_PASS = 32;

export function isArgs(node: Expression): boolean {
  return node.op === "field" && node.name === "args" && node.operands[0].op === "request";
}

/**
 * Copies own members into variables, in one pass. Engines make such a loop fast for objects of any layout, where
 * reading by name slows down once many layouts have been seen.
 */
export function readMembers(object: Code, members: readonly { key: Code; variable: Code }[], otherwise?: Code): Code {
  const branches = members.map(({ key, variable }) => js`if (key === ${key}) ${variable} = ${object}[key];`);
  if (otherwise) branches.push(otherwise);
  return js`for (const key in ${object}) ${block([
    js`if (!hasOwnProperty.call(${object}, key)) continue;`,
    ...branches.map((branch, index) => (index === 0 ? branch : js`else ${branch}`)),
  ])}`;
}

/** One generated function: its inputs, its variables and its holes. */
export class Frame {
  readonly shared: Shared;
  readonly holes: Holes;
  readonly inputs = new Set<string>();
  /** The variable of each argument, where they are all read in one pass at the start. */
  readonly argumentVariables = new Map<string, Code>();
  readonly #uses = new Map<string, number>();
  readonly #remembered = new Map<string, Code>();
  #hasPass = false;
  #asksForOthers = false;

  constructor(shared: Shared, body: readonly Expression[], prefix?: string) {
    this.shared = shared;
    this.holes = new Holes(prefix);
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
    this.#hasPass = (this.#hasPass || names.size > 1) && names.size <= MOST_NAMES_IN_A_PASS;
    if (this.#hasPass) for (const name of names) this.#addArgument(name);
  }

  helper(name: Helper): Code {
    return this.shared.helper(name);
  }

  input(name: string): Code {
    this.inputs.add(name);
    return identifier(name);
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
  remember(key: string, value: Code): Code {
    const variable = this.#remembered.get(key) ?? identifier(`known${this.#remembered.size + 1}`);
    this.#remembered.set(key, variable);
    return js`(${variable} ??= ${value})`;
  }

  /** The statements that set up the variables. It comes after all else is compiled. */
  prologue(): Code[] {
    const variables = [...this.argumentVariables.values(), ...this.#remembered.values()];
    if (this.#asksForOthers) variables.push(js`hasOtherArguments = false`);
    const declaration = variables.length > 0 ? [js`let ${commas(variables)};`] : [];
    if (!this.#hasPass) return declaration;
    const members = [...this.argumentVariables].map(([name, variable]) => ({
      key: this.holes.value("param", js`${name}`),
      variable,
    }));
    const otherwise = this.#asksForOthers ? js`if (args[key] != null) hasOtherArguments = true;` : undefined;
    return [...declaration, readMembers(this.input("args"), members, otherwise)];
  }

  #addArgument(name: string): void {
    const numbered = identifier(`arg${this.argumentVariables.size + 1}`);
    const named = /^\w+$/.test(name) ? identifier(`arg_${name}`) : numbered;
    this.argumentVariables.set(name, this.holes.label(named, numbered));
  }
}
