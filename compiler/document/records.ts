import * as z from "zod";
import { name, named, note, selector } from "./common.js";
import { declaration } from "./declaration.js";

const key = z.union([name, z.array(name).min(1)]);

export const record = z.strictObject({
  from: selector.describe("The actions, or @tags, whose successful results are read."),
  each: name.optional().describe("The path to the records inside an output. * steps through a list or a dict."),
  key: key.optional().describe("An expression over item and args, or a list of them. With none there is one record."),
  fields: named(declaration).describe("What is kept."),
  keep: z.enum(["last", "first"]).optional(),
  changed_by: z
    .union([z.record(name, z.union([key, z.literal(true)])), selector])
    .optional()
    .describe("For each action or @tag, the key that it changes. For a record with no key, just their names."),
  max_age: z.string().optional().describe("Such as 30s, 15m, 5h or 7d. After this it is absent."),
  description: note.optional(),
});
export type RecordDocument = z.infer<typeof record>;
