import * as z from "zod";
import { name, named, names, note } from "./common.js";

const description = note.optional();
const period = z.union([note, z.number()]).optional();

const logging = z.strictObject({
  log_fields: names.optional().describe("Arguments whose values go into the audit log."),
  redact_fields: names.optional().describe("Arguments that never do."),
  retain_duration: period,
});

/** The sections that describe the agent's world, under upstream's names. */
export const worldSections = {
  entities: named(
    z.strictObject({
      type: note.optional(),
      data_class: name.optional(),
      identity_fields: names.optional(),
      description,
    }),
  ),
  actors: named(
    z.strictObject({ type: note.optional(), trust_tier: name, permission_scope: names.optional(), description }),
  ),
  data_classes: named(
    z.strictObject({ taint_label: note.optional(), confirmation: name.optional(), retention: period, description }),
  ),
  trust_zones: named(z.strictObject({ default_trust: name.optional(), entities: names.optional(), description })),
  confirmation_classes: named(z.strictObject({ blocking: z.boolean(), description })),
  side_effect_surfaces: z
    .array(
      z.strictObject({ action: name, touches: names.optional(), data_classes_affected: names.optional(), description }),
    )
    .optional(),
  transition_policies: z
    .array(
      z.strictObject({
        from_zone: name,
        to_zone: name,
        allowed: z.boolean(),
        confirmation: name.optional(),
        description,
      }),
    )
    .optional(),
  observability: z
    .strictObject({
      record: z
        .enum(["none", "calls", "all"])
        .optional()
        .describe("What history keeps. `all` adds results to `calls`."),
      retention: period.describe("How long it keeps that, such as 12h or 90d. 30d by default."),
      defaults: logging.optional(),
      per_action: named(logging),
    })
    .optional(),

  trust_levels: names.min(1).optional().describe("Lowest first."),
  trust_channels: named(
    z.strictObject({ trust_level: name.optional(), taint_by_default: z.boolean().optional(), description }),
  ),
  capability_matrix: named(names),
  taint_rules: z
    .array(
      z.strictObject({
        source_taint: name.optional(),
        operation: name,
        result: z.enum(["preserve", "clear"]),
        description,
      }),
    )
    .optional(),
  provenance_policy: z
    .strictObject({
      track_all_channels: z.boolean().optional(),
      inter_agent_default_trust: name.optional(),
      propagate_through_summarize: z.boolean().optional(),
      propagate_through_quote: z.boolean().optional(),
      propagate_through_extract: z.boolean().optional(),
    })
    .optional(),
  persistence_policy: z
    .strictObject({
      episode_scoped: z.boolean().optional(),
      persist_decisions: z.boolean().optional(),
      persist_taint_state: z.boolean().optional(),
    })
    .optional(),
};
