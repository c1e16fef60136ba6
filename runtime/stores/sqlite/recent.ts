import type { Json } from "../../state.js";

const MOST_CHARACTERS = 2 ** 22;
const CHARACTERS_A_KEY = 64;

/** A value as it is stored, and parsed once it is needed. Without a text it is absent. */
export interface Stored {
  readonly text?: string;
  value?: Json;
}

/** What a connection has lately read or written. It holds only until another connection commits. */
export class RecentValues {
  readonly #spaces = new Map<string, Map<string, Stored>>();
  #characters = 0;

  get(space: string, key: string): Stored | undefined {
    return this.#spaces.get(space)?.get(key);
  }

  /** When it is full it starts again, since what is in use is soon back. */
  set(space: string, key: string, stored: Stored): Stored {
    if (this.#characters > MOST_CHARACTERS) this.clear();
    this.#characters += CHARACTERS_A_KEY + space.length + key.length + (stored.text?.length ?? 0);
    this.#spaces.set(space, (this.#spaces.get(space) ?? new Map()).set(key, stored));
    return stored;
  }

  drop(space: string): void {
    this.#spaces.delete(space);
  }

  clear(): void {
    this.#spaces.clear();
    this.#characters = 0;
  }
}
