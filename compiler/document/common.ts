import * as z from "zod";

export const name = z.string().min(1);
export const names = z.array(name);
export const note = z.string().describe("Documentation only.");
/** The author's own numbering of a file. */
export const ownVersion = z.union([note, z.number()]).optional();
/** YAML reads an unquoted `true` as a boolean, and it is a condition all the same. */
export const condition = z.union([z.string(), z.boolean()]).describe("A condition, in a typed subset of CEL.");
export const scalar = z.union([z.string(), z.number(), z.boolean()]);
export const selector = z.union([name, names.min(1)]).describe("Names of actions, or @tag.");
export const moment = z.string().describe("A date such as 2027-06-30 (its start, UTC), or a time with its zone.");
export const amount = z.number().min(0);
export const whole = z.number().int().min(0);

/** A section whose keys the author chooses. */
export function named<Value extends z.ZodType>(value: Value): z.ZodOptional<z.ZodRecord<z.ZodString, Value>> {
  return z.record(name, value).optional();
}
