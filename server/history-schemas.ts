import * as z from "zod";
import { type Reason, VERDICTS } from "../ir/decision.js";
import type { HistoryCounts } from "../runtime/history/counts.js";
import type { HistoryEvent, SessionSummary } from "../runtime/history/events.js";
import type { Inventory as InventoryReport } from "../toolchain/inventory/index.js";
import type { GraphExcerpt } from "./graph-excerpt.js";
import { moment, Origin } from "./schemas.js";

const KINDS = ["open", "context", "user", "call", "result", "taint", "note"] as const;
const text = z.string();
const names = z.array(text);
const verdict = z.enum(VERDICTS);
const flag = z.stringbool().optional();

function several<Item extends z.ZodType>(item: Item): z.ZodOptional<z.ZodType<z.output<Item>[]>> {
  return z
    .preprocess((value) => String(value).split(","), z.array(item))
    .optional()
    .describe("One, or several with commas between.");
}

/** The runtime's own type says more than the description does. */
export function typed<Type>(schema: z.ZodType, id: string): z.ZodType<Type> {
  return schema.meta({ id }) as z.ZodType<Type>;
}

// Queries.

const paging = {
  limit: z.coerce.number().int().min(1).max(1000).optional().describe("50 by default."),
  cursor: text.optional().describe("The `next` of the page before."),
};

const facets = {
  kind: several(z.enum(KINDS)),
  verdict: several(verdict),
  action: text.optional(),
  reason: (text as z.ZodType as z.ZodType<Reason>).optional(),
  rule: text.optional(),
  name: text.optional().describe("Of a note."),
  stopped: flag.describe("Only calls with any verdict but allow."),
};

const period = { since: moment.optional(), until: moment.optional() };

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
  since: moment.optional(),
  ...paging,
});

export const StreamQuery = z.strictObject({
  ...facets,
  session: text.optional(),
  only: z.enum(["approvals", "history"]).optional(),
  cursor: text.optional().describe("The id of the last event that was read, as is the header Last-Event-ID."),
});

export const InventoryQuery = z.strictObject({ since: moment.optional().describe("30 days ago by default.") });
export const GraphQuery = z.strictObject({
  flows: z.coerce
    .number()
    .int()
    .min(0)
    .optional()
    .describe("Only the edges between so many pairs of nodes: into stopped calls, then untrusted, then the latest."),
});

// Answers.

export const Event = typed<HistoryEvent>(
  z.looseObject({
    id: text,
    time: z.iso.datetime(),
    kind: z.enum(KINDS),
    session: text,
    root: text.describe("The session at the top."),
    tainted: names.optional().describe("The channels with which this event tainted the session."),
    ...z
      .object({
        text: text.describe("The user's words."),
        call: text,
        step: z.int(),
        tool: text,
        args: z.looseObject({}),
        origins: z.array(Origin),
        action: text.nullable(),
        verdict,
        reason: text,
        rule: text.nullable(),
        message: text,
        approval: text,
        output: z.unknown(),
      })
      .partial().shape,
  }),
  "Event",
);

export const Events = z.object({ events: z.array(Event), next: text.optional() }).meta({ id: "Events" });

export const Summary = typed<SessionSummary>(
  z.looseObject({
    id: text,
    began: z.iso.datetime(),
    last: z.iso.datetime(),
    labels: z.record(text, text).optional(),
    prompt: text.optional().describe("The start of the user's first words."),
    calls: z.int(),
    stopped: z.int().describe("The calls with any verdict but allow."),
    taint: names,
    spent: text,
  }),
  "Summary",
);

export const Summaries = z
  .object({
    sessions: z.array(Summary.and(z.object({ state: z.enum(["running", "stopped", "ended"]) }))),
    next: text.optional(),
  })
  .meta({ id: "Summaries" });

export const Graph = typed<GraphExcerpt>(
  z.object({
    nodes: z.array(z.looseObject({ id: text.describe("That of its event."), kind: text, session: text, label: text })),
    edges: z
      .array(z.looseObject({ from: text, to: text, path: text, trusted: z.boolean() }))
      .describe("The argument `path` of the call `to` stood in the words or the output of `from`."),
    flows: z.int().optional().describe("With the query's `flows`: how many the whole graph has."),
  }),
  "Graph",
);

export const Counts = typed<HistoryCounts>(
  z.object({
    periods: z.array(
      z.object({
        time: z.iso.datetime(),
        verdicts: z.record(verdict, z.int()),
        rules: z.record(text, z.int()).describe("The calls that each rule stopped."),
        spent: text,
      }),
    ),
    totals: z
      .array(z.looseObject({ kind: z.enum(KINDS), count: z.int(), spent: text }))
      .describe("By kind, action, verdict, reason and rule, greatest first."),
  }),
  "Counts",
);

export const Inventory = typed<InventoryReport>(
  z.object({
    since: z.iso.datetime(),
    calls: z.int(),
    enoughTraffic: z.boolean().describe("Whether there were enough calls to say that an action is dormant."),
    findings: z.array(z.looseObject({ kind: text, subject: text, cause: text, next: text })),
    notes: names,
  }),
  "Inventory",
);
