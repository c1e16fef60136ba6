import fc from "fast-check";
import { smallerValues } from "./shrink.js";

/** fast-check's randomness, for values whose later parts depend on their earlier ones. */
export class Dice {
  constructor(private readonly random: fc.Random) {}

  between(least: number, most: number): number {
    return this.random.nextInt(least, most);
  }

  chance(probability: number): boolean {
    return this.between(0, 999) < probability * 1000;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)] as Item;
  }

  /** The result of one of the functions. */
  either<Item>(...draws: (() => Item)[]): Item {
    return this.pick(draws)();
  }

  maybe<Item>(probability: number, draw: () => Item): Item | undefined {
    return this.chance(probability) ? draw() : undefined;
  }

  times<Item>(least: number, most: number, draw: (index: number) => Item): Item[] {
    return Array.from({ length: this.between(least, most) }, (_, index) => draw(index));
  }

  /** Distinct items in any order, or all of them if there are too few. */
  some<Item>(items: readonly Item[], least: number, most: number): Item[] {
    const left = [...items];
    const take = (): Item => left.splice(this.between(0, left.length - 1), 1)[0] as Item;
    return this.times(Math.min(least, left.length), Math.min(most, left.length), take);
  }
}

class Drawn<Value> extends fc.Arbitrary<Value> {
  constructor(private readonly draw: (dice: Dice) => Value) {
    super();
  }

  generate(random: fc.Random): fc.Value<Value> {
    return new fc.Value(this.draw(new Dice(random)), undefined);
  }

  canShrinkWithoutContext(_value: unknown): _value is Value {
    return true;
  }

  shrink(value: Value): fc.Stream<fc.Value<Value>> {
    return fc.stream(smallerValues(value)).map((smaller) => new fc.Value(smaller as Value, undefined));
  }
}

/** An arbitrary of JSON that shrinks by leaving parts out. */
export function drawn<Value>(draw: (dice: Dice) => Value): fc.Arbitrary<Value> {
  return new Drawn(draw);
}

export function drawWithSeed<Value>(seed: number, draw: (dice: Dice) => Value): Value {
  return fc.sample(drawn(draw), { seed, numRuns: 1 })[0] as Value;
}

/** An object with a member for each name. Unlike an assignment, this takes `__proto__` as a name. */
export function keyed<Value>(names: readonly string[], draw: (name: string) => Value): Record<string, Value> {
  return Object.fromEntries(names.map((name) => [name, draw(name)]));
}
