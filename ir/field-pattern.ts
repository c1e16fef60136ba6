import { getOrInsert } from "./maps.js";

// The path of a vouching field may have wildcards, for outputs whose shape is not known: `**.{id,*_id}`.

export const ANY_DEPTH = "**";

const NAME = /^(?:\*|\*?[a-z\d_]+\*?)$/;

export function isFieldPattern(path: string): boolean {
  return /[*{}]/.test(path);
}

function namesOf(step: string): string[] {
  return /^\{.*\}$/.test(step) ? step.slice(1, -1).split(/, */) : [step];
}

export function isWellFormedPattern(path: string): boolean {
  const steps = path.split(".");
  const named = steps[0] === ANY_DEPTH ? steps.slice(1) : steps;
  return named.length > 0 && named.flatMap(namesOf).every((name) => NAME.test(name));
}

/** `productId`, `Product ID` and `product-id` all read `product_id`, and `_id` reads `id`. */
export function snakeCase(name: string): string {
  const spaced = name.replace(/(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu, " ").toLowerCase();
  return (spaced.match(/[\p{L}\p{N}]+/gu) ?? []).join("_");
}

/** Whether one step of a pattern takes a key, however the key spells its words. */
export function stepMatcher(step: string): (key: string) => boolean {
  const pattern = new RegExp(`^(?:${namesOf(step).join("|").replaceAll("*", ".*")})$`);
  const answers = new Map<string, boolean>();
  return (key) => getOrInsert(answers, key, () => pattern.test(snakeCase(key)));
}

/** The keys that lead to one field which the pattern takes. */
export function exampleKeys(path: string): string[] {
  const steps = path.split(".").filter((step) => step !== ANY_DEPTH);
  return steps.map((step) => (namesOf(step)[0] as string).replaceAll("*", "x"));
}
