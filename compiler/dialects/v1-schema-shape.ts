import * as z from "zod";
import { action } from "../document/action.js";
import { name, named, names, note, whole } from "../document/common.js";
import { budgets, economic } from "../document/rules.js";
import { manifestSchema } from "../document/schema.js";

/** Lowest first. */
export const LEVELS = ["UNTRUSTED", "SEMI_TRUSTED", "TRUSTED"] as const;

const level = z.enum(LEVELS);
const description = note.optional();

const actionShape = z.strictObject({
  name,
  description,
  reversible: z.boolean(),
  side_effects: action.shape.side_effects.unwrap(),
  output_trust: level.optional(),
  input_schema: z.record(name, z.unknown()).optional(),
});
export type SchemaAction = z.infer<typeof actionShape>;

const escalationShape = z.strictObject({
  id: name,
  description,
  trigger: z.strictObject({
    action_name: name.optional(),
    reversible: z.boolean().optional(),
    trust_level: level.optional(),
    taint: z.boolean().optional(),
  }),
  decision: z.enum(["require_approval", "deny", "simulate"]),
  notify: z.array(z.strictObject({ channel: name })).optional(),
});
export type SchemaEscalation = z.infer<typeof escalationShape>;

const taintRuleShape = z.strictObject({
  id: name.optional(),
  description,
  source_taint: name.optional(),
  propagation: z.array(z.strictObject({ operation: name, spreads_to: name.optional() })).optional(),
  sanitization_gate: z.strictObject({ requires: name.optional(), log_entry: z.boolean().optional() }).optional(),
});

export const schemaDialect = z.strictObject({
  version: z.union([note, z.number()]).optional(),
  manifest: manifestSchema.shape.manifest.unwrap().omit({ metadata: true }).optional(),
  actions: z.array(actionShape),
  trust_channels: z
    .array(
      z.strictObject({ name, trust_level: level.optional(), taint_by_default: z.boolean().optional(), description }),
    )
    .optional(),
  capability_matrix: named(names),
  taint_rules: z.array(taintRuleShape).optional(),
  escalation_conditions: z.array(escalationShape).optional(),
  provenance_schema: z
    .strictObject({
      required_fields: names.optional(),
      optional_fields: names.optional(),
      learning_gate: z.strictObject({ requires_verified: z.boolean().optional() }).optional(),
    })
    .optional(),
  budgets: budgets.extend({ max_tokens: whole.optional() }).omit({ max_tokens_per_session: true }).optional(),
  economic: economic.optional(),
});
export type SchemaDialect = z.infer<typeof schemaDialect>;
