import { getOrInsert } from "../ir/maps.js";
import { nearestDouble, type Rational, smtToRational } from "./doubles.js";

/** The encoding has no way to say this, so nothing is concluded. */
export class Unsupported extends Error {}

/** A Boolean formula. Equal ones are one object. */
export interface Formula {
  readonly id: number;
  readonly smt: string;
  /** A `deferred` formula is a name for its one part, which is written once the request's shape is known. */
  readonly op: "atom" | "not" | "and" | "or" | "deferred";
  readonly parts: Formula[];
}

export const YES: Formula = { id: 0, smt: "true", op: "and", parts: [] };
export const NO: Formula = { id: 1, smt: "false", op: "or", parts: [] };

const MAX_FORMULAS = 400_000;

export interface Model {
  holds(formula: Formula): boolean;
  exact(number: string): Rational | undefined;
  double(number: string): number;
}

/** An SMT-LIB script over Booleans and numbers, which only grows. No text of a manifest ever enters it. */
export class SmtScript<Meaning> {
  /** What each atom stands for. z3 sees the atom alone. */
  readonly meanings = new Map<Formula, Meaning>();
  readonly lines: string[] = [];
  /** False once something was assumed that need not be true, so that `unsat` proves nothing. */
  isSound = true;
  readonly #formulas: Formula[] = [YES, NO];
  readonly #byKey = new Map<string, unknown>();
  readonly #numbers: string[] = [];
  readonly #exclusive = new Map<string, Formula>();
  readonly #pending = new Map<string, () => void>();
  #names = 0;

  /** Assumed while a simple witness is sought: lists of like items. */
  readonly simple: Formula = this.flag();
  /** Assumed until only rounding could give a witness. */
  readonly unrounded: Formula = this.flag();
  /** Assumed while a witness without fractions is sought, and one without long lists or huge numbers. */
  readonly whole: Formula = this.flag();
  readonly short: Formula = this.flag();

  name(): string {
    return `n${this.#names++}`;
  }

  number(sort: "Int" | "Real"): string {
    const name = this.name();
    this.#numbers.push(name);
    this.lines.push(`(declare-const ${name} ${sort})`);
    return name;
  }

  /** The number of this key, declared on first use and then given to `constrain`. */
  numberOnce(key: string, sort: "Int" | "Real", constrain: (name: string) => void): string {
    const isNew = !this.#byKey.has(`number ${key}`);
    const name = this.once(`number ${key}`, () => this.number(sort));
    if (isNew) constrain(name);
    return name;
  }

  flag(meaning?: Meaning): Formula {
    return this.#add("atom", [], undefined, meaning);
  }

  /** The formula of this key, or whatever else the encoding keeps under it, made on first use. */
  once<Made = Formula>(key: string, make: () => Made): Made {
    return getOrInsert(this.#byKey, key, make) as Made;
  }

  arithmetic(smt: string, meaning: Meaning): Formula {
    return this.once(smt, () => this.#add("atom", [], smt, meaning));
  }

  defer(make: () => Formula): Formula {
    const formula = this.#add("deferred", []);
    this.beforeCheck(formula.smt, () => {
      const part = make();
      formula.parts.push(part);
      this.assert(`(= ${formula.smt} ${part.smt})`);
    });
    return formula;
  }

  /** However often it is asked for under one key, it is written once before the next check. */
  beforeCheck(key: string, write: () => void): void {
    this.#pending.set(key, write);
  }

  writeDeferred(): void {
    for (const [key, write] of this.#pending) {
      this.#pending.delete(key);
      write();
    }
  }

  not(part: Formula): Formula {
    if (part === YES || part === NO) return part === YES ? NO : YES;
    if (part.op === "not") return part.parts[0] as Formula;
    return this.once(`!${part.id}`, () => this.#add("not", [part], `(not ${part.smt})`));
  }

  all(parts: readonly Formula[]): Formula {
    return this.#junction("and", parts, YES, NO);
  }

  any(parts: readonly Formula[]): Formula {
    return this.#junction("or", parts, NO, YES);
  }

  assert(smt: string): void {
    this.lines.push(`(assert ${smt})`);
  }

  implies(premise: Formula, conclusion: Formula): void {
    if (premise !== NO && conclusion !== YES) this.assert(`(=> ${premise.smt} ${conclusion.smt})`);
  }

  /** At most one formula of a group holds. */
  exclude(group: string, formula: Formula): void {
    const others = this.#exclusive.get(group);
    const either = this.flag();
    if (others) this.assert(`(=> ${others.smt} (and ${either.smt} (not ${formula.smt})))`);
    this.implies(formula, either);
    this.#exclusive.set(group, either);
  }

  modelQuery(): string {
    const open = this.#formulas.filter(({ op }) => op === "atom" || op === "deferred");
    return `(get-value (${open.map(({ smt }) => smt).join(" ")} ${this.#numbers.join(" ")}))`;
  }

  /** From the answer to `modelQuery`. What is added to the script later is false in it. */
  readModel(answer: string): Model {
    const values = new Map<string, string>();
    for (const entry of answer.split(/\((?=[fn]\d+\s)/)) {
      const space = entry.search(/\s/);
      values.set(entry.slice(0, space), entry.slice(space).trim());
    }
    const truths: boolean[] = [];
    const holds = ({ id }: Formula): boolean => truths[id] === true;
    for (const { op, parts, smt } of this.#formulas) {
      if (op === "atom" || op === "deferred") truths.push(values.get(smt)?.startsWith("true") === true);
      else truths.push(op === "and" ? parts.every(holds) : parts.some(holds) === (op === "or"));
    }
    // A number is a variable, a whole one as a real, or a constant.
    const exact = (number: string): Rational | undefined => {
      const name = /n\d+/.exec(number)?.[0];
      return smtToRational(name ? (values.get(name) ?? "0") : number);
    };
    const double = (number: string): number => {
      const value = exact(number);
      return value ? nearestDouble(value) : 0;
    };
    return { holds, exact, double };
  }

  #junction(op: "and" | "or", given: readonly Formula[], neutral: Formula, decisive: Formula): Formula {
    const parts = [...new Set(given)].filter((part) => part !== neutral).sort((a, b) => a.id - b.id);
    if (parts.includes(decisive)) return decisive;
    if (parts.length < 2) return parts[0] ?? neutral;
    const smt = `(${op} ${parts.map((part) => part.smt).join(" ")})`;
    return this.once(smt, () => this.#add(op, parts, smt));
  }

  #add(op: Formula["op"], parts: Formula[], definition?: string, meaning?: Meaning): Formula {
    const id = this.#formulas.length;
    if (id > MAX_FORMULAS) throw new Unsupported("it is too large");
    const formula = { id, smt: `f${id}`, op, parts };
    if (meaning) this.meanings.set(formula, meaning);
    this.#formulas.push(formula);
    this.lines.push(definition ? `(define-fun f${id} () Bool ${definition})` : `(declare-const f${id} Bool)`);
    return formula;
  }
}
