import { distance } from "fastest-levenshtein";

/** No misspelling is longer, and the distance between long texts is slow to find. */
const LONGEST_WORD = 100;

/** Letter case and the choice of separator cost nothing. */
function fold(word: string): string {
  return word.toLowerCase().replace(/[-_ ]/g, "");
}

function swapsNeighbours(left: string, right: string): boolean {
  const at = left.split("").findIndex((letter, index) => letter !== right[index]);
  return `${left.slice(0, at)}${left.charAt(at + 1)}${left.charAt(at)}${left.slice(at + 2)}` === right;
}

/** The candidate of which `word` is most likely a misspelling, if any is near enough. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  if (word.length > LONGEST_WORD) return undefined;
  const folded = fold(word);
  let best: string | undefined;
  let bound = Math.max(Math.floor(folded.length / 3), 1) + 1;
  for (const candidate of candidates) {
    const other = fold(candidate);
    if (candidate === word || Math.abs(other.length - folded.length) >= bound) continue;
    const edits = distance(folded, other);
    const cost = edits === 2 && swapsNeighbours(folded, other) ? 1 : edits;
    if (cost < bound) [best, bound] = [candidate, cost];
  }
  return best;
}

/** The hint `did you mean "amount"?`, among names or things that have one. */
export function didYouMean(word: string, candidates: Iterable<string | { readonly name: string }>): string | undefined {
  const names = Array.from(candidates, (each) => (typeof each === "string" ? each : each.name));
  const best = nearest(word, names);
  return best === undefined ? undefined : `did you mean ${JSON.stringify(best)}?`;
}
