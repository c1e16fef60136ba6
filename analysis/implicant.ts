import type { Ingredients, ListTotal, Meaning, Quantifier, RequestPlace, Slot } from "./place.js";
import type { Formula, Model } from "./script.js";

/** The part of a model that makes a goal true. The rest of the request can be left out, so witnesses are small. */
export class Implicant {
  readonly atoms = new Map<Formula, Meaning>();
  readonly places = new Set<RequestPlace>();
  /** The lists whose size matters. */
  readonly sized = new Set<RequestPlace>();
  readonly slots = new Set<Slot>();
  readonly numbers: Ingredients[] = [];
  readonly totals = new Set<ListTotal>();
  /** Quantifiers that the model makes true without an item to show for it. */
  readonly unsupported: { readonly place: RequestPlace; readonly quantifier: Quantifier }[] = [];
  readonly #needed = new Set<Formula>();
  readonly #denied = new Map<RequestPlace, Quantifier[]>();

  constructor(
    goal: Formula,
    readonly model: Model,
    private readonly meanings: ReadonlyMap<Formula, Meaning>,
  ) {
    // The set grows as it is read.
    for (const formula of this.#needed.add(goal)) this.#justify(formula);
  }

  /** The lists that cannot be filled up with more of the same: those that are added up, and a map's keys. */
  get itemised(): RequestPlace[] {
    return [...Array.from(this.totals, ({ place }) => place), ...[...this.sized].filter(({ isKeys }) => isKeys)];
  }

  #justify(formula: Formula): void {
    const { op, parts } = formula;
    const meaning = this.meanings.get(formula);
    const value = this.model.holds(formula);
    if (meaning) {
      this.atoms.set(formula, meaning);
      this.#take(meaning, value);
    } else if (op === (value ? "or" : "and")) {
      const decisive = parts.filter((part) => this.model.holds(part) === value);
      this.#needed.add(decisive.find((part) => this.#needed.has(part)) ?? (decisive[0] as Formula));
    } else for (const part of parts) this.#needed.add(part);
  }

  #take(meaning: Meaning, value: boolean): void {
    if ("place" in meaning) this.#use(meaning.place);
    switch (meaning.kind) {
      case "test":
        this.#use(meaning.text.reading.place);
        break;
      case "relation":
        for (const { reading } of [meaning.left, meaning.right]) this.#use(reading.place);
        break;
      case "parses":
        this.#use(meaning.reading.place);
        break;
      case "arithmetic":
        this.#count(meaning.of);
        break;
      case "slot":
        if (value) this.#useSlot(meaning.place, meaning.place.slots[meaning.position] as Slot);
        break;
      case "some":
        this.#quantify(meaning.place, meaning.quantifier, value);
    }
  }

  #count(of: Ingredients): void {
    const { values = [], sizes = [], lengths = [], totals = [] } = of;
    this.numbers.push(of);
    for (const place of [...values, ...sizes, ...lengths.map(({ text }) => text.reading.place)]) this.#use(place);
    for (const place of sizes) {
      this.sized.add(place);
      for (const slot of place.isKeys ? place.slots : place.slots.slice(0, 1))
        if (this.model.holds(slot.present)) this.#useSlot(place, slot);
    }
    for (const total of totals.filter((each) => !this.totals.has(each))) {
      this.totals.add(total);
      for (const [position, slot] of total.place.slots.entries()) {
        if (!this.model.holds(slot.present)) break;
        this.#useSlot(total.place, slot);
        for (const part of total.parts[position]?.filter(({ when }) => this.model.holds(when)) ?? []) {
          this.#needed.add(part.when);
          this.#count(part.of);
        }
      }
    }
  }

  #quantify(place: RequestPlace, quantifier: Quantifier, value: boolean): void {
    const { instances } = quantifier;
    if (!value) {
      this.#denied.set(place, [...(this.#denied.get(place) ?? []), quantifier]);
      for (const [slot, meets] of instances) if (this.slots.has(slot)) this.#needed.add(meets);
      return;
    }
    const fitting = [...instances].filter(([slot, meets]) => this.model.holds(slot.present) && this.model.holds(meets));
    const chosen = fitting.find(([slot]) => this.slots.has(slot)) ?? fitting[0];
    if (!chosen) this.unsupported.push({ place, quantifier });
    else {
      this.#needed.add(chosen[1]);
      this.#useSlot(place, chosen[0]);
    }
  }

  #useSlot(list: RequestPlace, slot: Slot): void {
    this.slots.add(slot);
    this.#use(slot.place);
    for (const { instances } of this.#denied.get(list) ?? []) this.#needed.add(instances.get(slot) as Formula);
  }

  #use(place: RequestPlace): void {
    for (let at: RequestPlace | undefined = place; at && !this.places.has(at); at = at.parent) this.places.add(at);
  }
}
