import { isDict } from "./data.js";

/** Every key of `Options`, so that the type checker keeps the list whole. */
export type OptionNames<Options> = Readonly<Record<keyof Options, true>>;

/** A misspelt `audit` or `store` must not run without one. */
export function refuseUnknownOptions<Options>(owner: string, options: Options, known: OptionNames<Options>): void {
  if (!isDict(options)) throw new TypeError(`The options of ${owner} are an object.`);
  const unknown = Object.keys(options).find((name) => !Object.hasOwn(known, name));
  if (unknown === undefined) return;
  throw new TypeError(`${owner} has no option ${JSON.stringify(unknown)}. It has: ${Object.keys(known).join(", ")}.`);
}
