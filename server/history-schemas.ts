import * as z from "zod";
import { VERDICTS } from "../ir/decision.js";
import type { HistoryCounts } from "../runtime/history/counts.js";
import type { HistoryEvent, SessionSummary } from "../runtime/history/events.js";
import type { Inventory as InventoryReport } from "../toolchain/inventory/index.js";
import type { GraphExcerpt } from "./graph-excerpt.js";
import { EVENT_KINDS } from "./queries.js";
import { Origin } from "./schemas.js";

const text = z.string();
const names = z.array(text);
const verdict = z.enum(VERDICTS);

// The runtime's own types say more than these descriptions do.

export const Event = z
  .looseObject({
    id: text,
    time: z.iso.datetime(),
    kind: z.enum(EVENT_KINDS),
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
  })
  .meta({ id: "Event" }) as z.ZodType as z.ZodType<HistoryEvent>;

export const Events = z.object({ events: z.array(Event), next: text.optional() });

export const Summary = z
  .looseObject({
    id: text,
    began: z.iso.datetime(),
    last: z.iso.datetime(),
    labels: z.record(text, text).optional(),
    prompt: text.optional().describe("The start of the user's first words."),
    calls: z.int(),
    stopped: z.int().describe("The calls with any verdict but allow."),
    taint: names,
    spent: text,
  })
  .meta({ id: "Summary" }) as z.ZodType as z.ZodType<SessionSummary>;

export const Summaries = z.object({
  sessions: z.array(Summary.and(z.object({ state: z.enum(["running", "stopped", "ended"]) }))),
  next: text.optional(),
});

export const Graph = z.object({
  nodes: z.array(z.looseObject({ id: text.describe("That of its event."), kind: text, session: text, label: text })),
  edges: z
    .array(z.looseObject({ from: text, to: text, path: text, trusted: z.boolean() }))
    .describe("The argument `path` of the call `to` stood in the words or the output of `from`."),
  flows: z.int().optional().describe("With the query's `flows`: how many the whole graph has."),
}) as z.ZodType as z.ZodType<GraphExcerpt>;

export const Counts = z.object({
  periods: z.array(
    z.object({
      time: z.iso.datetime(),
      verdicts: z.record(verdict, z.int()),
      rules: z.record(text, z.int()).describe("The calls that each rule stopped."),
      spent: text,
    }),
  ),
  totals: z
    .array(z.looseObject({ kind: z.enum(EVENT_KINDS), count: z.int(), spent: text }))
    .describe("By kind, action, verdict, reason and rule, greatest first."),
}) as z.ZodType as z.ZodType<HistoryCounts>;

export const Inventory = z.object({
  since: z.iso.datetime(),
  calls: z.int(),
  enoughTraffic: z.boolean().describe("Whether there were enough calls to say that an action is dormant."),
  findings: z.array(z.looseObject({ kind: text, subject: text, cause: text, next: text })),
  notes: names,
}) as z.ZodType as z.ZodType<InventoryReport>;
