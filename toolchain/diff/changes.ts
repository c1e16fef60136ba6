import type { ManifestDocument } from "../../compiler/document/schema.js";
import { isDict } from "../../ir/data.js";
import { quote } from "../../ir/print.js";
import { clip, oneLine } from "../wording.js";

// The edits in words, from the two documents. A new key of the manifest needs nothing here.

const MAX_SHOWN = 120;

/** The keys that hold named entries, and what one entry is called. */
const NOUNS = new Map([
  ["actions", "action"],
  ["actors", "actor"],
  ["context", "context"],
  ["counters", "counter"],
  ["escalation_rules", "escalation"],
  ["fields", "field"],
  ["invariants", "invariant"],
  ["kinds", "kind"],
  ["let", "let"],
  ["model_pricing", "model"],
  ["params", "param"],
  ["policies", "budget"],
  ["profiles", "profile"],
  ["records", "record"],
  ["rules", "rule"],
]);

/** A mapping by its keys, a list by its entries' ids, and nothing as empty. Undefined for what is compared whole. */
function entriesOf(value: unknown = {}): Map<string, unknown> | undefined {
  if (isDict(value)) return new Map(Object.entries(value));
  const hasIds = Array.isArray(value) && value.every((entry) => typeof entry?.id === "string");
  return hasIds ? new Map(value.map((entry) => [entry.id, entry])) : undefined;
}

function textOf(value: unknown): string {
  if (value === undefined) return "none";
  return typeof value === "string" ? oneLine(value) : quote(value);
}

/** Both texts from a little before they part. */
function contrast(before: string, after: string): string {
  let shared = 0;
  while (shared < before.length && before[shared] === after[shared]) shared++;
  const start = Math.max(before.length, after.length) > MAX_SHOWN ? Math.max(0, shared - MAX_SHOWN / 3) : 0;
  const excerpt = (text: string): string => (start > 0 ? "…" : "") + clip(text.slice(start), MAX_SHOWN, "…");
  return `${excerpt(before)} → ${excerpt(after)}`.toWellFormed();
}

/** `words` name the part. `noun` is given where it holds named entries. */
function* changesIn(words: readonly string[], before: unknown, after: unknown, noun?: string): Generator<string> {
  const [old, young] = [entriesOf(before), entriesOf(after)];
  if (!old || !young) {
    const [was, is] = [textOf(before), textOf(after)];
    if (was !== is) yield `${words.join(", ")}: ${contrast(was, is)}`;
    return;
  }
  for (const key of new Set([...old.keys(), ...young.keys()])) {
    const [was, is] = [old.get(key), young.get(key)];
    if (noun === undefined) {
      yield* changesIn([...words, key === "when" ? "condition" : key], was, is, NOUNS.get(key));
      continue;
    }
    const entry = [...words.slice(0, -1), `${noun} ${quote(key)}`];
    if (was === undefined || is === undefined) yield `${entry.join(", ")} was ${old.has(key) ? "removed" : "added"}`;
    else yield* changesIn(entry, was, is);
  }
}

export function describeChanges(before: ManifestDocument, after: ManifestDocument): string[] {
  return [...changesIn([], before, after)];
}
