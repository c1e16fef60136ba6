import { createHash } from "node:crypto";
import type { State } from "../../state.js";
import { FINGERPRINT_WIDTH, fingerprintsToDigits } from "./digits.js";
import { ABSENT, tokensAndPairs } from "./entries.js";
import { BREAK, type Fingerprint, pair } from "./fingerprint.js";
import { Log } from "./log.js";
import type { Memory } from "./memory.js";
import { FingerprintTable } from "./table.js";

/** Text from one kind of source, in which a run of tokens can be looked up exactly. */
export class Corpus {
  readonly #log: Log;
  readonly #table: FingerprintTable;

  constructor(name: string) {
    this.#log = new Log(name);
    this.#table = new FingerprintTable(name);
  }

  /** In tokens. */
  length(state: State): number {
    return this.#log.length(state);
  }

  /**
   * Adds passages, each ending in `BREAK`, and other spellings of their tokens. Text heard before takes no more room.
   * Adds nothing, and says so, if the corpus would pass `limit` tokens.
   */
  add(memory: Memory, prints: readonly Fingerprint[], limit: number, aliases: readonly Fingerprint[] = []): boolean {
    const { state, seed } = memory;
    if (prints.every((print) => print === BREAK)) return true;
    const digits = fingerprintsToDigits(prints);
    const whole = createHash("sha256").update(digits, "latin1").digest().readUIntBE(0, 6);
    if (this.#table.has(state, whole)) return true;
    const length = this.length(state);
    if (length + prints.length > limit) return false;
    const entries = tokensAndPairs(seed, prints, length);
    entries.add(whole, length);
    for (const print of aliases) entries.add(print, length);
    if (!this.#table.add(state, entries, 2 * limit)) return false;
    this.#log.append(state, digits);
    return true;
  }

  /** For a token, an alias or a pair. */
  has(state: State, print: Fingerprint): boolean {
    return this.#table.has(state, print);
  }

  /** Where the tokens first stand in a row, or `ABSENT`. */
  find({ state, seed }: Memory, prints: readonly Fingerprint[]): number {
    if (prints.length < 2) return prints.length === 0 ? ABSENT : this.#table.get(state, prints[0] as Fingerprint);
    const pairAt = (index: number): number =>
      this.#table.get(state, pair(seed, prints[index] as Fingerprint, prints[index + 1] as Fingerprint));
    let earliest = pairAt(0);
    if (earliest === ABSENT || prints.length === 2) return earliest;

    // No early exit: a remote store then fetches all the buckets in one round.
    let complete = true;
    for (let index = 1; index < prints.length - 1; index++) {
      const position = pairAt(index);
      if (position === ABSENT) complete = false;
      earliest = Math.max(earliest, position - index);
    }
    if (!complete) return ABSENT;

    // A phrase nearly always first stands where its rarest pair does.
    const digits = fingerprintsToDigits(prints);
    if (this.#log.read(state, earliest, earliest + prints.length) === digits) return earliest;
    const later = this.#log.read(state, earliest, this.length(state)).indexOf(digits);
    return later < 0 ? ABSENT : earliest + Math.floor(later / FINGERPRINT_WIDTH);
  }

  contains(memory: Memory, prints: readonly Fingerprint[]): boolean {
    return this.find(memory, prints) !== ABSENT;
  }

  clear(state: State): void {
    this.#log.clear(state);
    this.#table.clear(state);
  }
}
