import type { Value } from "./view.js";

/** A value as generated code knows it. What is `stable` stays the same through one call of the function. */
export type Operand = { readonly constant: Value } | { readonly code: string; readonly stable: boolean };

/** One query. Its identity tells whether a remembered result is still good. */
export interface Query {
  readonly input: unknown;
}

export type Procedure = (query: Query, ...parameters: Value[]) => Value;

/** Compiled code by its text. */
export type CodeCache = Map<string, (constants: readonly Value[]) => Procedure>;

/** Where the code of a conjunction stands. It runs straight down, and only a loop nests. */
export interface Frame {
  /** The statement that gives up the present bindings. */
  backtrack: string;
  /** Whether code here can run more than once in a query. */
  repeated: boolean;
  openBlocks: number;
}

/**
 * The text of one JavaScript function. No constant of the program is ever written into it: each is passed in. So none
 * can become code, and rules that differ only in their constants share one compiled and optimised function.
 */
export class Source {
  private readonly lines: string[] = [];
  private readonly locals: string[] = [];
  private readonly constants: Value[] = [];
  private readonly constantNames = new Map<Value, string>();
  private readonly remembered = new Map<string, string>();
  /** Remembered values that are computed on every path to here. */
  private readonly certain = new Set<string>();
  private branched = false;
  private depth = 0;
  private names = 0;

  constructor(private readonly parameters: readonly string[]) {}

  write(line: string): void {
    this.lines.push(line);
  }

  name(prefix: string): string {
    return `${prefix}${this.names++}`;
  }

  /** A variable of the whole function, at first undefined. */
  local(prefix: string): string {
    const name = this.name(prefix);
    this.locals.push(name);
    return name;
  }

  constant(value: Value): string {
    if (value === null || typeof value === "boolean") return String(value);
    // Numbers that happen to be equal get a name each, or that chance would change the text.
    const known = typeof value === "number" ? undefined : this.constantNames.get(value);
    if (known) return known;
    const name = `c${this.constants.push(typeof value === "string" ? internalised(value) : value) - 1}`;
    this.constantNames.set(value, name);
    return name;
  }

  code(operand: Operand): string {
    return "code" in operand ? operand.code : this.constant(operand.constant);
  }

  /** Writes a block that `fill` may leave by its frame's `backtrack`. */
  block(repeated: boolean, fill: (frame: Frame) => void): void {
    const label = this.name("block");
    const frame = { backtrack: `break ${label};`, repeated, openBlocks: 1 };
    this.branched = this.depth++ > 0;
    this.write(`${label}: {`);
    fill(frame);
    this.write("}".repeat(frame.openBlocks));
    this.depth--;
    this.branched = true;
  }

  require(condition: string, frame: Frame): void {
    this.branched = true;
    this.write(`if (!(${condition})) ${frame.backtrack}`);
  }

  /** Runs the rest of the frame once for each item of the array. */
  each(array: string, frame: Frame): string {
    const [loop, items, index, item] = ["loop", "items", "index", "item"].map((prefix) => this.name(prefix));
    this.write(`${loop}: for (let ${items} = ${array}, ${index} = 0; ${index} < ${items}.length; ${index}++) {`);
    this.write(`const ${item} = ${items}[${index}] ?? null;`);
    frame.backtrack = `continue ${loop};`;
    frame.repeated = true;
    frame.openBlocks++;
    this.branched = true;
    return item as string;
  }

  /** The value of pure code. It is not computed again while the operands that it reads stay the same. */
  compute(code: string, operands: readonly Operand[]): Operand {
    const varying = operands.filter((operand) => "code" in operand && !operand.stable);
    if (varying.length > 0) {
      const name = this.local("value");
      const pairs = varying.map((operand) => [this.local("last"), this.code(operand)]);
      const changed = pairs.map((pair) => pair.join(" !== ")).join(" || ");
      this.write(`if (${changed}) { ${pairs.map((pair) => pair.join(" = ")).join("; ")}; ${name} = ${code}; }`);
      return { code: name, stable: false };
    }
    const name = this.remembered.get(code) ?? this.local("value");
    this.remembered.set(code, name);
    if (!this.certain.has(name)) this.write(`if (${name} === undefined) ${name} = ${code};`);
    if (!this.branched) this.certain.add(name);
    return { code: name, stable: true };
  }

  link(cache: CodeCache): Procedure {
    // `var`, because a closure checks at every read that a `const` has been set.
    const text = `"use strict";
${this.constants.map((_, index) => `var c${index} = constants[${index}];`).join("\n")}
return (${["query", ...this.parameters].join(", ")}) => {
${this.locals.map((name) => `let ${name};`).join(" ")}
${this.lines.join("\n")}
};`;
    const instantiate = cache.get(text) ?? (new Function("constants", text) as (constants: unknown) => Procedure);
    cache.set(text, instantiate);
    return instantiate(this.constants);
  }
}

/** The copy of a string that JavaScript keeps for property names, which it compares by address. */
function internalised(text: string): string {
  const holder: Record<string, null> = Object.create(null);
  holder[text] = null;
  return Object.keys(holder)[0] as string;
}
