import * as z from "zod";
import { name, note, scalar } from "./common.js";

const typeName = z.enum(["str", "int", "float", "bool", "list", "dict", "url", "email", "path", "shell", "any"]);
export type TypeName = z.infer<typeof typeName>;

const fullDeclaration = z.strictObject({
  type: typeName,
  required: z.boolean().optional(),
  description: note.optional(),
  get items(): z.ZodOptional<z.ZodUnion<readonly [typeof typeName, typeof fullDeclaration]>> {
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
  min: z.number().optional().describe("The least value of a number, or size of a string or list."),
  max: z.number().optional().describe("The greatest value of a number, or size of a string or list."),
  enum: z.array(scalar).min(1).optional(),
  pattern: z.string().optional().describe("An RE2 pattern for the whole value."),
  source: z.enum(["vouched", "user", "any"]).optional().describe("Who may vouch for the value under taint."),
  kind: name.optional().describe("Which vouching fields count for it."),
});

/** `amount: float` is short for `amount: {type: float}`. */
export const declaration = z.union([typeName, fullDeclaration]);
export type DeclarationDocument = z.infer<typeof declaration>;
export type FullDeclarationDocument = z.infer<typeof fullDeclaration>;
