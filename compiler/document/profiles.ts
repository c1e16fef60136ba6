import * as z from "zod";
import { condition, name, names, note } from "./common.js";

export const profile = z.strictObject({
  actions: z.union([name, names]).describe("Names of actions, or @tag. Every other action is denied."),
  description: note.optional(),
});

export const linking = z
  .array(z.strictObject({ when: condition.optional(), profile: name, description: note.optional() }))
  .min(1)
  .describe("The first entry that holds picks the profile. The last has no `when`.");
