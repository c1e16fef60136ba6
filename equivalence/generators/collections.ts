import type { Dice } from "./dice.js";
import { STRINGS, WINDOWS, ZONES } from "./pools.js";
import { isNumeric, isTextual, listOf, NUMBER, quoted, type Readable, type Shape, TEXT, termsOf } from "./terms.js";

// Values that are made of other values: elements, choices, filtered and mapped lists, sums and parts of a time.

/** What the condition that is being drawn can give. */
export interface DrawingScope {
  readonly dice: Dice;
  /** Only what every implementation of CEL takes, and that cannot be missing. */
  readonly isStandard: boolean;
  /** The text of another term, if one fits. */
  another(fits: (term: Readable) => boolean): string | undefined;
  /** A name for a variable, and a condition in which some terms are about its value. */
  readonly variable: string;
  condition(about: readonly Readable[]): string;
}

/** Every table has these keys, since a fixed key that a table lacks does not compile. */
export const KEYS: readonly string[] = ["a", "é", "__proto__"];
const isPlainText = ({ shape }: Readable): boolean => shape.type === "str" && !shape.words;

export function drawKey({ dice, another }: DrawingScope): string {
  return (dice.chance(0.6) && another(isPlainText)) || quoted(dice.pick(KEYS));
}

/** A term that is made of this one, and its fields and attributes. None if nothing can be made of it. */
export function derivedTerms(term: Readable, around: DrawingScope): Readable[] {
  const { text, shape } = term;
  const { dice } = around;
  if (shape.items) return ofList(text, shape.items, around);
  if (shape.type === "time") return ofTime(text, dice);
  if (shape.type === "map") {
    if (dice.chance(0.25)) return termsOf(`${text}.map(${around.variable}, ${around.variable})`, listOf(TEXT));
    return shape.values ? element(`${text}[${drawKey(around)}]`, shape.values, dice) : [];
  }
  const isLike = (other: Readable): boolean => other.shape.type === shape.type && !other.shape.words;
  if (shape.words || !(isNumeric(shape) || isTextual(shape) || shape.type === "bool")) return [];
  const fixed = isNumeric(shape) ? "2.5" : shape.type === "str" ? quoted(dice.pick(STRINGS)) : text;
  const sides = dice.some([text, (dice.chance(0.5) && around.another(isLike)) || fixed], 2, 2);
  return termsOf(`(${around.condition([])} ? ${sides.join(" : ")})`, shape);
}

/** Guarded, or left to be missed. */
function element(text: string, shape: Shape, dice: Dice): Readable[] {
  return termsOf(text, shape, dice.chance(0.5) ? [text] : []);
}

function ofList(text: string, items: Shape, around: DrawingScope): Readable[] {
  const { dice, variable, isStandard } = around;
  const own = termsOf(variable, items);
  const filtered = (): Readable[] => termsOf(`${text}.filter(${variable}, ${around.condition(own)})`, listOf(items));
  const mapped = (): Readable[] => {
    const made = dice.any(own.filter(({ needs, shape }) => needs.length === 0 && shape.type !== "any"));
    if (!made) return [];
    const value = isNumeric(made.shape) && dice.chance(0.5) ? `${made.text} * ${dice.pick(["0.1", "3.0"])}` : made.text;
    const condition = dice.chance(0.2) ? `${around.condition(own)}, ` : "";
    return termsOf(`${text}.map(${variable}, ${condition}${value})`, listOf(made.shape));
  };
  const chosen = (): Readable[] =>
    termsOf(`(${around.condition([])} ? ${dice.some([text, "[]"], 2, 2).join(" : ")})`, listOf(items));
  const indexed = (): Readable[] => {
    const index =
      (dice.chance(0.3) && around.another(({ shape }) => isNumeric(shape))) ||
      dice.pick(["0", "0", "1", `size(${text}) - 1`]);
    return element(`${text}[(${index}) + 0]`, items, dice);
  };
  const summed = (): Readable[] =>
    termsOf(
      `${isNumeric(items) ? text : `${text}.map(${variable}, ${around.condition(own)} ? 0.1 : 1)`}.sum()`,
      NUMBER,
    );
  return dice.either(filtered, mapped, ...(isStandard ? [] : [chosen, indexed, indexed, summed]));
}

const TIME_PARTS = ["Hours", "Hours", "DayOfWeek", "DayOfWeek", "Minutes", "Date", "Month", "FullYear"];

function ofTime(text: string, dice: Dice): Readable[] {
  const made = [
    `${text}.get${dice.pick(TIME_PARTS)}(${quoted(dice.pick(ZONES))})`,
    `(${text} - timestamp("2027-06-30") - duration(${quoted(dice.pick(WINDOWS))}))`,
  ];
  return termsOf(dice.pick(made), NUMBER);
}
