import { REGISTRY } from "../../registry.js";
import type { StoredValue } from "../stored-value.js";
import { isOrdered, redisKeys } from "./layout.js";

const MOST_BYTES = 32 * 2 ** 20;
const MOST_SPACES = 100_000;
const CELL_BYTES = 100;

export const ABSENT: StoredValue = { text: "" };

/** What this process last saw of a space. */
export class CachedSpace {
  readonly name: string;
  readonly keys: readonly string[];
  /** Undefined for a space whose changes are not followed, as it is large and each of its keys stands alone. */
  revision: string | undefined;
  /** It has the cells of that revision, and needs only the changes since. */
  isWarm = false;
  readonly #cells = new Map<string, StoredValue>();
  readonly #total: { bytes: number };

  constructor(name: string, keys: readonly string[], total: { bytes: number }) {
    this.name = name;
    this.keys = keys;
    this.revision = name === REGISTRY || isOrdered(name) ? undefined : "";
    this.#total = total;
  }

  get(field: string): StoredValue {
    return this.#cells.get(field) ?? ABSENT;
  }

  set(field: string, cell: StoredValue): void {
    const size = ({ text }: StoredValue): number => text.length && text.length + field.length + CELL_BYTES;
    this.#total.bytes += size(cell) - size(this.get(field));
    if (cell.text === "") this.#cells.delete(field);
    else this.#cells.set(field, cell);
  }

  /** The revision stays, by which a session is seen to go back in time. */
  clear(): void {
    for (const field of this.#cells.keys()) this.set(field, ABSENT);
    this.isWarm = false;
  }
}

/** Guesses at what Redis holds. Redis checks each one that a transaction used, so a stale one costs only time. */
export class Cache {
  readonly #prefix: string;
  /** The least recently used comes first. */
  readonly #spaces = new Map<string, CachedSpace>();
  readonly #total = { bytes: 0 };

  constructor(prefix: string) {
    this.#prefix = prefix;
  }

  use(name: string): CachedSpace {
    const space = this.#spaces.get(name) ?? new CachedSpace(name, redisKeys(this.#prefix, name), this.#total);
    this.#spaces.delete(name);
    this.#spaces.set(name, space);
    return space;
  }

  /** Once past a bound it makes ample room, so that it seldom walks the spaces. */
  trim(): void {
    if (this.#total.bytes <= MOST_BYTES && this.#spaces.size <= MOST_SPACES) return;
    for (const space of this.#spaces.values()) {
      const hasTooMany = this.#spaces.size > 0.9 * MOST_SPACES;
      if (!hasTooMany && this.#total.bytes <= 0.75 * MOST_BYTES) return;
      space.clear();
      if (hasTooMany) this.#spaces.delete(space.name);
    }
  }
}
