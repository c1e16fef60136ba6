import type { ArithmeticOperator } from "../../ir/operators.js";
import { type DrawingScope, derivedTerms, drawKey } from "./collections.js";
import type { Dice } from "./dice.js";
import { EMAILS, GLOBS, HOSTS, NUMBERS, PATHS, PROGRAMS, REGEXES, STRINGS, URLS } from "./pools.js";
import { isNumeric, isTextual, quoted, type Readable, type Shape, TEXT, termsOf } from "./terms.js";

export interface DrawnVocabulary {
  readonly terms: readonly Readable[];
  /** Tests of a string or number beyond the operators, such as `vouched(x)`. Each gives nothing if it does not apply. */
  readonly tests: readonly ((term: Readable) => string | undefined)[];
  /** Only what every implementation of CEL takes: no `glob` or `let`, and no mixing of whole numbers with doubles. */
  readonly isStandard?: boolean;
}

const ARITHMETIC: Record<ArithmeticOperator, (left: string, right: string) => string> = {
  add: (left, right) => `${left} + ${right}`,
  subtract: (left, right) => `${left} - ${right}`,
  multiply: (left, right) => `${left} * ${right}`,
  min: (left, right) => `min(${left}, ${right})`,
  max: (left, right) => `max(${right}, ${left})`,
};
/** No more is made of a term this long. */
const LONGEST_DERIVED = 200;
const COMPARISONS = ["<", "<=", ">", ">=", "==", "!="];

/** A well-typed condition, with each of its parts in brackets. */
export function drawCondition(dice: Dice, vocabulary: DrawnVocabulary, depth = dice.between(0, 2)): string {
  if (depth <= 0) return new Atom(dice, vocabulary).draw();
  const part = (): string => drawCondition(dice, vocabulary, depth - dice.between(1, 2));
  if (dice.chance(0.15)) return `(!${part()})`;
  if (dice.chance(0.1)) return `(${part()} ${dice.pick(["==", "!="])} ${part()})`;
  return `(${dice.times(2, 3, part).join(dice.pick([" && ", " || "]))})`;
}

/** One test, behind the `has` of whatever it reads. */
class Atom {
  private readonly needs = new Set<string>();

  constructor(
    private readonly dice: Dice,
    private readonly vocabulary: DrawnVocabulary,
  ) {}

  draw(): string {
    const test = this.test(this.dice.pick(this.vocabulary.terms));
    const guards = [...this.needs].map((need) => `has(${need})`);
    const parts = this.dice.chance(0.75)
      ? [...guards, test].join(" && ")
      : [...guards.map((guard) => `!${guard}`), test].join(" || ");
    return `(${parts})`;
  }

  private read({ text, needs }: Readable): string {
    for (const need of needs) this.needs.add(need);
    return text;
  }

  private another(fits: (term: Readable) => boolean): string | undefined {
    const terms = this.vocabulary.terms.filter(fits);
    return terms.length > 0 ? this.read(this.dice.pick(terms)) : undefined;
  }

  private test(term: Readable): string {
    const { dice, vocabulary } = this;
    const text = this.read(term);
    if (
      term.shape.type === "time" ||
      (text.length < LONGEST_DERIVED && dice.chance(term.shape.type === "map" ? 0.6 : term.shape.items ? 0.35 : 0.08))
    ) {
      const derived = derivedTerms(term, this.surroundings(text));
      if (derived.length > 0) return this.test(dice.pick(derived));
    }
    const special = vocabulary.tests.length > 0 && dice.chance(0.2) && dice.pick(vocabulary.tests)(term);
    if (special) return special;
    if (isNumeric(term.shape)) return this.numberTest(text);
    if (isTextual(term.shape)) return this.textTest(term);
    if (term.shape.type === "list") return this.listTest(term);
    if (term.shape.type === "map") return this.mapTest(term);
    if (term.shape.type === "bool") return dice.pick([text, `!${text}`, `${text} == false`, `${text} != false`]);
    return String(term.needs.length > 0 || dice.chance(0.5));
  }

  private surroundings(text: string): DrawingScope {
    return {
      dice: this.dice,
      isStandard: this.vocabulary.isStandard === true,
      another: (fits) => this.another(fits),
      variable: `v${this.vocabulary.terms.length}`,
      condition: (about) => this.conditionAbout(about, 0, this.vocabularyFor(text)),
    };
  }

  /** A list that was made may come from the session, which then cannot be asked about its items. */
  private vocabularyFor(list: string): DrawnVocabulary {
    return /\.(?:filter|map)\(| \? |\[\(/.test(list) ? { ...this.vocabulary, tests: [] } : this.vocabulary;
  }

  private conditionAbout(own: readonly Readable[], depth: number, vocabulary: DrawnVocabulary): string {
    const { dice } = this;
    if (own.length === 0) return drawCondition(dice, vocabulary, depth);
    // The variable is listed often enough for most of the body to be about it.
    const copies = Array.from({ length: Math.ceil((3 * vocabulary.terms.length) / own.length) }, () => own).flat();
    const isDeep = vocabulary.terms.length > 300;
    const outer = isDeep ? [] : vocabulary.terms;
    const terms = [...outer, ...copies].filter(({ shape }) => !isDeep || !["list", "map"].includes(shape.type));
    return terms.length > 0 ? drawCondition(dice, { ...vocabulary, terms }, depth) : "true";
  }

  /** With `second`, the first variable is an index or a key, and the second its value. */
  private quantifier(text: string, first: Shape, second?: Shape): string {
    const name = `v${this.vocabulary.terms.length}`;
    const own = [...termsOf(name, first), ...(second ? termsOf(`${name}_value`, second) : [])];
    const method = this.dice.pick(second ? ["all", "exists"] : ["all", "all", "exists", "exists", "exists_one"]);
    const body = this.conditionAbout(own, this.dice.pick([0, 0, 1]), this.vocabularyFor(text));
    return `${text}.${method}(${name}, ${second ? `${name}_value, ` : ""}${body})`;
  }

  private mapTest({ text, shape }: Readable): string {
    return this.dice.either(
      () => `${drawKey(this.surroundings(text))} in ${text}`,
      () => this.sizeTest(text),
      () => this.quantifier(text, TEXT),
      () => this.quantifier(text, TEXT, shape.values),
    );
  }

  private number(): string {
    const text = String(this.dice.pick(this.dice.chance(0.5) ? [0, 1, 2, 3] : NUMBERS));
    return this.vocabulary.isStandard && !/[.e]/.test(text) ? `${text}.0` : text;
  }

  /** Now and then a list is long enough to become a table. */
  private list(item: () => string): string {
    return `[${this.dice.times(1, this.dice.chance(0.2) ? 20 : 3, item).join(", ")}]`;
  }

  private numberTest(text: string): string {
    const { dice } = this;
    const operand = (): string => (dice.chance(0.3) && this.another(({ shape }) => isNumeric(shape))) || this.number();
    if (dice.chance(0.15)) return `${text} in ${this.list(dice.chance(0.3) ? operand : () => this.number())}`;
    const { add, subtract, multiply } = ARITHMETIC;
    const steps = dice.chance(0.3)
      ? dice.times(1, 2, () =>
          dice.pick(this.vocabulary.isStandard ? [add, subtract, multiply] : Object.values(ARITHMETIC)),
        )
      : [];
    const sides = dice.some([steps.reduce((left, write) => write(left, operand()), text), operand()], 2, 2);
    return sides.join(` ${dice.pick(COMPARISONS)} `);
  }

  private sizeTest(text: string): string {
    const size = this.dice.pick([`size(${text})`, `${text}.size()`]);
    return `${size} ${this.dice.pick(COMPARISONS)} ${this.dice.between(0, 3)}`;
  }

  private textTest(term: Readable): string {
    const { dice } = this;
    const { text, shape } = term;
    const word = (): string => quoted(dice.pick(wordsFor(term)));
    // A fixed word that is compared with a path or an address must be one.
    // A variable may range over fixed words too.
    const isPeer = ({ text: name, shape: other }: Readable): boolean =>
      (shape.words ? other.type === "str" && !/^v\d/.test(name) : isTextual(other)) && !other.words;
    const operand = (): string => (dice.chance(0.25) && this.another(isPeer)) || word();
    const subject = dice.chance(0.15) ? `${text}.lowerAscii()` : text;
    const pattern = (method: string, pool: readonly string[]): string =>
      dice.chance(0.15)
        ? `${this.list(() => quoted(dice.pick(pool)))}.exists(p, ${subject}.${method}(p))`
        : `${subject}.${method}(${quoted(dice.pick(pool))})`;
    if (shape.type === "path" && dice.chance(0.4)) return `${text}.within(${word()})`;
    return dice.either(
      () => `${subject} ${dice.pick(["==", "!="])} ${operand()}`,
      () => `${subject} in ${this.list(dice.chance(0.2) ? operand : word)}`,
      () => `${subject}.${dice.pick(["startsWith", "endsWith", "contains"])}(${operand()})`,
      () => `${subject}.${dice.pick(["startsWith", "endsWith", "contains"])}(${operand()})`,
      () => pattern("matches", REGEXES),
      () => (this.vocabulary.isStandard ? this.sizeTest(text) : pattern("glob", GLOBS)),
      () => this.sizeTest(text),
    );
  }

  private listTest(term: Readable): string {
    const { dice, vocabulary } = this;
    const { items } = term.shape;
    if (!items || dice.chance(0.15)) return this.sizeTest(term.text);
    const isPlain = items.type === "str" || isNumeric(items);
    const peer = (): string =>
      this.another(({ shape }) => shape.items?.type === items.type && !shape.items.words && !items.words) ?? term.text;
    const canJoin = isTextual(items) || isNumeric(items);
    const text = canJoin && dice.chance(0.2) ? `(${term.text} + ${peer()})` : term.text;
    if (isPlain && dice.chance(0.4)) {
      const literal = (): string =>
        isNumeric(items) ? this.number() : quoted(dice.pick(wordsFor({ ...term, shape: items })));
      const kin = ({ shape }: Readable): boolean =>
        isNumeric(items) ? isNumeric(shape) : shape.type === "str" && !shape.words;
      return dice.either(
        () => `${literal()} in ${text}`,
        () => `${this.another(kin) ?? literal()} in ${text}`,
        () => `${term.text} ${dice.pick(["==", "!="])} ${dice.chance(0.3) ? peer() : this.list(literal)}`,
      );
    }
    if (!vocabulary.isStandard && dice.chance(0.15)) return this.quantifier(text, { type: "int" }, items);
    return this.quantifier(text, items);
  }
}

function wordsFor({ text, shape }: Readable): readonly string[] {
  if (shape.words) return shape.words;
  if (/\.(?:host|domain)$/.test(text)) return HOSTS;
  if (/\.name$/.test(text)) return PROGRAMS;
  if (shape.type === "path" || /\.(?:path|relative)$/.test(text)) return PATHS;
  return shape.type === "url" ? URLS : shape.type === "email" ? EMAILS : STRINGS;
}
