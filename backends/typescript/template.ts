import { uniqueNames } from "../naming.js";
import { Code, identifier, isWord, js } from "./code.js";

/**
 * A place in a function's code that depends on the manifest's names and values. Conditions whose code differs only in
 * its holes can share one function.
 *
 * - `value` is written in place, or passed in.
 * - `constant` is made once, outside the function.
 * - `member` is a property access.
 */
export interface Hole {
  readonly kind: "value" | "constant" | "member";
  readonly name: Code;
  readonly value: Code;
}

/** Quoted text never holds a bare control character, so these marks cannot be forged. */
const MARK = "\0";

export class Holes {
  readonly all: Hole[] = [];
  readonly #unique = uniqueNames();

  /** `prefix` starts each name, for constants that stand at the top level. */
  constructor(private readonly prefix: string) {}

  value(stem: string, value: Code): Code {
    return this.#add({ kind: "value", name: this.freshName(stem), value });
  }

  /** `name` must be new. */
  constant(name: Code, value: Code): Code {
    return this.#add({ kind: "constant", name, value });
  }

  member(name: string): Code {
    return this.#add({ kind: "member", name: this.freshName("key"), value: js`${name}` });
  }

  freshName(stem: string): Code {
    return identifier(this.prefix + this.#unique(stem));
  }

  #add(hole: Hole): Code {
    return new Code(`${MARK}${this.all.push(hole) - 1}${MARK}`);
  }
}

function inPlace({ kind, name, value }: Hole): Code {
  if (kind !== "member") return kind === "constant" ? name : value;
  const bare = value.text.slice(1, -1);
  return isWord(bare) ? js`.${identifier(bare)}` : js`[${value}]`;
}

function passedIn({ kind, name }: Hole): Code {
  return kind === "member" ? js`[${name}]` : name;
}

/** The code with its holes filled in place, but for the `varying` ones, which go by their names. */
export function fill(template: Code, holes: readonly Hole[], varying: ReadonlySet<Hole> = new Set()): Code {
  const pieces = template.text.split(MARK).map((piece, index) => {
    if (index % 2 === 0) return piece;
    const hole = holes[Number(piece)] as Hole;
    return (varying.has(hole) ? passedIn(hole) : inPlace(hole)).text;
  });
  return new Code(pieces.join(""));
}

export function declareConstants(holes: readonly Hole[]): Code[] {
  return holes.filter(({ kind }) => kind === "constant").map(({ name, value }) => js`const ${name} = ${value};`);
}
