import type { Declaration } from "../../ir/action.js";
import type { Scalar } from "../../ir/expression.js";
import { ANY_KEY, ANY_VALUE, type ValueHint } from "../../search/hints.js";
import type { Dice } from "./dice.js";
import { drawParsed, drawTime } from "./parsed-values.js";
import { BROKEN_STRINGS, MISFITS, NAMES, NUMBERS, STRINGS } from "./pools.js";

const MAX_SIZE = 2000;
const FILLERS = ["a", "b", "é", "😀", "\ud800"];

/** Draws the values of one request, on and beside the boundaries that its hints name. */
export class ValueGenerator {
  constructor(
    readonly dice: Dice,
    /** What the request holds already. A value that is compared with another often repeats it. */
    private readonly earlier: Scalar[],
    /** What rules look for in any string. */
    private readonly anyString: ValueHint,
  ) {}

  /** A value of the type, or now and then nothing if it is optional. */
  member(declaration: Declaration, hint: ValueHint): unknown {
    if (!declaration.required && this.dice.chance(0.25)) return this.dice.pick([undefined, undefined, null]);
    return this.of(declaration, hint);
  }

  members(declarations: readonly Declaration[], hint: ValueHint, isOpen: boolean): Record<string, unknown> {
    const entries = declarations.map((each): [string, unknown] => [each.name, this.member(each, hint.at(each.name))]);
    if (isOpen && this.dice.chance(0.3)) {
      // An open action may have params that only its rules or predicates name.
      const name = this.dice.pick([...hint.members.keys(), this.dice.pick(NAMES)]);
      entries.unshift([name, this.untyped(hint.at(name))]);
    }
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  of(declaration: Declaration, hint: ValueHint): unknown {
    const value = this.ofType(declaration, hint);
    if (typeof value === "string" || typeof value === "number") this.earlier.push(value);
    return value;
  }

  private ofType(declaration: Declaration, hint: ValueHint): unknown {
    const { dice } = this;
    const { type, items, values } = declaration;
    if (declaration.enum && dice.chance(0.85)) return dice.pick(declaration.enum);
    switch (type) {
      case "str":
        return this.text(hint);
      case "int":
      case "float":
        return this.number(hint, type === "int");
      case "bool":
        return dice.chance(0.5);
      case "list":
        return this.list(hint, () => (items ? this.of(items, hint) : this.untyped(hint)));
      case "dict":
        return this.members(declaration.fields ?? [], hint, declaration.open ?? !declaration.fields);
      case "map":
        return this.map(hint, (place) => (values ? this.of(values, place) : this.untyped(place)));
      case "time":
        return drawTime(dice, this.number(hint, dice.chance(0.8)));
      case "any":
        return this.untyped(hint);
      default:
        return this.repeated(hint.at("text"), "string") ?? drawParsed(this, type, hint);
    }
  }

  untyped(hint: ValueHint): unknown {
    const text = (): string => this.text(hint);
    if (hint.type === "number") return this.number(hint, false);
    return this.dice.either<unknown>(
      text,
      text,
      () => [{ [text()]: text() }],
      () => this.dice.pick(MISFITS),
    );
  }

  list(hint: ValueHint, item: () => unknown): unknown[] {
    const { dice } = this;
    if (hint.values.length > 0 && dice.chance(0.15)) {
      // Hints are in the order written, so a run of them may be the very list that this one is compared with.
      const start = dice.chance(0.5) ? 0 : dice.between(0, hint.values.length - 1);
      return hint.values.slice(start, start + dice.between(1, 4));
    }
    return Array.from({ length: this.size(hint) ?? dice.pick([0, 1, 1, 1, 2, 2, 3]) }, item);
  }

  /** Its keys are those that the policy names, or strings that it may look up. */
  private map(hint: ValueHint, value: (hint: ValueHint) => unknown): Record<string, unknown> {
    const { dice } = this;
    const named = [...hint.members.keys()].filter((name) => name !== ANY_KEY && name !== ANY_VALUE);
    const size = this.size(hint.at(ANY_KEY));
    // Drawn keys often repeat or are not valid, and so would seldom give a map the size that is aimed at.
    const isNumbered = size !== undefined && dice.chance(0.5);
    const drawKey = (): string =>
      named.length > 0 && dice.chance(0.6) ? dice.pick(named) : this.text(hint.at(ANY_KEY));
    const entry = (_: unknown, index: number): [string, unknown] => {
      const key = isNumbered ? `key ${index}` : drawKey();
      this.earlier.push(key);
      return [key, dice.chance(0.05) ? null : value(hint.at(named.includes(key) ? key : ANY_VALUE))];
    };
    return Object.fromEntries(Array.from({ length: size ?? dice.between(0, 3) }, entry));
  }

  number(hint: ValueHint, isWhole: boolean): number {
    const { dice } = this;
    const aimed = this.repeated(hint, "number") ?? this.hinted(hint, "number");
    const base = (aimed ?? (dice.chance(0.5) ? dice.between(-1, 4) : dice.pick(NUMBERS))) as number;
    if (isWhole) return Math.round(base) + dice.pick([0, 0, 1, -1]);
    const step = Math.max(Math.abs(base) * 2 ** -53 * (1 + 2 ** -52), Number.MIN_VALUE);
    return dice.pick([base, base, base, base + step, base - step, base + 1, base - 1, base + 0.5, -base]);
  }

  /** `usual` serves where nothing is hinted. */
  text(hint: ValueHint, usual: readonly string[] = STRINGS): string {
    const { dice } = this;
    const size = this.size(hint);
    if (size !== undefined) return dice.times(size, size, () => dice.pick(FILLERS)).join("");
    const part = (): string =>
      (this.repeated(hint, "string") ??
        this.hinted(this.anyString.values.length > 0 && dice.chance(0.3) ? this.anyString : hint, "string") ??
        dice.pick(usual)) as string;
    const text = part();
    if (dice.chance(0.6)) return text;
    const odd = (): string => dice.pick(dice.chance(0.5) ? ["x"] : dice.chance(0.25) ? BROKEN_STRINGS : STRINGS);
    return dice.either(
      () => text + odd(),
      () => odd() + text,
      () => odd() + text + odd(),
      () => text + part(),
      () => text.slice(1),
      () => text.slice(0, -1),
      () => text.toUpperCase(),
      () => (text.includes("\ufffd") ? text.replace("\ufffd", "\ud800") : text.normalize("NFD").toLowerCase()),
    );
  }

  private size({ sizes }: ValueHint): number | undefined {
    if (sizes.length === 0 || this.dice.chance(0.6)) return undefined;
    const size = Math.round(this.dice.pick(sizes)) + this.dice.between(-1, 1);
    return size >= 0 && size <= MAX_SIZE ? size : undefined;
  }

  private hinted({ values }: ValueHint, type: string): Scalar | undefined {
    const value = values.length > 0 && this.dice.chance(0.8) ? this.dice.pick(values) : undefined;
    return typeof value === type ? value : undefined;
  }

  private repeated({ isRelated }: ValueHint, type: string): Scalar | undefined {
    if (!this.dice.chance(isRelated ? 0.35 : 0.02)) return undefined;
    return this.dice.any(this.earlier.filter((value) => typeof value === type));
  }
}
