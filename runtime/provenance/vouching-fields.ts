import { noteBound, WORD_TOKENS } from "./limits.js";
import { Entries } from "./storage/entries.js";
import { BREAK, type Fingerprint, fingerprint, pair } from "./storage/fingerprint.js";
import type { Memory } from "./storage/memory.js";
import { FingerprintTable } from "./storage/table.js";

// Whole values that vouch, each filed under a kind.

const fields = new FingerprintTable("fields");

export function fieldPrint({ seed }: Memory, kind: string | null | undefined, text: string): Fingerprint {
  return pair(seed, kind == null ? BREAK : fingerprint(seed, kind), fingerprint(seed, text.toWellFormed()));
}

export function hasField({ state }: Memory, print: Fingerprint): boolean {
  return fields.size(state) > 0 && fields.has(state, print);
}

/** When the table is full it forgets what it held and starts again. */
export function addFields({ state }: Memory, prints: readonly Fingerprint[]): void {
  if (prints.length === 0) return;
  const entries = new Entries();
  for (const print of prints) entries.add(print, 0);
  if (fields.add(state, entries, 2 * WORD_TOKENS)) return;
  noteBound(state, "fields");
  if (entries.prints.length > 2 * WORD_TOKENS) return;
  fields.clear(state);
  fields.add(state, entries);
}
