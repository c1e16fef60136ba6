import * as z from "zod";
import { name, note, scalar } from "./common.js";

const TYPE_NAMES = [
  "str",
  "int",
  "float",
  "bool",
  "list",
  "dict",
  "map",
  "time",
  "url",
  "email",
  "path",
  "shell",
  "any",
] as const;
export type TypeName = (typeof TYPE_NAMES)[number];

/** By its name in JSON Schema, which for a scalar is also its `typeof`. */
export const JSON_TYPES: ReadonlyMap<unknown, TypeName> = new Map([
  ["string", "str"],
  ["integer", "int"],
  ["number", "float"],
  ["boolean", "bool"],
  ["array", "list"],
  ["object", "dict"],
] as const);

const typeName = z.enum([...TYPE_NAMES, ...TYPE_NAMES.map((type) => `${type}!` as const)]);

const fullDeclaration = z.strictObject({
  type: typeName,
  required: z.boolean().optional(),
  description: note.optional(),
  get items(): z.ZodOptional<z.ZodUnion<readonly [typeof typeName, typeof fullDeclaration]>> {
    return z.union([typeName, fullDeclaration]).optional();
  },
  get values(): z.ZodOptional<z.ZodUnion<readonly [typeof typeName, typeof fullDeclaration]>> {
    return z.union([typeName, fullDeclaration]).optional();
  },
  get fields(): z.ZodOptional<
    z.ZodRecord<z.ZodString, z.ZodUnion<readonly [typeof typeName, typeof fullDeclaration]>>
  > {
    return z.record(name, z.union([typeName, fullDeclaration])).optional();
  },
  extra_fields: z
    .enum(["allow", "deny"])
    .optional()
    .describe("Whether a dict takes undeclared fields, as its action does by default."),
  base: name.optional().describe("Where a relative path starts."),
  zone: name.optional().describe("The IANA zone of a time that has no offset, such as Europe/Berlin."),
  min: z.number().optional().describe("The least value of a number, or size of a string or list."),
  max: z.number().optional().describe("The greatest value of a number, or size of a string or list."),
  enum: z.array(scalar).min(1).optional(),
  pattern: z.string().optional().describe("An RE2 pattern for the whole value."),
  source: z.enum(["vouched", "user", "any"]).optional().describe("Who may vouch for the value under taint."),
  kind: name.optional().describe("Which vouching fields count for it."),
});

/** `amount: float` is short for `amount: {type: float}`, and `float!` for one that is required. */
export const declaration = z.union([typeName, fullDeclaration]);
export type DeclarationDocument = z.infer<typeof declaration>;
export type FullDeclarationDocument = Omit<z.infer<typeof fullDeclaration>, "type"> & { type: TypeName };

export function inFull(written: DeclarationDocument): FullDeclarationDocument {
  const document = typeof written === "string" ? { type: written } : written;
  if (!document.type.endsWith("!")) return document as FullDeclarationDocument;
  return { ...document, type: document.type.slice(0, -1) as TypeName, required: true };
}
