import * as z from "zod";
import type { Scalar } from "../../ir/expression.js";
import { amount, condition, moment, name, named, names, note, scalar, selector, whole } from "./common.js";

export const rule = z.strictObject({
  id: name,
  verdict: z.enum(["deny", "ask", "simulate"]),
  actions: selector.optional(),
  when: condition.optional(),
  unless: condition.optional(),
  message: z.string().optional(),
  approvers: names.optional().describe("Roles, all of which must agree. `user` is the person in the conversation."),
  remember: z
    .union([condition, z.array(z.string()).min(1)])
    .optional()
    .describe("Once approved, it is not asked again in that session for the same values. `true` is the whole call."),
  stops_session: z.boolean().optional().describe("Whenever its condition holds, every later call is denied too."),
  conceal: z
    .literal([true, false, "output"])
    .optional()
    .describe(
      "Where its condition holds, a call is recorded without its arguments and output, or without its output alone.",
    ),
  expires: moment.optional().describe("From then on the rule denies every call of its actions."),
  description: note.optional(),
});
export type RuleDocument = z.infer<typeof rule>;

/** Constants by key, to any depth. A string in it is text. */
export interface ConstantTable {
  readonly [key: string]: Scalar | readonly Scalar[] | ConstantTable;
}
const table: z.ZodType<ConstantTable> = z.record(
  z.string(),
  z.lazy(() => z.union([scalar, z.array(scalar), table])),
);

/** A string is an expression. A key such as `isInternal(address)` takes parameters. */
export const letValue = z.union([scalar, z.array(scalar), table]);

export const counter = z.strictObject({
  actions: selector.optional(),
  when: condition.optional(),
  by: z.string().optional().describe("The key. A list counts under each of its items."),
  sum: z.string().optional(),
  last: z.string().optional(),
  window: z
    .union([z.string(), z.strictObject({ every: z.enum(["day", "week", "month"]), zone: z.string() })])
    .optional()
    .describe("Such as 30s, 15m, 5h, 7d or 2w; or a period of the calendar, with which it starts again."),
  scope: z.enum(["session", "shared"]).optional(),
  refund_failed: z.boolean().optional().describe("Gives back what a call added, if the tool refuses it."),
  description: note.optional(),
});
export type CounterDocument = z.infer<typeof counter>;

export const invariant = z.strictObject({
  id: name,
  actions: selector.optional(),
  never: condition.describe("No call that meets this is allowed."),
  even_if_approved: z.boolean().optional(),
  description: note.optional(),
});

export const budgets = z.strictObject({
  max_actions_per_session: whole.optional(),
  max_external_reads: whole.optional(),
  max_external_writes: whole.optional(),
  max_tokens_per_session: whole.optional(),
  max_session_duration_s: amount.optional(),
  custom: z.array(z.strictObject({ tool: name, max_calls: whole })).optional(),
});

const dollars = z.strictObject({ per_request: amount.optional(), per_session: amount.optional() });
const oneOf = z.union([name, names]).optional();

export const economic = z.strictObject({
  budgets: dollars.optional(),
  model_pricing: named(
    z.strictObject({
      input_per_1k: amount,
      output_per_1k: amount,
      cached_input_per_1k: amount.optional().describe("Of input read from the cache. `input_per_1k` by default."),
      cache_write_per_1k: amount.optional().describe("Of input written to the cache. `input_per_1k` by default."),
    }),
  ),
  uncertainty_multiplier: z.number().min(1).optional(),
  policies: z
    .array(
      z.strictObject({
        id: name,
        description: note.optional(),
        condition: z.strictObject({ role: oneOf, provenance: oneOf, task_type: oneOf, trust_level: oneOf }).optional(),
        budget_override: z.union([amount, dollars]).describe("A bare amount is per request."),
      }),
    )
    .optional(),
});
