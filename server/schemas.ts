import * as z from "zod";
import { VERDICTS } from "../ir/decision.js";
import { readSpent } from "../runtime/cost/spent.js";
import { type Code, STATUSES } from "./problem.js";

const text = z.string();
const names = z.array(text);
const dict = z.looseObject({});
const amount = z.number().min(0);
const seconds = z.number().describe("Seconds since 1970.");
const dollars = text.describe("Dollars, as an exact decimal.");

const caller = { actor: text.nullish(), trust: text.nullish() };
const usage = z.strictObject({
  model: text.nullish(),
  inputTokens: amount.nullish(),
  maxOutputTokens: amount.nullish(),
});

// Bodies. A null field is absent. An unknown one is refused, so that a misspelt `trust` never passes for the default.

export const Nothing = z.strictObject({});
export const PathParameters = z.object({ id: text });

export const DecisionRequest = z
  .strictObject({
    tool: text,
    args: dict.nullish(),
    ...caller,
    taint: names.nullish().describe("The untrusted channels read so far."),
    data: names.nullish().describe("The declared data classes held."),
    context: dict.nullish().describe("Facts from the host, never from the model."),
    meta: z.unknown().optional(),
  })
  .meta({ id: "Request" });

export const SessionOptions = z
  .strictObject({
    prompt: text.nullish().describe("The user's own words, which vouch for the values in them."),
    context: dict.nullish().describe("Facts from the host, which vouch too."),
    ...caller,
    user: text.nullish().describe("The person for whom the agent acts, who cannot approve its calls."),
    expiresInSeconds: z.number().positive().nullish().describe("A day by default."),
  })
  .meta({ id: "SessionOptions" });

export const SubAgentOptions = z
  .strictObject({ prompt: text.nullish().describe("Its task."), ...caller })
  .meta({ id: "SubAgentOptions" });

export const Words = z.strictObject({ prompt: text.describe("More of the user's own words.") }).meta({ id: "Words" });

export const Context = z
  .strictObject({
    context: dict.describe("Facts from the host, laid over those that the session has. They vouch too."),
  })
  .meta({ id: "Context" });

export const Untrusted = z.strictObject({ channel: text, content: z.unknown().optional() }).meta({ id: "Untrusted" });

export const Call = z
  .strictObject({
    id: text.min(1).max(512).nullish().describe("Made up if absent. Give one to make a retry safe."),
    tool: text,
    args: dict.nullish(),
    context: dict.nullish().describe("Laid over the session's for this call. It vouches for nothing."),
    usage: usage.nullish(),
    hostAsks: z.boolean().nullish().describe("The host itself puts an ask that needs nobody else to the user."),
  })
  .meta({ id: "Call" });

export const Result = z
  .strictObject({
    id: text.describe("The id that the check gave."),
    output: z.unknown().optional().describe("Text, JSON or an MCP tool result. For a failed call, the error's text."),
    error: z.boolean().nullish(),
    spent: z
      .record(z.string(), z.unknown())
      .superRefine((spent, context) => {
        try {
          readSpent(spent);
        } catch (error) {
          context.addIssue((error as Error).message);
        }
      })
      .nullish()
      .describe(
        "`cost`, `inputTokens`, `outputTokens`, `cachedInputTokens` and `cacheWriteTokens`, or a model's `usage`.",
      ),
  })
  .meta({ id: "Result" });

export const Enrolment = z
  .strictObject({ name: text.max(512).regex(/\S/), roles: names.min(1) })
  .meta({ id: "Enrolment" });

// Answers.

const ruling = z.object({
  verdict: z.enum(VERDICTS).describe("Run the tool only on allow."),
  reason: text,
  action: text.nullable(),
  rule: text.nullable(),
  message: text,
  approvers: names.optional().describe("On an ask: the roles that must all agree."),
});
const shadow = ruling.optional().describe("What the shadow policy would have decided.");
export const Decision = ruling.extend({ shadow }).meta({ id: "Decision" });

export const Session = z
  .object({
    id: text,
    state: z.enum(["running", "stopped"]),
    parent: text.optional(),
    began: seconds,
    steps: z.int(),
    taint: names,
    data: names,
    tokens: z.number(),
    spent: dollars,
  })
  .meta({ id: "Session" });

export const Consent = z
  .strictObject({
    remember: z.boolean().nullish().describe("Its unvouched values pass for the rest of the session."),
  })
  .nullable()
  .meta({ id: "Consent" });

export const Approval = z
  .object({
    id: text,
    status: z.enum(["pending", "approved", "rejected"]),
    session: text,
    tool: text,
    args: dict,
    context: dict.optional(),
    ...ruling.pick({ action: true, reason: true, rule: true, message: true }).shape,
    approvers: names,
    approvedBy: z.array(z.object({ name: text, roles: names })),
    remember: z.boolean().optional(),
    memo: z
      .object({ digest: text, tainted: z.boolean(), subject: text })
      .optional()
      .describe("Its rule remembers a Yes, for the same `subject`."),
    callers: names.describe("The session's user and actors, who may not approve."),
    policy: text,
    binding: text,
    opened: seconds,
    expires: seconds,
  })
  .meta({ id: "Approval" });

const policy = z.object({ name: text, hash: text });

export const Check = ruling
  .extend({
    shadow,
    id: text.describe("Under which to record the result."),
    approval: text.optional().describe("On an ask: the id of the pending approval."),
    cost: dollars.optional(),
    hint: z
      .object({ kind: text, usage, parts: z.int(), cost: dollars })
      .optional()
      .describe("On a replan: a cheaper call that fits."),
    repeated: z.literal(true).optional().describe("This id was let through before, and is not charged again."),
  })
  .meta({ id: "Check" });

export const Sessions = z
  .object({
    allStopped: z.boolean(),
    sessions: z.array(z.union([Session, z.object({ id: text, problem: text })])),
  })
  .meta({ id: "Sessions" });

export const Approvals = z.object({ approvals: z.array(Approval) }).meta({ id: "Approvals" });

export const Credential = z
  .object({ credential: text.describe("Shown once. The store keeps only its digest.") })
  .meta({ id: "Credential" });

export const Policy = policy.extend({ shadow: policy.optional() }).meta({ id: "Policy" });

export const Health = z.object({ status: z.literal("ok") }).meta({ id: "Health" });

export const Description = dict.meta({ id: "Description" });

export const Failure = z
  .object({ error: z.object({ code: z.enum(Object.keys(STATUSES) as Code[]), message: text }) })
  .meta({ id: "Error" });
