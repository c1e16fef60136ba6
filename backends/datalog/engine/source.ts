import type { CodeCache, Procedure } from "./code-cache.js";
import type { LazyValue } from "./memory.js";
import type { Value } from "./view.js";

/** Gives the code for a value that stays the same through a query, as any function can write it. */
export type Steady = (source: SourceWriter) => string;

/** A value as generated code knows it: the same for all queries, the same through one query, or neither. */
export type Operand = { readonly constant: Value } | { readonly steady: Steady } | { readonly code: string };

/** Where the code of a conjunction stands. It runs straight down, and only a loop nests. */
export interface JoinFrame {
  /** The statement that gives up the present bindings. */
  backtrack: string;
  /** Whether code here can run more than once in a query. */
  repeated: boolean;
  openBlocks: number;
}

/**
 * The text of one JavaScript function. No string or number of the program is ever written into it: each is passed in.
 * So none can become code, and rules that differ only in their constants have the same text.
 */
export class SourceWriter {
  private readonly lines: string[] = [];
  private readonly locals: string[] = [];
  private readonly constants: Value[] = [];
  private readonly constantNames = new Map<Value, string>();
  private names = 0;
  private filling = false;

  constructor(private readonly parameters: readonly string[] = []) {}

  write(line: string): void {
    this.lines.push(line);
  }

  name(prefix: string): string {
    return `${prefix}${this.names++}`;
  }

  constant(value: Value): string {
    if (value === null || typeof value === "boolean") return String(value);
    // Numbers that happen to be equal get a name each, or that chance would change the text.
    const known = typeof value === "number" ? undefined : this.constantNames.get(value);
    if (known) return known;
    const name = `c${this.constants.push(value) - 1}`;
    this.constantNames.set(value, name);
    return name;
  }

  code(operand: Operand): string {
    if ("code" in operand) return operand.code;
    return "steady" in operand ? operand.steady(this) : this.constant(operand.constant);
  }

  /** Reads a cell. With `write`, an empty one is filled in place, which spares a call; but not the cells that it reads. */
  read(cell: LazyValue, write?: Steady): string {
    const name = this.constant(cell);
    if (!write || this.filling) return `${name}.read()`;
    this.filling = true;
    const filling = write(this);
    this.filling = false;
    return `(${name}.content !== undefined ? ${name}.content : ${name}.keep(${filling}))`;
  }

  /** Writes a block that `fill` may leave by its frame's `backtrack`. */
  block(repeated: boolean, fill: (frame: JoinFrame) => void): void {
    const label = this.name("block");
    const frame = { backtrack: `break ${label};`, repeated, openBlocks: 1 };
    this.write(`${label}: {`);
    fill(frame);
    this.write("}".repeat(frame.openBlocks));
  }

  require(condition: string, frame: JoinFrame): void {
    this.write(`if (!(${condition})) ${frame.backtrack}`);
  }

  /** Runs the rest of the frame once for each item of the array. */
  each(array: string, frame: JoinFrame): string {
    const [loop, items, index, item] = ["loop", "items", "index", "item"].map((prefix) => this.name(prefix));
    this.write(`${loop}: for (let ${items} = ${array}, ${index} = 0; ${index} < ${items}.length; ${index}++) {`);
    this.write(`const ${item} = ${items}[${index}] ?? null;`);
    frame.backtrack = `continue ${loop};`;
    frame.repeated = true;
    frame.openBlocks++;
    return item as string;
  }

  /** The value of pure code. In a loop it is not computed again while the operands that it reads stay the same. */
  compute(code: string, operands: readonly Operand[], frame: JoinFrame): Operand {
    const name = this.local("value");
    if (frame.repeated) {
      const pairs = operands.flatMap((operand) => ("code" in operand ? [[this.local("last"), operand.code]] : []));
      const changed = [`${name} === undefined`, ...pairs.map((pair) => pair.join(" !== "))].join(" || ");
      this.write(`if (${changed}) { ${[...pairs, [name, code]].map((pair) => pair.join(" = ")).join("; ")}; }`);
    } else this.write(`${name} = ${code};`);
    return { code: name };
  }

  link(cache: CodeCache): Procedure {
    const lines = [...this.locals.map((name) => `let ${name};`), ...this.lines];
    return cache.procedure(`(${this.parameters.join(", ")}) => {\n${lines.join("\n")}\n}`, this.constants);
  }

  /** A variable of the whole function, at first undefined. */
  private local(prefix: string): string {
    const name = this.name(prefix);
    this.locals.push(name);
    return name;
  }
}
