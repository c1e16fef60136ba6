import { isDict } from "../../ir/data.js";
import type { Scalar } from "../../ir/expression.js";
import { snakeCase } from "../../ir/field-pattern.js";
import { getOrInsert } from "../../ir/maps.js";
import { dataOf, partsOf } from "../../runtime/provenance/output/parts.js";
import type { Vouch } from "../init/outputs.js";
import type { Step } from "../inputs/index.js";

const FIELD_NAME = /^[A-Za-z_]{1,40}\d?$/;
const MAX_DEPTH = 12;

type Places = Map<string, Map<string, Vouch>>;
const known = new WeakMap<Step, Places>();

function collect(data: unknown, field: string | undefined, places: Places, depth: number): void {
  const note = (value: unknown, vouch: Vouch): void => {
    getOrInsert(places, String(value), () => new Map()).set(JSON.stringify(vouch), vouch);
  };
  if (depth > MAX_DEPTH || data == null) return;
  if (Array.isArray(data)) for (const item of data) collect(item, field, places, depth + 1);
  else if (isDict(data)) {
    for (const [key, inner] of Object.entries(data)) {
      if (field) note(key, { field, take: "keys" });
      // Any other key is data, which must not be copied.
      collect(inner, FIELD_NAME.test(key) && snakeCase(key) ? `**.${snakeCase(key)}` : undefined, places, depth + 1);
    }
  } else if (field) note(data, { field });
}

/** The fields of a call's output whose whole value this is. */
export function fieldsHolding(step: Step, value: Scalar): Vouch[] {
  const places = getOrInsert(known, step, () => {
    const found: Places = new Map();
    for (const part of partsOf(step.output)) collect(dataOf(part), ".", found, 0);
    return found;
  });
  return [...(places.get(String(value))?.values() ?? [])];
}
