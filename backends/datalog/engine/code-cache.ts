import { getOrInsert } from "../../../ir/maps.js";
import type { Value } from "./view.js";

export type Procedure = (...parameters: Value[]) => Value;

type Template = (constants: readonly Value[]) => Procedure;

/**
 * Equal text is compiled once, so JavaScript optimises it once, however many rules have that form. With equal constants
 * too it is the very same procedure, so a large program takes little room in the processor's cache.
 */
export class CodeCache {
  private readonly templates = new Map<string, Template>();
  private readonly procedures = new Map<string, Procedure>();
  private readonly identities = new Map<Value, number>();

  /** A text that is equal for the same values. */
  keyOf(values: readonly Value[]): string {
    return values.map((value) => getOrInsert(this.identities, value, () => this.identities.size)).join();
  }

  /** `text` is a function that reads the constants as `c0`, `c1` and so on. */
  procedure(text: string, constants: readonly Value[]): Procedure {
    const template = getOrInsert(this.templates, text, () => {
      // `var`, because a closure checks at every read that a `const` has been set.
      const names = constants.map((_, index) => `var c${index} = constants[${index}];`);
      return new Function("constants", `"use strict";\n${names.join("\n")}\nreturn ${text};`) as Template;
    });
    return getOrInsert(this.procedures, this.keyOf([template, ...constants]), () =>
      template(constants.map(internalised)),
    );
  }
}

/** Of a string, the copy that JavaScript keeps for property names, which it compares by address. */
function internalised(value: Value): Value {
  if (typeof value !== "string") return value;
  const holder: Record<string, null> = Object.create(null);
  holder[value] = null;
  return Object.keys(holder)[0];
}
