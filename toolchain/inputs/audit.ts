import { type Dict, isDict } from "../../ir/data.js";
import { groupBy } from "../../ir/maps.js";
import type { Episode, Step } from "./episode.js";

export function isAuditRecord(value: unknown): value is Dict {
  return isDict(value) && typeof value.event === "string" && typeof value.seq === "number" && "mac" in value;
}

function auditStep(source: Dict, index: number): Step {
  const { tool, args, time, verdict, reason, action, rule, policy, taint = [], data = [], cost, profile } = source;
  const recorded = { verdict, reason, action, rule, policy, taint, data, cost, profile };
  return { number: index + 1, tool, args, at: Date.parse(time as string), recorded, source } as Step;
}

/** An episode for each session that these decisions of a log are from. */
export function auditEpisodes(decisions: readonly { readonly value: Dict; readonly line: number }[]): Episode[] {
  return [...groupBy(decisions, ({ value }) => value.session)].map(([id, lines]) => {
    const { actor, trust } = lines[0].value as Pick<Episode, "actor" | "trust">;
    const steps = lines.map(({ value }, index) => auditStep(value, index));
    return { form: "audit", id, actor, trust, steps, line: lines[0].line, source: {} };
  });
}
