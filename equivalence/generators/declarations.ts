import type { FullDeclarationDocument, TypeName } from "../../compiler/document/declaration.js";
import { type Dice, keyed } from "./dice.js";
import { INTEGERS, NAMES, NUMBERS, REGEXES, STRINGS, ZONES } from "./pools.js";

/** A declaration in its long form throughout. */
export interface Declared extends Omit<FullDeclarationDocument, "items" | "values" | "fields"> {
  readonly items?: Declared;
  readonly values?: Declared;
  readonly fields?: Readonly<Record<string, Declared>>;
}

export const PLAIN_TYPES: readonly TypeName[] = ["str", "str", "int", "float", "float", "bool", "list", "list", "dict"];
const ALL_TYPES: readonly TypeName[] = [...PLAIN_TYPES, "map", "time", "url", "email", "path", "shell", "any"];

export function drawDeclaration(dice: Dice, types: readonly TypeName[] = ALL_TYPES, depth = 0): Declared {
  const type = dice.pick(depth < 2 ? types : types.filter((name) => !["list", "dict", "map"].includes(name)));
  const inner = (): Declared => drawDeclaration(dice, types, depth + 1);
  const declared = { type, required: dice.maybe(0.55, () => true), ...drawConstraints(dice, type) };
  if (type === "list") return { ...declared, items: dice.maybe(0.9, () => ({ ...inner(), required: undefined })) };
  if (type === "map") return { ...declared, values: dice.maybe(0.9, () => ({ ...inner(), required: undefined })) };
  if (type !== "dict" || dice.chance(0.1)) return declared;
  const extra_fields = dice.maybe(0.4, () => dice.pick(["allow", "deny"] as const));
  return { ...declared, fields: keyed(dice.some(NAMES, 1, 2), inner), extra_fields };
}

function drawConstraints(dice: Dice, type: TypeName): Partial<Declared> {
  if (dice.chance(0.6)) return {};
  const range = (values: readonly number[]): Partial<Declared> => {
    const [min, max] = dice.some(values, 2).sort((left, right) => left - right);
    return dice.pick([{ min }, { max }, { min, max }]);
  };
  switch (type) {
    case "str":
      return dice.either<Partial<Declared>>(
        () => ({ enum: dice.some(STRINGS, 1, 10) }),
        () => ({ pattern: dice.pick(REGEXES) }),
        () => range([0, 1, 2, 3, 8]),
      );
    case "int":
    case "float": {
      const values = type === "int" ? INTEGERS : NUMBERS;
      return dice.chance(0.25) ? { enum: dice.some([...new Set(values)], 1, 10) } : range(values);
    }
    case "bool":
      return dice.chance(0.3) ? { enum: [dice.chance(0.5)] } : {};
    case "time":
      return { zone: dice.pick(ZONES) };
    case "list":
    case "map":
      return range([0, 1, 2, 3]);
    case "path":
      return { base: dice.pick(["/a", "/work", "~/notes", "src"]) };
    case "url":
    case "email":
      return dice.pick([{ max: 24 }, { pattern: ".*acme.*" }, {}]);
    default:
      return {};
  }
}
