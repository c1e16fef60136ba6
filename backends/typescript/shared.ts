import type { Expression, ParsedType, ParseShape } from "../../ir/expression.js";
import { getOrInsert } from "../../ir/maps.js";
import { uniqueNames } from "../naming.js";
import { type Code, commas, identifier, js } from "./code.js";
import type * as library from "./library/all.js";
import type { Call } from "./library/call.js";

export type Helper = keyof typeof library;

const PARSERS: Record<ParsedType | "time", Helper> = {
  time: "parseTime",
  url: "parseUrl",
  email: "parseEmail",
  path: "parsePath",
  shell: "parseShell",
};

function parsedTypes(shape: ParseShape): (keyof typeof PARSERS)[] {
  if ("values" in shape) return parsedTypes(shape.values);
  if ("as" in shape) return [shape.as];
  return "items" in shape ? parsedTypes(shape.items) : shape.fields.flatMap((field) => parsedTypes(field.shape));
}

/** The call, or a member of it. */
export type FunctionInput = keyof Call | "call";

/** A definition as a function. */
export interface Callable {
  readonly name: Code;
  readonly inputs: readonly FunctionInput[];
}

/** What the functions of one module share. Each part is declared when it is first used. */
export class ModuleScope {
  readonly helpers = new Set<Helper>();
  readonly declarations: Code[] = [];
  readonly callables = new Map<string, Callable>();
  readonly #constants = new Set<string>();
  readonly #parsers = new Map<string, Code>();
  readonly #parserName = uniqueNames();

  constructor(readonly definitions: ReadonlyMap<string, Expression>) {}

  /** The statement that takes the helpers from `library()`. It is asked for when all else is compiled. */
  helperImport(): Code {
    return js`const { ${commas([...this.helpers].sort().map(identifier))} } = library();`;
  }

  helper(name: Helper): Code {
    this.helpers.add(name);
    return identifier(name);
  }

  constant(name: string, value: () => Code): Code {
    if (!this.#constants.has(name)) {
      this.#constants.add(name);
      this.declarations.push(js`const ${identifier(name)} = ${value()};`);
    }
    return identifier(name);
  }

  parser(shape: ParseShape): Code {
    return getOrInsert(this.#parsers, JSON.stringify(shape), () => {
      const types = [...new Set(parsedTypes(shape))];
      const parsers = types.map((type) => js`${identifier(type)}: ${this.helper(PARSERS[type])}`);
      const name = this.#parserName(`${types.join("_")}Parser`);
      return this.constant(name, () => js`${this.helper("parserOf")}(${shape}, { ${commas(parsers)} })`);
    });
  }
}
