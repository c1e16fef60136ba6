import { getOrInsert } from "../../../ir/maps.js";

/** Every key that provenance keeps in a `State` starts with this. */
export const PROVENANCE_PREFIX = "p:";

/** The keys `name.0`, `name.1` and so on. Each is built once, as building and hashing one costs more than a lookup. */
export function numberedKeys(name: string): (index: number) => string {
  const keys = new Map<number, string>();
  return (index) => getOrInsert(keys, index, () => `${PROVENANCE_PREFIX}${name}.${index}`);
}
