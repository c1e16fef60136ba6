import { uniformInt } from "pure-rand/distribution/uniformInt";
import { xorshift128plus } from "pure-rand/generator/xorshift128plus";

/** Seeded choices, for values whose later parts depend on their earlier ones. */
export class Dice {
  /** `below` gives a whole number from 0 up to, but not including, its limit. */
  constructor(readonly below: (limit: number) => number) {}

  between(least: number, most: number): number {
    return least + this.below(most - least + 1);
  }

  chance(probability: number): boolean {
    return this.below(1000) < probability * 1000;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)] as Item;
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
    return this.several(items, this.between(Math.min(least, items.length), Math.min(most, items.length)));
  }

  /** `count` distinct items in any order. */
  several<Item>(items: readonly Item[], count: number): Item[] {
    const left = [...items];
    return Array.from({ length: count }, () => left.splice(this.below(left.length), 1)[0] as Item);
  }
}

export function drawWithSeed<Value>(seed: number, draw: (dice: Dice) => Value): Value {
  const random = xorshift128plus(seed);
  // The first numbers of neighbouring seeds are alike.
  random.jump();
  return draw(new Dice((limit) => uniformInt(random, 0, limit - 1)));
}

/** An object with a member for each name. Unlike an assignment, this takes `__proto__` as a name. */
export function keyed<Value>(names: readonly string[], draw: (name: string) => Value): Record<string, Value> {
  return Object.fromEntries(names.map((name) => [name, draw(name)]));
}
