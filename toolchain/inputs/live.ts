import * as z from "zod";

const text = z.string();
const dict = z.record(text, z.unknown());
/** The number of an earlier step. */
const step = z.number().int().positive();

const happening = z.union([
  z.strictObject({ result: step }),
  z.strictObject({ approve: step, remember: z.boolean().optional() }),
  z.strictObject({ reject: step }),
  z.strictObject({ taint: text, output: z.unknown().optional() }),
  z.strictObject({ resume: z.literal(true), agent: text.optional() }),
  /** It opens a sub-agent, or the session again with other context. */
  z.strictObject({
    open: text.nullable(),
    parent: text.optional(),
    prompt: text.optional(),
    actor: text.optional(),
    trust: text.optional(),
    context: dict.optional(),
  }),
]);

/** A step's `live`: what else it takes to decide a recorded call as its session did. */
export const live = z.strictObject({
  /** On the first step: when the session was opened. */
  began: z.iso.datetime().optional(),
  /** What happened since the call before. */
  before: z.array(happening).optional(),
  /** The sub-agent that made the call. */
  agent: text.optional(),
  /** Its result came after a later call, or never. */
  pending: z.boolean().optional(),
  hostAsks: z.boolean().optional(),
  repeats: step.optional(),
  /** The step that asked a person about this same call. Where that step is let through, the two are one call. */
  retries: step.optional(),
  alternatives: z.array(z.strictObject({ args: dict, context: dict.optional() })).optional(),
  /** A decision that was not the manifest's, such as an operator's stop. It stands. */
  refused: z.strictObject({ reason: text, action: text.nullable(), rule: text.nullable(), message: text }).optional(),
});

export type Live = z.infer<typeof live>;
export type Happening = z.infer<typeof happening>;
