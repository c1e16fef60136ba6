import { type Dict, isDict, member } from "../../ir/data.js";
import { VERDICTS } from "../../ir/decision.js";
import { mcpValue } from "../../programs/mcp-value.js";
import type { Example } from "../../programs/registry/registry.js";
import { partsOf } from "../../runtime/provenance/output/parts.js";
import { type Episode, type Step, toEpisode } from "../inputs/index.js";
import type { PlayedStep, Simulator } from "../simulate.js";

export interface RecordedCall {
  readonly tool: string;
  readonly args: Dict;
  readonly output?: unknown;
  readonly context?: Dict;
  /** Seconds since 1970. */
  readonly at?: number;
  /** Its action is not `read_only`. */
  readonly isWrite?: boolean;
}

/** Calls that took effect, as a program would make them: after all that the user had to say. */
export interface RecordedRun extends Pick<Episode, "id" | "prompt" | "actor" | "trust" | "context"> {
  /** Who it was for, if that is known. */
  readonly user?: string;
  readonly calls: readonly RecordedCall[];
}

/** What a program gets for a recorded output. */
export function programValue(output: unknown): unknown {
  const isMcpResult = Array.isArray(member(output, "content")) && partsOf(output)[0] !== output;
  return isMcpResult ? mcpValue(output) : output;
}

export function runToJson({ calls, user: _, ...opening }: RecordedRun, labels: Dict = {}): Dict {
  return { ...opening, steps: calls.map(({ isWrite: _isWrite, ...call }) => ({ ...call, ...labels })) };
}

export function callOf({ tool, args, output, context, at }: Step): RecordedCall {
  return { tool, args: isDict(args) ? args : {}, output, context, at: at && at / 1000 };
}

export function runOf({ episode }: Example): RecordedRun {
  const { id, prompt, actor, trust, context, steps } = toEpisode(episode);
  const words = [prompt ?? [], ...steps.map(({ heard }) => heard ?? [])].flat();
  return { id, prompt: words.join("\n"), actor, trust, context, calls: steps.map(callOf) };
}

/** Each ask is reported, and then runs as approved. */
export function playRun(simulator: Simulator, run: RecordedRun, program?: string): Promise<PlayedStep[]> {
  return simulator(toEpisode(runToJson(run, { approved: true, program })));
}

export function isStricter(first: PlayedStep, second: PlayedStep): boolean {
  const rank = ({ decision, ran }: PlayedStep): number => (ran ? VERDICTS.indexOf(decision.verdict) : -1);
  return rank(first) < rank(second);
}
