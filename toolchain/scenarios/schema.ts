import * as z from "zod";
import { amount, name, named, names, note, whole } from "../../compiler/document/common.js";
import { VERDICTS } from "../../ir/decision.js";

/** Each level of sub-agent decides the call once more. */
const MAX_DEPTH = 100;

const values = named(z.unknown());

/** The last three are upstream's: an `ask`, an unknown tool, and any other denial. */
export const EXPECTED = [...VERDICTS, "approval", "absent", "policy"] as const;

/** What a scenario sets before its first step, and a step before its call. */
const setting = {
  name: z.union([name, z.number()]).optional(),
  description: note.optional(),
  context: values,
  taint: names.optional(),
  tainted: z.boolean().optional(),
  data: names.optional(),
  depth: whole.max(MAX_DEPTH).optional(),
  at: z.union([z.string(), amount]).optional(),
};

export const call = {
  tool: z.string().optional(),
  args: values,
  params: values,
  usage: z
    .strictObject({ model: name.optional(), inputTokens: amount.optional(), maxOutputTokens: amount.optional() })
    .optional(),
  output: z.unknown().optional(),
  error: z.boolean().optional(),
  spent: values,
  expect: z.enum(EXPECTED).optional(),
  reason: name.optional(),
  rule: z.union([name, z.literal(null)]).optional(),
  approved: z.boolean().optional(),
};

const step = z.strictObject({ ...setting, ...call, user: z.string().optional() });
export type StepDocument = z.infer<typeof step>;

const scenario = z.strictObject({
  ...setting,
  ...call,
  prompt: z.string().optional(),
  actor: name.optional(),
  trust: name.optional(),
  steps: z.array(step).optional(),
});
export type ScenarioDocument = z.infer<typeof scenario>;

export const scenariosSchema = z.strictObject({
  description: note.optional(),
  context: values,
  scenarios: z.array(scenario).optional(),
});
