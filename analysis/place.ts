import type { Kind, ParsedType, Scalar } from "../ir/expression.js";
import { getOrInsert } from "../ir/maps.js";
import { doubleToSmt } from "./doubles.js";
import { type Formula, type SmtScript, YES } from "./script.js";
import type { TextRelation, TextTest } from "./text/tests.js";

/** A string of the request, as it was sent or in the normal form of a parsed type. */
export interface RequestString {
  readonly key: string;
  readonly place: RequestPlace;
  readonly as?: Exclude<ParsedType, "shell">;
  readonly base?: string;
}

export interface Text {
  readonly key: string;
  readonly reading: RequestString;
  /** `text` for the whole. */
  readonly attribute: string;
  readonly lower: boolean;
}

export interface Operation {
  readonly result: string;
  readonly operands: readonly [string, string];
  /** The result before rounding. */
  readonly exact: string;
  readonly apply: (left: number, right: number) => number;
}

/** A count or a sum over the items of a list. */
export interface ListTotal {
  readonly smt: string;
  readonly place: RequestPlace;
  /** What each of the slots adds, by cases. */
  readonly parts: (readonly { readonly when: Formula; readonly of: Ingredients }[])[];
}

/** What a clock or a calendar shows at a time. */
export interface Dial {
  readonly smt: string;
  readonly time: string;
  readonly show: (seconds: number) => number;
  /** Less than the time for which it shows one value. */
  readonly step: number;
}

/** What a number is made of. */
export interface Ingredients {
  readonly values?: readonly RequestPlace[];
  readonly sizes?: readonly RequestPlace[];
  readonly lengths?: readonly { readonly text: Text; readonly smt: string }[];
  readonly operations?: readonly Operation[];
  readonly totals?: readonly ListTotal[];
  /** Other numbers, which need not be whole. */
  readonly reals?: readonly string[];
  readonly dials?: readonly Dial[];
}

/** What a request must do to give an atom its value. */
export type Meaning =
  | { readonly kind: "shape"; readonly place: RequestPlace }
  | { readonly kind: "slot"; readonly place: RequestPlace; readonly position: number }
  | { readonly kind: "arithmetic"; readonly of: Ingredients }
  | { readonly kind: "test"; readonly text: Text; readonly test: TextTest }
  | { readonly kind: "relation"; readonly relation: TextRelation; readonly left: Text; readonly right: Text }
  | { readonly kind: "parses"; readonly reading: RequestString }
  | { readonly kind: "some"; readonly place: RequestPlace; readonly quantifier: Quantifier }
  /** Made true by giving the list these items, or those of another list. */
  | { readonly kind: "sameList"; readonly place: RequestPlace; readonly like: readonly Scalar[] | RequestPlace }
  | { readonly kind: "reaches"; readonly place: RequestPlace; readonly from: string | Text; readonly to: string };

export type RequestScript = SmtScript<Meaning>;

export type Sort = Exclude<Kind, "int">;

/** One item of a list, in no order. A list of N items has the first N slots present, each with a different one. */
export interface Slot {
  readonly present: Formula;
  readonly place: RequestPlace;
}

/** "Some item meets `body`". */
export interface Quantifier {
  readonly formula: Formula;
  readonly body: (item: RequestPlace) => Formula;
  readonly instances: Map<Slot, Formula>;
}

/**
 * Parts that no name leads to: a shell line's record, a time's seconds, the strings and keys that no field or slot
 * stands for, the list of a map's keys as `entries`, and under each of those its `member`.
 */
type Hidden = "shell" | `time ${string}` | "strings" | "keys" | "entries" | "member";

/** No list gets more slots for the sake of a total or a lookup. */
export const MAX_SLOTS = 12;
/** That of an array. Without it z3 looks for lists so long that `size(l) - 1` rounds. */
const MAX_SIZE = 2 ** 32 - 1;
export const LIMIT = doubleToSmt(2 ** 53);
/** A double of this size has room for a fraction, and every time is less. */
const MODEST = doubleToSmt(2 ** 38);

/** A position in the unknown request. Its variables are declared as expressions read them. */
export class RequestPlace {
  readonly name: string;
  readonly has: Formula;
  readonly sorts = new Map<Sort, Formula>();
  readonly fields = new Map<string, RequestPlace>();
  readonly slots: Slot[] = [];
  readonly quantifiers: Quantifier[] = [];
  readonly hidden = new Map<Hidden, RequestPlace>();
  readonly flags = new Map<"true" | "extra" | `time ${string}`, Formula>();
  readonly numbers = new Map<"value" | "size" | "index", string>();
  /** Set on a string that a condition writes out, such as a path that starts at `context.cwd`. */
  written: string | undefined;
  /** Whether its number is whole, once that has been asked. */
  isWhole: Formula | undefined;
  readonly #slotListeners: ((slot: Slot) => void)[] = [];
  #isListed = false;

  /** A `typed` place is not sent but computed, so it is always there and of the sort that is asked for. */
  constructor(
    readonly script: RequestScript,
    readonly parent?: RequestPlace,
    readonly typed: boolean = parent?.typed ?? false,
  ) {
    this.name = script.name();
    this.has = typed ? YES : this.#atom();
  }

  /** It is the list of a map's keys. */
  get isKeys(): boolean {
    return this.parent?.hidden.get("entries") === this;
  }

  /** It is, or lies in, a hidden part of this name. */
  isPartOf(name: Hidden): boolean {
    return this.parent !== undefined && (this.parent.hidden.get(name) === this || this.parent.isPartOf(name));
  }

  is(sort: Sort): Formula {
    return getOrInsert(this.sorts, sort, () => {
      if (this.typed) return YES;
      const formula = this.#atom(this.has);
      this.script.exclude(this.name, formula);
      return formula;
    });
  }

  field(name: string): RequestPlace {
    return getOrInsert(this.fields, name, () => {
      if (this.#isListed) this.script.isSound = false;
      const field = new RequestPlace(this.script, this);
      this.script.implies(field.has, this.is("dict"));
      return field;
    });
  }

  /** All fields that will ever be read. The flag `extra` stands for any other. */
  members(): [string, RequestPlace][] {
    this.#isListed = true;
    return [...this.fields];
  }

  flag(name: "true" | "extra" | `time ${string}`): Formula {
    const sort = name === "true" ? "bool" : name === "extra" ? "dict" : "string";
    return getOrInsert(this.flags, name, () => this.#atom(this.is(sort)));
  }

  /** Zero unless the place holds a number, or a list. */
  number(name: "value" | "size"): string {
    return getOrInsert(this.numbers, name, () => {
      const { script } = this;
      const isValue = name === "value";
      const smt = script.number(isValue ? "Real" : "Int");
      const isUpTo = (most: string | number): string => `(<= ${isValue ? `(- ${most})` : 0} ${smt} ${most})`;
      script.assert(isUpTo(isValue ? LIMIT : MAX_SIZE));
      script.assert(`(=> ${script.short.smt} ${isUpTo(isValue ? MODEST : MAX_SLOTS)})`);
      if (isValue) script.assert(`(=> ${script.whole.smt} (is_int ${smt}))`);
      script.assert(`(or ${this.is(isValue ? "number" : "list").smt} (= ${smt} 0))`);
      return smt;
    });
  }

  hasItems(): Formula {
    return this.script.arithmetic(`(< 0 ${this.number("size")})`, { kind: "arithmetic", of: { sizes: [this] } });
  }

  reading(as?: RequestString["as"], base?: string): RequestString {
    return { key: `${this.name}${as ? JSON.stringify([as, base]) : ""}`, place: this, as, base };
  }

  part(name: Hidden, typed = true): RequestPlace {
    return getOrInsert(this.hidden, name, () => new RequestPlace(this.script, this, typed));
  }

  /** Each slot that meets `body` makes it true. The converse waits for `witness`, as it costs a slot. */
  some(key: string, body: (item: RequestPlace) => Formula): Formula {
    return this.script.once(`${this.name} some ${key}`, () => {
      const quantifier = { body, instances: new Map() } as Quantifier & { formula: Formula };
      quantifier.formula = this.script.flag({ kind: "some", place: this, quantifier });
      if (this.slots.length === 0) this.addSlot();
      this.quantifiers.push(quantifier);
      this.#instantiate();
      const { script } = this;
      script.implies(quantifier.formula, this.hasItems());
      const first = quantifier.instances.get(this.slots[0] as Slot) as Formula;
      script.assert(`(=> (and ${script.simple.smt} ${quantifier.formula.smt}) ${first.smt})`);
      return quantifier.formula;
    });
  }

  /** Adds the slot that holds the item which makes the quantifier true, unless an earlier slot does. */
  witness({ formula, instances }: Quantifier): void {
    this.addSlot();
    const { script } = this;
    script.implies(formula, script.any([...instances].map(([{ present }, meets]) => script.all([present, meets]))));
  }

  addSlot(): Slot {
    const { script, slots } = this;
    if (this.#isListed && slots.length === 0) script.isSound = false;
    const present = script.flag({ kind: "slot", place: this, position: slots.length });
    script.assert(`(= ${present.smt} (< ${slots.length} ${this.number("size")}))`);
    const slot = { present, place: new RequestPlace(script, this) };
    slots.push(slot);
    for (const listener of [...this.#slotListeners]) listener(slot);
    this.#instantiate();
    return slot;
  }

  /** Calls `listener` with each slot that there is or will be. */
  forEachSlot(listener: (slot: Slot) => void): void {
    this.#slotListeners.push(listener);
    for (const slot of [...this.slots]) listener(slot);
  }

  #instantiate(): void {
    for (const { formula, body, instances } of this.quantifiers) {
      for (const slot of this.slots.slice(instances.size)) {
        // A body may quantify over this very list, and so come back here.
        if (instances.has(slot)) continue;
        instances.set(slot, formula);
        const meets = body(slot.place);
        instances.set(slot, meets);
        this.script.assert(`(=> (and ${slot.present.smt} ${meets.smt}) ${formula.smt})`);
      }
    }
  }

  #atom(implied: Formula = YES): Formula {
    const atom = this.script.flag({ kind: "shape", place: this });
    this.script.implies(atom, implied);
    return atom;
  }
}
