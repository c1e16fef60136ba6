import * as z from "zod";
import { parseMoment } from "../compiler/check/time.js";
import { type Reason, VERDICTS } from "../ir/decision.js";
import { APPROVAL_STATUSES } from "../runtime/approvals/view.js";

export const EVENT_KINDS = ["open", "context", "user", "call", "result", "taint", "note"] as const;

const text = z.string();
const flag = z.stringbool().optional();

function several<Item extends z.ZodType>(item: Item): z.ZodOptional<z.ZodType<z.output<Item>[]>> {
  return z
    .preprocess((value) => String(value).split(","), z.array(item))
    .optional()
    .describe("One, or several with commas between.");
}

const moment = z
  .preprocess(
    (value) => parseMoment(String(value)) ?? Number(value),
    z
      .number("Give seconds since 1970, a date, or a time in ISO 8601 with its offset")
      .min(0)
      .max(1e11, "Give seconds, not milliseconds"),
  )
  .describe("Seconds since 1970, or ISO 8601.");

/** History counts in milliseconds. */
const historyTime = moment.transform((seconds) => seconds * 1000);

const paging = {
  limit: z.coerce.number().int().min(1).max(1000).optional().describe("50 by default."),
  cursor: text.optional().describe("The `next` of the page before."),
};

const facets = {
  kind: several(z.enum(EVENT_KINDS)),
  verdict: several(z.enum(VERDICTS)),
  action: text.optional(),
  reason: (text as z.ZodType as z.ZodType<Reason>).optional(),
  rule: text.optional(),
  name: text.optional().describe("Of a note."),
  stopped: flag.describe("Only calls with any verdict but allow."),
};

const period = { since: historyTime.optional(), until: historyTime.optional() };

export const TimelineQuery = z.strictObject({ ...facets, ...period, ...paging, oldestFirst: flag });

export const HistoryQuery = TimelineQuery.extend({ session: text.optional().describe("With its sub-agents.") });

export const CountQuery = z.strictObject({
  ...facets,
  ...period,
  hours: z.coerce.number().int().min(1).optional().describe("The length of a period. 1 by default."),
});

export const SessionQuery = z.strictObject({
  search: text.optional().describe("Words that must all be in the id, user, actor, labels or first prompt."),
  label: text.optional().describe("`NAME=VALUE`, or a `NAME` with any value."),
  stopped: flag.describe("Only those in which a call was stopped."),
  tainted: flag,
  since: historyTime.optional(),
  ...paging,
});

export const StreamQuery = z.strictObject({
  ...facets,
  session: text.optional(),
  only: z.enum(["approvals", "history"]).optional(),
  cursor: text.optional().describe("The id of the last event that was read, as is the header Last-Event-ID."),
});

export const InventoryQuery = z.strictObject({ since: historyTime.optional().describe("30 days ago by default.") });
export const GraphQuery = z.strictObject({
  flows: z.coerce
    .number()
    .int()
    .min(0)
    .optional()
    .describe("Only the edges between so many pairs of nodes: into stopped calls, then untrusted, then the latest."),
});

export const StepQuery = z.strictObject({ step: z.coerce.number().int().min(1) });

export const WaitQuery = z.strictObject({
  wait: z.coerce.number().min(0).optional().describe("Seconds to wait while it is pending. More than 60 counts as 60."),
});

export const ApprovalQuery = z.strictObject({
  status: z.enum(APPROVAL_STATUSES).optional().describe("`open` by default. `answered` is approved or rejected."),
  session: text.optional(),
  tool: text.optional().describe("The tool's name or the action's."),
  rule: text.optional(),
  role: text.optional().describe("One of its `approvers`."),
  since: moment.optional(),
  ...paging,
  limit: paging.limit.describe("All by default."),
});
