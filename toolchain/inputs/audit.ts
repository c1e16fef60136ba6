import { type Dict, isDict } from "../../ir/data.js";
import type { Episode, Step } from "./episode.js";

const MAX_HELD_STEPS = 10_000;

export function isAuditRecord(value: unknown): value is Dict {
  return isDict(value) && typeof value.event === "string" && typeof value.seq === "number" && "mac" in value;
}

function auditStep(source: Dict, number: number): Step {
  const { tool, args, time, verdict, reason, action, rule, policy, taint = [], data = [], cost, profile } = source;
  const recorded = { verdict, reason, action, rule, policy, taint, data, cost, profile };
  return { number, tool, args, at: Date.parse(time as string), recorded, source } as Step;
}

/** Sorts a log's decisions by session. To bound memory, a long log gives a session as several episodes of one id. */
export class AuditSessions {
  readonly #episodes = new Map<unknown, Episode & { readonly steps: Step[] }>();
  #held = 0;

  get isFull(): boolean {
    return this.#held >= MAX_HELD_STEPS;
  }

  add(record: Dict, line: number): void {
    if (record.event !== "decision" || record.repeated) return;
    const { session: id, actor, trust } = record as Readonly<Record<string, string | undefined>>;
    const episode = this.#episodes.get(id) ?? { form: "audit", id, actor, trust, steps: [], line, source: {} };
    episode.steps.push(auditStep(record, episode.steps.length + 1));
    this.#episodes.set(id, episode);
    this.#held++;
  }

  take(): Episode[] {
    const episodes = [...this.#episodes.values()];
    this.#episodes.clear();
    this.#held = 0;
    return episodes;
  }
}
