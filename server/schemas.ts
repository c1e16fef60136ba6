// The OpenAPI description has each of these under the name by which it is exported. One that is a part of
// others states that name itself.

import * as z from "zod";
import { VERDICTS } from "../ir/decision.js";
import { MAX_NOTE_LENGTH } from "../runtime/approvals/desk.js";
import { readSpent } from "../runtime/cost/spent.js";
import { SOURCES } from "../runtime/routing/outcome.js";
import { LABEL_LIMITS } from "../runtime/session/open.js";
import { ROLES } from "./access.js";
import { PROBLEMS, type ProblemCode } from "./problem.js";
import { SIGN_IN_ROLES } from "./sign-in.js";

const text = z.string();
const names = z.array(text);
const dict = z.looseObject({});
const amount = z.number().min(0);
const seconds = z.number().describe("Seconds since 1970.");
const dollars = text.describe("Dollars, as an exact decimal.");

const caller = { actor: text.nullish(), trust: text.nullish() };
const labels = z
  .record(text.regex(LABEL_LIMITS.name), text.max(LABEL_LIMITS.length))
  .refine((all) => Object.keys(all).length <= LABEL_LIMITS.count, `It has more than ${LABEL_LIMITS.count} labels`)
  .describe("Your own names for a session, to find it by. No rule reads them.");
const note = text
  .max(MAX_NOTE_LENGTH)
  .nullish()
  .describe("For the agent, which reads it when it tries the call again.");
const person = z.object({ name: text, roles: names });
const usage = z.strictObject({
  model: text.nullish(),
  inputTokens: amount.nullish(),
  maxOutputTokens: amount.nullish(),
});

// Bodies. A null field is absent. An unknown one is refused, so that a misspelt `trust` never passes for the default.

export const Request = z.strictObject({
  tool: text,
  args: dict.nullish(),
  ...caller,
  taint: names.nullish().describe("The untrusted channels read so far."),
  data: names.nullish().describe("The declared data classes held."),
  context: dict.nullish().describe("Facts from the host, never from the model."),
  meta: z.unknown().optional(),
});

export const SessionOptions = z.strictObject({
  prompt: text.nullish().describe("The user's own words, which vouch for the values in them."),
  context: dict.nullish().describe("Facts from the host, which vouch too."),
  ...caller,
  labels: labels.nullish(),
  user: text.nullish().describe("The person for whom the agent acts, who cannot approve its calls."),
  expiresInSeconds: z.number().positive().nullish().describe("A day by default. It is erased within a minute after."),
});

export const SubAgentOptions = z.strictObject({
  prompt: text.nullish().describe("Its task."),
  ...caller,
  labels: labels.nullish(),
});

export const Words = z.strictObject({ prompt: text.describe("More of the user's own words.") });

export const Context = z.strictObject({
  context: dict.describe("Facts from the host, laid over those that the session has. They vouch too."),
});

export const Untrusted = z.strictObject({ channel: text, content: z.unknown().optional() });

export const Call = z.strictObject({
  id: text.min(1).max(512).nullish().describe("Made up if absent. Give one to make a retry safe."),
  tool: text,
  args: dict.nullish(),
  context: dict.nullish().describe("Laid over the session's for this call. It vouches for nothing."),
  usage: usage.nullish(),
  task: text.max(512).nullish().describe("The kind of work, for routing. No rule sees it."),
  hostAsks: z.boolean().nullish().describe("The host itself puts an ask that needs nobody else to the user."),
});

export const Result = z.strictObject({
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
});

const call = Call.omit({ hostAsks: true });
export const RouteRequest = call.extend({
  candidates: z
    .array(z.union([text, call]))
    .nullish()
    .describe("Models to make the call with, or whole calls. By default, those that have a price or a weight."),
});

export const Outcome = z.strictObject({
  id: text.describe("The id that the check gave."),
  success: z.boolean(),
  source: z.enum(Object.keys(SOURCES) as (keyof typeof SOURCES)[]).nullish(),
  infrastructure: z.boolean().nullish().describe("The failure says nothing of the model."),
});

export const Enrolment = z.strictObject({ name: text.max(512).regex(/\S/), roles: names.min(1) });

export const Consent = z
  .strictObject({
    remember: z.boolean().nullish().describe("Its unvouched values pass for the rest of the session."),
    note,
  })
  .nullable();

export const Refusal = z
  .strictObject({ note, once: z.boolean().nullish().describe("Close it, so that the same call would ask anew.") })
  .nullable();

export const Pin = z.strictObject({ profile: text });

const action = text.describe("An action's name, or `@tag`.");

export const Block = z.strictObject({
  action,
  seconds: z.number().positive().nullish().describe("By default, until it is lifted."),
});

export const Unblock = z.strictObject({ action });

export const Rollback = z.strictObject({
  from: text.nullish().describe("Refuse unless the policy of this hash is still in force."),
});

export const LinkRequest = z.strictObject({ role: z.enum(SIGN_IN_ROLES) });

export const SignIn = z.strictObject({ code: text });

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
export const Decision = ruling.extend({ shadow });

const blocks = z.array(z.object({ action, until: seconds.optional() }));

export const Tools = z.object({ tools: names });

export const Session = z
  .object({
    id: text,
    state: z.enum(["running", "stopped"]),
    parent: text.optional(),
    labels: labels.optional(),
    began: seconds,
    steps: z.int(),
    taint: names,
    data: names,
    tokens: z.number(),
    spent: dollars,
    profile: text.optional(),
    pinned: names.optional(),
    blocked: blocks.optional(),
    boundsReached: names.optional().describe("The records of provenance that have outgrown their bounds."),
  })
  .meta({ id: "Session" });

export const Approval = z
  .object({
    id: text,
    status: z.enum(["pending", "approved", "rejected", "expired"]),
    open: z.boolean().describe("It is neither used nor lapsed."),
    session: text,
    labels: labels.optional(),
    call: text.optional().describe("The id of the call that first asked."),
    tool: text,
    args: dict.optional().describe("Of a past one, only as history has them, and in no list."),
    context: dict.optional(),
    ...ruling.pick({ action: true, reason: true, rule: true, message: true }).shape,
    approvers: names,
    written: z
      .object({ file: text, line: z.int(), text })
      .partial()
      .optional()
      .describe("Where the manifest says to ask, and the condition."),
    approvedBy: z.array(person),
    waitingFor: names.describe("The roles still needed."),
    rejectedBy: person.optional(),
    note: text.optional().describe("What those who answered wrote for the agent."),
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
    secondsLeft: z.int(),
    answered: seconds.optional(),
    used: seconds.optional().describe("When it let its call through."),
  })
  .meta({ id: "Approval" });

export const Origin = z
  .object({
    path: text.describe("Such as `to[0]` or `address.city`."),
    from: z.enum(["user", "context", "output", "agent"]),
    trusted: z.boolean(),
    tool: text.optional(),
    channel: text.optional(),
    step: z.int().optional(),
    partly: z.literal(true).optional().describe("Only an address or a link inside the value came from there."),
  })
  .meta({ id: "Origin" });

export const DetailedApproval = z.object({
  ...Approval.shape,
  origins: z.array(Origin).optional().describe("With no history, only those that are traced."),
  words: names.optional().describe("The user's latest words before the ask. This and what follows come from history."),
  root: text.optional(),
  step: z.int().optional(),
  taint: names.optional(),
});

const policy = z.object({ name: text, hash: text });

export const Check = ruling.extend({
  shadow,
  id: text.describe("Under which to record the result."),
  approval: text.optional().describe("On an ask: the id of the pending approval."),
  note: text.optional().describe("What those who answered the ask wrote. The message ends with it."),
  profile: text.optional().describe("Where the policy has profiles."),
  cost: dollars.optional(),
  hint: z
    .object({ kind: text, usage, parts: z.int(), cost: dollars })
    .optional()
    .describe("On a replan, and with weights on a denial too: another call that fits."),
  repeated: z.literal(true).optional().describe("This id was let through before, and is not charged again."),
  earlier: z
    .object({ asked: z.boolean(), ran: z.boolean(), differs: z.boolean() })
    .optional()
    .describe("What became of this id before: it asked the user, its result was recorded, or it named another call."),
});

export const Routes = z.object({
  routes: z.array(
    z.object({
      call,
      model: text,
      success: z.number(),
      cost: z.number(),
      evidence: z.number(),
      explored: z.literal(true).optional(),
    }),
  ),
});

export const Sessions = z.object({
  allStopped: z.boolean(),
  blocked: blocks.describe("For all sessions."),
  sessions: z.array(z.union([Session, z.object({ id: text, problem: text })])),
});

export const Controls = z.object({
  ...Sessions.pick({ allStopped: true, blocked: true }).shape,
  actions: names.describe("The policy's actions and `@tags`."),
  profiles: names,
  record: z.enum(["none", "calls", "all"]).describe("What the policy keeps as history."),
});

export const Budgets = z.object({
  budgets: z.array(
    z.object({ rule: text, unit: z.enum(["calls", "tokens", "seconds", "dollars"]), used: amount, limit: amount }),
  ),
});

export const RecordedScenario = z.object({
  text: text.describe("A file for `ahc test`."),
  failure: text.optional().describe("Why it does not pass on the policy in force."),
});

export const Approvals = z.object({ approvals: z.array(Approval), next: text.optional() });

export const Credential = z.object({ credential: text.describe("Shown once. The store keeps only its digest.") });

export const Policy = policy.extend({
  shadow: policy.optional(),
  rolledBackFrom: text.optional().describe("The hash that the manifest's file gave."),
});

const kept = policy.extend({ firstRun: seconds, lastRun: seconds });

export const KeptPolicies = z.object({ live: text, policies: z.array(kept) });

export const KeptPolicy = kept.extend({
  sources: z.array(z.object({ file: text, text })).describe("The manifest, and then what it includes."),
});

export const Me = z.object({
  role: z.enum(ROLES),
  name: text.optional().describe("An approver's."),
  roles: names.optional().describe("An approver's."),
  expires: seconds.optional(),
  manifests: names.describe("Those that the token reaches."),
  operations: names.describe("The ids of those that it may call."),
});

export const Link = z.object({
  path: text.describe("To put after the server's address."),
  code: text,
  expires: seconds,
});

export const SignedIn = z.object({ token: text, role: z.enum(SIGN_IN_ROLES), expires: seconds });

export const Health = z.object({ status: z.literal("ok") });

export const Description = z.looseObject({});

const meanings = Object.entries(PROBLEMS).map(([code, [status, when]]) => `- ${status} \`${code}\`: ${when}`);
const code = z.enum(Object.keys(PROBLEMS) as ProblemCode[]).describe(meanings.join("\n"));
const Failure = z.object({ error: z.object({ code, message: text }) });

export { Failure as Error };
