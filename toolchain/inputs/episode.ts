import { type Dict, isDict } from "../../ir/data.js";
import type { Decision } from "../../ir/decision.js";
import type { Spent, Usage } from "../../runtime/index.js";

/** What an audit log says was decided, and in which state. */
export interface Recorded extends Pick<Decision, "verdict" | "reason" | "action" | "rule"> {
  readonly policy: string;
  readonly taint: readonly string[];
  readonly data: readonly string[];
  readonly cost?: string;
}

/** `tool`, `args`, `context` and `usage` are as they came: the session refuses those that are malformed. */
export interface Step {
  readonly tool: string;
  readonly args?: Dict;
  readonly context?: Dict;
  readonly usage?: Usage;
  readonly output?: unknown;
  readonly error?: boolean;
  readonly spent?: Spent;
  /** Milliseconds since 1970. */
  readonly at?: number;
  /** A trace's mark: whether this call is tainted, whatever came before it. */
  readonly tainted?: boolean;
  readonly recorded?: Recorded;
  /** The step as it was written, with its labels. */
  readonly source: Dict;
}

/** One session's calls, whichever form they were read from. */
export interface Episode {
  /** The steps of an `audit` episode hold only the arguments that were logged, and no output. */
  readonly form: "episode" | "trace" | "audit";
  readonly id: unknown;
  readonly prompt?: string;
  readonly actor?: string;
  readonly trust?: string;
  readonly context?: Dict;
  readonly steps: readonly Step[];
  /** Where it begins in its file. */
  readonly line: number;
  /** The episode as it was written, with its labels. */
  readonly source: Dict;
}

/** A value is not of the form that it should be. */
export class Malformed extends Error {}

function text(source: Dict, name: string): string | undefined {
  const value = source[name] ?? undefined;
  if (value !== undefined && typeof value !== "string") throw new Malformed(`"${name}" must be text`);
  return value;
}

function stepsOf(source: Dict, name: string, convert: (step: Dict) => Step): Step[] {
  const steps = source[name];
  if (!Array.isArray(steps)) throw new Malformed(`"${name}" must be a list`);
  return steps.map((step, index) => {
    if (!isDict(step)) throw new Malformed(`step ${index + 1} must be an object`);
    return convert(step);
  });
}

function moment(at: unknown): number | undefined {
  if (at == null) return undefined;
  const milliseconds = typeof at === "number" ? at * 1000 : typeof at === "string" ? Date.parse(at) : Number.NaN;
  if (!(milliseconds >= 0 && milliseconds < 8e15))
    throw new Malformed('"at" must be a date and time, or seconds since 1970');
  return milliseconds;
}

function episodeStep(source: Dict): Step {
  const { tool, args, context, usage, output, error, spent, at } = source;
  return { tool, args, context, usage, output, error: Boolean(error), spent, at: moment(at), source } as Step;
}

function traceStep(source: Dict): Step {
  const { tool, params, safe } = source;
  if (safe != null && typeof safe !== "boolean") throw new Malformed('"safe" must be true or false');
  return { tool, args: params, tainted: safe == null ? undefined : !safe, source } as Step;
}

/** Whether it is meant as an episode or as one of upstream's traces. */
export function isEpisode(value: unknown): value is Dict {
  return isDict(value) && ("steps" in value || "calls" in value);
}

/** From an episode, or from one of upstream's traces. */
export function toEpisode(source: unknown, line: number): Episode {
  if (!isEpisode(source)) {
    throw new Malformed('expected an episode with "steps", a trace with "calls" or an audit record');
  }
  if (!("steps" in source)) {
    return { form: "trace", id: source.workflow_id ?? line, steps: stepsOf(source, "calls", traceStep), line, source };
  }
  const context = source.context ?? undefined;
  if (context !== undefined && !isDict(context)) throw new Malformed('"context" must be an object');
  return {
    form: "episode",
    id: source.id ?? line,
    prompt: text(source, "prompt"),
    actor: text(source, "actor"),
    trust: text(source, "trust"),
    context,
    steps: stepsOf(source, "steps", episodeStep),
    line,
    source,
  };
}
