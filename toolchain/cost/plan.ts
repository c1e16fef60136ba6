import * as z from "zod";
import { orThrow } from "../../compiler/diagnostics/error.js";
import { name, whole } from "../../compiler/document/common.js";
import { parseYamlAs } from "../../compiler/read/yaml.js";

const dict = z.record(z.string(), z.unknown()).optional();
/** An episode has these too, and so can be estimated as it stands. */
const unread = z.unknown().optional();

const step = z.strictObject({
  tool: name.optional(),
  model: name.optional(),
  retrieval: name.optional(),
  tokens: whole.optional(),
  calls: whole.optional(),
  args: dict,
  context: dict,
  usage: z
    .strictObject({ model: name.optional(), inputTokens: whole.optional(), maxOutputTokens: whole.optional() })
    .optional(),
  output: unread,
  error: unread,
  spent: unread,
  at: unread,
});

const plan = z.strictObject({
  id: unread,
  prompt: unread,
  actor: name.optional(),
  trust: name.optional(),
  context: dict,
  steps: z.array(step).min(1),
});

export type Plan = z.infer<typeof plan>;
export type PlanStep = z.infer<typeof step>;

/** An unknown key is an error, since a misspelt `usage` would make a plan look cheap. */
export function readPlan(text: string, file: string): Plan {
  return orThrow((report) => parseYamlAs({ name: file, text }, plan, report)).value;
}
