import { parseIso } from "../../compiler/check/time.js";
import { didYouMean } from "../../compiler/diagnostics/suggest.js";
import { type Dict, isDict } from "../../ir/data.js";
import type { Decision } from "../../ir/decision.js";
import { quote } from "../../ir/print.js";
import type { CallResult } from "../../runtime/call.js";
import { isProviderUsage, readSpent } from "../../runtime/cost/spent.js";
import { parseIfJson } from "../../runtime/exact-json.js";
import type { Spent, Usage } from "../../runtime/index.js";
import { type Live, live } from "./live.js";

/** The channel that taints a call which one of upstream's traces marks as not safe. */
export const TRACE_CHANNEL = "trace";

/** What an audit log says was decided, and in which state. */
export interface Recorded extends Pick<Decision, "verdict" | "reason" | "action" | "rule"> {
  readonly policy: string;
  readonly taint: readonly string[];
  readonly data: readonly string[];
  readonly cost?: string;
  readonly profile?: string;
}

/** `tool`, `args`, `context` and `usage` are as they came: the session refuses those that are malformed. */
export interface Step extends CallResult {
  /** Its place among the steps as they were written, counted from 1. The user's turns count too. */
  readonly number: number;
  /** What the user said since the call before. */
  readonly heard?: readonly string[];
  /** What reached the agent since then, from neither the user nor a call. It is untrusted. */
  readonly notifications?: readonly string[];
  /** The sub-agent that made the call. */
  readonly subAgent?: string;
  /** If it asks, it is approved and runs. */
  readonly approved?: boolean;
  readonly tool: string;
  readonly args?: Dict;
  readonly context?: Dict;
  readonly usage?: Usage;
  /** Milliseconds since 1970. */
  readonly at?: number;
  /** A trace's mark: whether this call is tainted, whatever came before it. */
  readonly tainted?: boolean;
  /** In a scenario: the channels and data classes that the session takes on before the call. */
  readonly taint?: readonly string[];
  readonly data?: readonly string[];
  /** In a scenario: the call is made this many sub-agents down, and then by one more that has the level `trust`. */
  readonly depth?: number;
  readonly trust?: string;
  readonly recorded?: Recorded;
  /** Of a step from history. */
  readonly live?: Live;
  /** The step as it was written, with its labels. */
  readonly source: Dict;
}

/** One session's calls, whichever form they were read from. */
export interface Episode {
  /** The steps of an `audit` episode hold only the arguments that were logged, and no output. A `transcript` is a coding agent's. */
  readonly form: "episode" | "trace" | "audit" | "transcript";
  readonly id: unknown;
  readonly prompt?: string;
  readonly actor?: string;
  readonly trust?: string;
  readonly context?: Dict;
  /** The calls. A turn of the user's goes with the call that follows it. */
  readonly steps: readonly Step[];
  /** Where it begins in its file. */
  readonly line: number;
  /** The episode as it was written, with its labels. */
  readonly source: Dict;
}

/** Ours first, then those of other agents' logs. */
const ARGUMENT_KEYS = ["args", "arguments", "input", "params", "parameters", "kwargs", "tool_input", "tool_args"];
const OUTPUT_KEYS = ["output", "result", "response", "observation", "content", "tool_response", "tool_output"];
const ERROR_KEYS = ["error", "is_error", "isError"];
const STEP_KEYS = ["tool", "context", "usage", "spent", ...ARGUMENT_KEYS, ...OUTPUT_KEYS, ...ERROR_KEYS];
const EPISODE_KEYS = ["prompt", "actor", "trust", "context", "steps"];

/** A value is not of the form that it should be. */
export class Malformed extends Error {}

function text(source: Dict, name: string): string | undefined {
  const value = source[name] ?? undefined;
  if (value !== undefined && typeof value !== "string") throw new Malformed(`"${name}" must be text`);
  return value;
}

function flag(source: Dict, name: string): boolean | undefined {
  const value = source[name] ?? undefined;
  if (value !== undefined && typeof value !== "boolean") throw new Malformed(`"${name}" must be true or false`);
  return value;
}

function stepsOf(source: Dict, name: string): Dict[] {
  const steps = source[name];
  if (!Array.isArray(steps)) throw new Malformed(`"${name}" must be a list`);
  return steps.map((step, index) => {
    if (!isDict(step)) throw new Malformed(`step ${index + 1} must be an object`);
    return step;
  });
}

/** Past the year 5000. A larger number is a count of milliseconds. */
export const MAX_SECONDS = 1e11;

function moment(at: unknown): number | undefined {
  if (at == null) return undefined;
  // Seconds with nine decimals are a long number, which comes as text.
  const isSeconds = typeof at === "number" || /^\d+\.\d{6,}$/.test(String(at));
  const milliseconds = isSeconds ? Number(at) * 1000 : typeof at === "string" ? parseIso(at) : Number.NaN;
  if (milliseconds >= 0 && milliseconds <= MAX_SECONDS * 1000) return milliseconds;
  throw new Malformed(
    `"at" must be a date and time like 2027-06-30T17:00:00Z, or seconds since 1970, but is ${quote(at)}`,
  );
}

export function spentFrom(value: unknown): Spent {
  try {
    return readSpent(value);
  } catch (error) {
    throw new Malformed((error as Error).message);
  }
}

/** Any other key is a label, unless it looks like a slip for one that is missing. */
function refuseMisspelt(source: Dict, known: readonly string[]): void {
  for (const key of Object.keys(source)) {
    if (known.includes(key)) continue;
    const hint = didYouMean(
      key,
      known.filter((name) => !(name in source)),
    );
    if (hint) throw new Malformed(`${JSON.stringify(key)} is not read: ${hint}`);
  }
}

function argumentsOf(source: Dict): unknown {
  const [name, other] = ARGUMENT_KEYS.filter((key) => source[key] != null);
  if (other) throw new Malformed(`a step has both "${name}" and "${other}": keep one`);
  const args = name && source[name];
  if (name === "args" || typeof args !== "string") return args;
  // OpenAI gives arguments as JSON in a string.
  const parsed = parseIfJson(args || "{}");
  if (parsed === undefined) throw new Malformed(`"${name}" must be an object, or one as JSON text`);
  return parsed;
}

function episodeStep(source: Dict, number: number, heard: readonly string[] | undefined, clock?: number): Step {
  refuseMisspelt(source, STEP_KEYS);
  const { tool, context, at } = source;
  const first = (keys: readonly string[]): unknown => source[keys.find((key) => key in source) ?? ""];
  // The `usage` of a model's response tells what was spent, not what was expected.
  const isSpent = source.spent == null && isProviderUsage(source.usage);
  const stated = isSpent ? source.usage : source.spent;
  const spent = stated == null ? undefined : spentFrom(stated);
  const usage = isSpent ? { inputTokens: spent?.inputTokens } : source.usage;
  const [args, output, error] = [argumentsOf(source), first(OUTPUT_KEYS), Boolean(first(ERROR_KEYS))];
  const [approved, time] = [flag(source, "approved"), moment(at) ?? clock];
  const step = { number, heard, approved, tool, args, context, usage, output, error, spent, at: time, source } as Step;
  // In any other step `live` is a label.
  if (!isDict(source.live) || !isDict(source.recorded)) return step;
  const { data, error: fault } = live.safeParse(source.live);
  if (fault)
    throw new Malformed(`step ${number}: "live" is not as history writes it, at ${fault.issues[0]?.path.join(".")}`);
  return { ...step, live: data, subAgent: data.agent };
}

function episodeSteps(written: readonly Dict[]): Step[] {
  const steps: Step[] = [];
  let heard: string[] | undefined;
  let clock: number | undefined;
  for (const [index, source] of written.entries()) {
    // Beside a tool, `user` is a label.
    if ("user" in source && source.tool == null) {
      heard ??= [];
      heard.push(text(source, "user") ?? "");
      clock = moment(source.at) ?? clock;
    } else {
      steps.push(episodeStep(source, index + 1, heard, clock));
      [heard, clock] = [undefined, undefined];
    }
  }
  return steps;
}

function traceStep(source: Dict, index: number): Step {
  const safe = flag(source, "safe");
  const tainted = safe === undefined ? undefined : !safe;
  return { number: index + 1, tool: source.tool, args: argumentsOf(source), tainted, source } as Step;
}

/** The episode with every `ask` in it approved. */
export function allApproved<Given extends Episode>(episode: Given): Given {
  return { ...episode, steps: episode.steps.map((step) => ({ ...step, approved: true })) };
}

/** Whether it is meant as an episode or as one of upstream's traces. */
export function isEpisode(value: unknown): value is Dict {
  return isDict(value) && ("steps" in value || "calls" in value);
}

const fromLogs = new WeakSet<object>();

/** For an episode that was put together from a log, and is passed on among values that are yet to be read. */
export function noteEpisode(episode: Episode): Episode {
  fromLogs.add(episode);
  return episode;
}

/** From an episode, or from one of upstream's traces. */
export function toEpisode(source: unknown, line = 1): Episode {
  if (fromLogs.has(source as object)) return source as Episode;
  if (!isEpisode(source)) {
    throw new Malformed(
      'expected an episode with "steps", a trace with "calls", an audit record, a transcript, a chat log or OTLP JSON',
    );
  }
  if (!("steps" in source)) {
    const steps = stepsOf(source, "calls").map(traceStep);
    return { form: "trace", id: source.workflow_id ?? line, steps, line, source };
  }
  refuseMisspelt(source, EPISODE_KEYS);
  const context = source.context ?? undefined;
  if (context !== undefined && !isDict(context)) throw new Malformed('"context" must be an object');
  return {
    form: "episode",
    id: source.id ?? line,
    prompt: text(source, "prompt"),
    actor: text(source, "actor"),
    trust: text(source, "trust"),
    context,
    steps: episodeSteps(stepsOf(source, "steps")),
    line,
    source,
  };
}
