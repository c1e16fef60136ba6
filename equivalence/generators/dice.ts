import fc from "fast-check";
import { xorshift128plus } from "pure-rand/generator/xorshift128plus";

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

  /** Like `pick`, of a list that may be empty. */
  any<Item>(items: readonly Item[]): Item | undefined {
    return this.some(items, 1)[0];
  }

  /** The result of one of the functions. */
  either<Item>(...draws: (() => Item)[]): Item {
    return this.pick(draws)();
  }

  maybe<Item>(probability: number, draw: () => Item): Item | undefined {
    return this.chance(probability) ? draw() : undefined;
  }

  times<Item>(least: number, most: number, draw: (index: number) => Item): Item[] {
    const items: Item[] = [];
    for (let left = this.between(least, most); left > 0; left--) items.push(draw(items.length));
    return items;
  }

  /** Distinct items in any order, or all of them if there are too few. */
  some<Item>(items: readonly Item[], least: number, most = least): Item[] {
    const left = [...items];
    const take = (): Item => left.splice(this.between(0, left.length - 1), 1)[0] as Item;
    return this.times(Math.min(least, left.length), Math.min(most, left.length), take);
  }
}

export function drawWithSeed<Value>(seed: number, draw: (dice: Dice) => Value): Value {
  const random = xorshift128plus(seed);
  // The first numbers of neighbouring seeds are alike.
  random.jump();
  return draw(new Dice(new fc.Random(random)));
}

/** An object with a member for each name. Unlike an assignment, this takes `__proto__` as a name. */
export function keyed<Value>(names: readonly string[], draw: (name: string) => Value): Record<string, Value> {
  return Object.fromEntries(names.map((name) => [name, draw(name)]));
}
