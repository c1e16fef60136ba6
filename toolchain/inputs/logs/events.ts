import { type Dict, isDict, member } from "../../../ir/data.js";
import { getOrInsert } from "../../../ir/maps.js";
import { parseIfJson } from "../../../runtime/exact-json.js";
import { type Episode, noteEpisode, type Step } from "../episode.js";

// Every kind of log comes down to these events. The model's own words and the system prompt decide nothing.

export interface LoggedCall extends Pick<Step, "args" | "at" | "context" | "subAgent"> {
  readonly kind: "call";
  readonly id: unknown;
  readonly tool: string;
}

export type LogEvent =
  | { readonly kind: "user" | "notification"; readonly text: string }
  | LoggedCall
  | { readonly kind: "result"; readonly id: unknown; readonly output: unknown; readonly error: boolean };

/** The first of these members that is there. */
export function firstOf(value: unknown, ...names: string[]): unknown {
  return names.map((name) => member(value, name)).find((found) => found != null);
}

export function listOf(value: unknown): unknown[] {
  return value == null ? [] : [value].flat();
}

/** Logs often hold JSON in a string. Any other text stays as it is. */
export function decoded(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*[[{]/.test(value)) return value;
  return parseIfJson(value) ?? value;
}

/** A result goes to the oldest open call of its id, since some providers give all calls one id, or none. */
function stepsOf(events: readonly LogEvent[]): Step[] {
  const steps: Step[] = [];
  const open = new Map<unknown, number[]>();
  let [heard, notifications]: [string[], string[]] = [[], []];
  for (const event of events) {
    if (event.kind === "call") {
      const { id, kind: _, ...call } = event;
      getOrInsert(open, id, () => []).push(steps.length);
      steps.push({ number: steps.length + 1, heard, notifications, ...call, source: {} });
      [heard, notifications] = [[], []];
    } else if (event.kind === "result") {
      const index = open.get(event.id)?.shift();
      // The log may begin after the call, and the agent has read this all the same.
      if (index === undefined) notifications.push(JSON.stringify(event.output ?? ""));
      else steps[index] = { ...(steps[index] as Step), output: event.output, error: event.error };
    } else (event.kind === "user" ? heard : notifications).push(event.text);
  }
  return steps;
}

/** `source` has the labels, and may have the `context`, `actor` and `trust` that an episode has. */
export function episodeOf(
  events: readonly LogEvent[],
  { form, id, line, source = {} }: Pick<Episode, "form" | "id" | "line"> & { readonly source?: Dict },
): Episode {
  const [actor, trust] = [source.actor, source.trust].map((name) => (typeof name === "string" ? name : undefined));
  const context = isDict(source.context) ? source.context : undefined;
  return noteEpisode({ form, id, actor, trust, context, steps: stepsOf(events), line, source });
}
