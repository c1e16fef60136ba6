import { type Dict, isDict, member } from "../../ir/data.js";
import type { Spent } from "../call.js";
import { isAmount } from "./estimate.js";

/** Where each count stands: in our form, then in Anthropic's, OpenAI's two, DeepSeek's and the AI SDK's `usage`. */
const PLACES = {
  inputTokens: ["inputTokens", "input_tokens", "prompt_tokens"],
  outputTokens: ["outputTokens", "output_tokens", "completion_tokens"],
  cachedInputTokens: [
    "cachedInputTokens",
    "cache_read_input_tokens",
    "input_tokens_details.cached_tokens",
    "prompt_tokens_details.cached_tokens",
    "prompt_cache_hit_tokens",
    "inputTokenDetails.cacheReadTokens",
  ],
  cacheWriteTokens: [
    "cacheWriteTokens",
    "cache_creation_input_tokens",
    "input_tokens_details.cache_write_tokens",
    "prompt_tokens_details.cache_write_tokens",
    "inputTokenDetails.cacheWriteTokens",
  ],
};
/** These only sum up or break down the counts above. */
const REDUNDANT = ["total_tokens", "totalTokens", "reasoningTokens", "prompt_cache_miss_tokens"];
const PATHS = Object.values(PLACES).flat();
const KNOWN = new Set(["cost", ...REDUNDANT, ...PATHS.map((path) => path.split(".")[0])]);

/** Whether it is the `usage` of a model's response, rather than something written for `ahc`. */
export function isProviderUsage(value: unknown): value is Dict {
  return (
    isDict(value) && ["output_tokens", "completion_tokens", "total_tokens", "totalTokens"].some((key) => key in value)
  );
}

function countAt(spent: Dict, places: readonly string[]): number | undefined {
  let count: number | undefined;
  for (const place of places) {
    const value = place.split(".").reduce<unknown>(member, spent);
    if (value == null) continue;
    if (!isAmount(value)) throw new RangeError(`spent.${place} is negative or no number`);
    if (count !== undefined && count !== value) throw new RangeError(`spent.${place} contradicts another count`);
    count = value;
  }
  return count;
}

function costOf({ cost }: Dict): Spent["cost"] {
  if (cost == null) return undefined;
  if (isAmount(cost) || (typeof cost === "string" && /^\d{1,15}(\.\d{1,40})?$/.test(cost))) return cost;
  throw new RangeError("spent.cost is negative or no number");
}

/** What a call spent, in our form, from that or from a provider's `usage`. Throws a `RangeError` that says why not. */
export function readSpent(spent: unknown): Spent {
  if (!isDict(spent)) throw new RangeError("spent is not an object");
  // Providers keep adding labels and breakdowns. Only a new number of its own may be a charge that would be lost.
  const isLabel = (key: string): boolean => isProviderUsage(spent) && typeof spent[key] !== "number";
  const unknown = Object.keys(spent).find((key) => !KNOWN.has(key) && !isLabel(key));
  if (unknown !== undefined) {
    const known = ["cost", ...Object.keys(PLACES)].join(", ");
    throw new RangeError(`spent has no member ${JSON.stringify(unknown)}: it takes ${known}, or a model's usage`);
  }
  const cachedInputTokens = countAt(spent, PLACES.cachedInputTokens);
  const cacheWriteTokens = countAt(spent, PLACES.cacheWriteTokens);
  const cache = (cachedInputTokens ?? 0) + (cacheWriteTokens ?? 0);
  let inputTokens = countAt(spent, PLACES.inputTokens);
  // Anthropic alone counts the cache's tokens apart from the input.
  const isApart =
    spent.input_tokens != null && (spent.cache_read_input_tokens ?? spent.cache_creation_input_tokens) != null;
  if (isApart && spent.prompt_tokens == null) inputTokens = (inputTokens as number) + cache;
  if (cache > (inputTokens ?? 0))
    throw new RangeError("spent has more cached tokens than input tokens, which include them");
  const outputTokens = countAt(spent, PLACES.outputTokens);
  if ((inputTokens ?? outputTokens) === undefined && REDUNDANT.some((key) => spent[key] != null)) {
    throw new RangeError("spent has a total, but neither input nor output tokens to price");
  }
  // An embedding's usage names no output, and has none.
  const none =
    isProviderUsage(spent) && inputTokens !== undefined && spent.total_tokens === inputTokens ? 0 : undefined;
  return { cost: costOf(spent), inputTokens, outputTokens: outputTokens ?? none, cachedInputTokens, cacheWriteTokens };
}
