import type { Declaration } from "../../ir/action.js";
import { member } from "../../ir/data.js";
import { bind, holds, type Scope } from "../../ir/evaluate.js";
import type { Scalar } from "../../ir/expression.js";
import { parsePath } from "../../parsed/path.js";
import type { Folders } from "../../parsed/records.js";
import { OUTPUT_TOKENS, WORD_TOKENS } from "./limits.js";
import { Corpus } from "./storage/corpus.js";
import { Entries } from "./storage/entries.js";
import { BREAK, type Fingerprint, fingerprint, pair } from "./storage/fingerprint.js";
import type { Memory } from "./storage/memory.js";
import { Table } from "./storage/table.js";
import { spellingOfToken, spellingOfValue } from "./text/spelling.js";
import { isMark, isPlainToken, tokensOf } from "./text/tokens.js";

// What vouches, and the test of a value against it.

const corpora = { user: new Corpus("user"), context: new Corpus("context"), trusted: new Corpus("trusted") };
const ONLY_USER = [corpora.user];
const ALL = Object.values(corpora);
const fields = new Table("fields");

/** Whether a token went into a call unvouched. */
export type SentTest = ((token: string) => boolean) | null;

/** How a value was declared. Null for an undeclared argument, or a value that is no argument. */
export type Standard = Pick<Declaration, "type" | "source" | "kind" | "vouchedWhen" | "base"> | null;

interface Passages {
  readonly prints: Fingerprint[];
  readonly aliases: Fingerprint[];
  /** Nothing was left out. */
  isWhole: boolean;
}

/** Of the tokens that were sent, only those that were vouched for already stay, and they form no new phrase. */
function toPassages(memory: Memory, texts: readonly string[], wasSent: SentTest): Passages {
  const { seed } = memory;
  const passages: Passages = { prints: [], aliases: [], isWhole: true };
  const isKnown = (print: Fingerprint): boolean => isIn(memory, ALL, print);
  const cut = (): void => {
    passages.prints.push(BREAK);
    passages.isWhole = false;
  };
  for (const text of texts) {
    let previousSent = BREAK;
    for (const token of tokensOf(text)) {
      const print = fingerprint(seed, token);
      const spelling = isMark(token) ? null : spellingOfToken(token);
      const alias = spelling === null ? null : fingerprint(seed, spelling);
      const isSent =
        wasSent !== null &&
        (isMark(token) ? previousSent !== BREAK : wasSent(token) || (spelling !== null && wasSent(spelling)));
      if (isSent && !isMark(token) && !isKnown(print) && !(alias !== null && isKnown(alias))) {
        cut();
        previousSent = BREAK;
        continue;
      }
      if (isSent && previousSent !== BREAK && !isKnown(pair(seed, previousSent, print))) cut();
      passages.prints.push(print);
      if (alias !== null) passages.aliases.push(alias);
      previousSent = isSent ? print : BREAK;
    }
    passages.prints.push(BREAK);
  }
  return passages;
}

/** A source that is full forgets what it held and starts again. */
export function vouchByText(
  memory: Memory,
  source: keyof typeof corpora,
  texts: readonly string[],
  wasSent: SentTest,
): void {
  const corpus = corpora[source];
  const limit = source === "trusted" ? OUTPUT_TOKENS : WORD_TOKENS;
  const { prints, aliases } = toPassages(memory, texts, wasSent);
  if (prints.length > limit || corpus.add(memory, prints, limit, aliases)) return;
  corpus.clear(memory.state);
  corpus.add(memory, prints, limit, aliases);
}

function fieldPrint({ seed }: Memory, kind: string | null | undefined, print: Fingerprint): Fingerprint {
  return pair(seed, kind == null ? BREAK : fingerprint(seed, kind), print);
}

export function vouchByField(memory: Memory, kind: string | null, values: readonly Scalar[], wasSent: SentTest): void {
  const entries = new Entries();
  for (const value of values) {
    const text = String(value).toWellFormed();
    if (wasSent !== null && !toPassages(memory, [text], wasSent).isWhole) continue;
    for (const spelling of [text, /\s/.test(text) ? namedAddress(text) : spellingOfToken(text)]) {
      if (spelling) entries.add(fieldPrint(memory, kind, fingerprint(memory.seed, spelling)), 0);
    }
  }
  if (entries.prints.length > 2 * WORD_TOKENS || fields.add(memory.state, entries, 2 * WORD_TOKENS)) return;
  fields.clear(memory.state);
  fields.add(memory.state, entries);
}

/** As in a header: `Bo <bo@x.test>`. */
function namedAddress(text: string): string | null {
  return text.endsWith(">") ? spellingOfValue(text, "email") : null;
}

function stands(memory: Memory, sources: readonly Corpus[], text: string): boolean {
  if (isPlainToken(text)) return isIn(memory, sources, fingerprint(memory.seed, text));
  // Free text seldom gets past its first word, which spares reading the rest.
  const space = text.length > 32 ? text.indexOf(" ") : -1;
  if (space > 0 && !standsWhole(memory, sources, tokensOf(text.slice(0, space)))) return false;
  const tokens = tokensOf(text);
  // No record is kept of bare punctuation that was sent, so only the user can vouch for a `/` or a `*`.
  return !tokens.every(isMark) && standsWhole(memory, /[\p{L}\p{N}]/u.test(text) ? sources : ONLY_USER, tokens);
}

function isIn({ state }: Memory, sources: readonly Corpus[], print: Fingerprint): boolean {
  return sources.some((corpus) => corpus.has(state, print));
}

function standsWhole(memory: Memory, sources: readonly Corpus[], tokens: readonly string[]): boolean {
  const prints = tokens.map((token) => fingerprint(memory.seed, token));
  return prints.length === 0 || sources.some((corpus) => corpus.contains(memory, prints));
}

export function isVouched(memory: Memory, value: Scalar, standard: Standard, scope: Scope): boolean {
  const { state, seed } = memory;
  const onlyUser = standard?.source === "user";
  const sources = onlyUser ? ONLY_USER : ALL;
  const hasFields = !onlyUser && fields.size(state) > 0;
  const isField = (print: Fingerprint): boolean => fields.has(state, fieldPrint(memory, standard?.kind, print));
  const isWritten = (text: string): boolean =>
    stands(memory, sources, text) || (hasFields && isField(fingerprint(seed, text.toWellFormed())));

  if (isWritten(String(value))) return true;
  if (!onlyUser && standard?.vouchedWhen && holds(standard.vouchedWhen, bind(scope, "value", value))) return true;
  if (standard?.type === "path" && typeof value === "string") {
    const path = parsePath(value, member(scope.request, "context") as Folders | undefined, standard.base);
    return path !== null && (isWritten(path.text) || (path.relative !== "." && isWritten(path.relative)));
  }
  const spelling = spellingOfValue(value, standard?.type);
  if (spelling === null) return false;
  const alias = fingerprint(seed, spelling);
  return isIn(memory, sources, alias) || (hasFields && isField(alias));
}
