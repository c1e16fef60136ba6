import * as z from "zod";
import { amount, condition, name, named, names, note, whole } from "./common.js";
import { declaration } from "./declaration.js";

const outputTrust = z.enum(["untrusted", "neutral", "trusted"]);

export const errorWhen = condition
  .optional()
  .describe("On `text`, the output as text: whether the result is an error.");

const output = z.strictObject({
  trust: outputTrust.optional(),
  channel: name.optional().describe("The name under which it taints. The action's own by default."),
  data: names.optional().describe("The data classes that the session holds afterwards."),
  error_when: errorWhen,
  fields: named(declaration),
  vouches: z
    .array(
      z.strictObject({
        field: name,
        kind: name.optional(),
        take: z.enum(["value", "keys", "links", "assigned", "site_links", "words", "argument"]).optional(),
        when: condition.optional(),
      }),
    )
    .optional(),
});

export const action = z.strictObject({
  action_class: z.enum(["read_only", "reversible_internal", "irreversible_internal", "external_boundary"]),
  description: note.optional(),
  risk_class: z.enum(["low", "medium", "high", "critical"]).optional().describe("Documentation only."),
  tool_digest: z.string().optional().describe("Of the tool's description and schemas, for validate --tools."),
  tools: names.min(1).optional().describe("The tools that it serves, by name or glob. Its own name by default."),
  tags: names.optional(),
  params: named(declaration),
  extra_params: z.enum(["allow", "deny"]).optional(),
  output: z.union([outputTrust, output]).optional(),
  containment: z.enum(["session", "arguments", "addresses", "none"]).optional().describe("What taint stops."),
  required_capabilities: names.optional(),
  requires_approval: z.boolean().optional(),
  confirmation_class: name.optional(),
  irreversible: z.boolean().optional(),
  reversible: z.boolean().optional(),
  external_boundary: z.boolean().optional(),
  side_effects: z.array(z.enum(["internal_read", "internal_write", "external_read", "external_write"])).optional(),
  taint_passthrough: z.boolean().optional(),
  cost: z
    .union([
      amount,
      z.strictObject({ fixed: amount.optional(), model: name.optional(), max_output_tokens: whole.optional() }),
    ])
    .optional()
    .describe("Dollars a call, and the model that it runs."),
});
export type ActionDocument = z.infer<typeof action>;
export type OutputDocument = z.infer<typeof output>;

export function outputOf({ output = {} }: ActionDocument): OutputDocument {
  return typeof output === "string" ? { trust: output } : output;
}

const argumentNames = z.union([name, names]).optional();

export const predicate = z.strictObject({
  action: name,
  match: z.strictObject({ arg_present: argumentNames, arg_absent: argumentNames }).nullish(),
  description: note.optional(),
});

export const escalation = z.strictObject({
  condition: z.enum(["always", "tainted"]).optional(),
  reason: z.string().optional(),
  rule_id: name.optional(),
});
