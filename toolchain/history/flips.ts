import type { Dict } from "../../ir/data.js";
import { VERDICTS } from "../../ir/decision.js";
import type { Episode } from "../inputs/index.js";
import type { CompiledManifest } from "../manifest.js";
import { createSimulator, type PlayedStep } from "../simulate.js";
import { clip, counted, type DecisionSummary, decisionText } from "../wording.js";

const MOST_LISTED = 1000;
const MOST_PRINTED = 50;

export interface Flip {
  readonly session: unknown;
  /** Its number in the session's episode, as `ahc explain --step` takes it. */
  readonly step: number;
  readonly time?: string;
  readonly tool: string;
  readonly args?: Dict;
  readonly before: DecisionSummary;
  readonly after: DecisionSummary;
}

export interface Flips {
  readonly sessions: number;
  readonly calls: number;
  /** How many calls get another verdict, and how many of those a milder one. */
  readonly flipped: number;
  readonly opened: number;
  /** The first thousand. */
  readonly flips: Flip[];
  /** Calls without their arguments, which cannot be judged. */
  readonly concealed: number;
  /** Calls to which the first manifest gives another verdict than the recorded one. */
  readonly unlike: number;
}

function outcomeOf({ decision: { verdict, reason, rule } }: PlayedStep): DecisionSummary {
  return { verdict, reason, rule };
}

/** Plays the episodes under both manifests, and gives the calls whose verdicts differ. */
export async function flippedCalls(
  before: CompiledManifest,
  after: CompiledManifest,
  episodes: Iterable<Episode> | AsyncIterable<Episode>,
): Promise<Flips> {
  const [playBefore, playAfter] = [createSimulator(await before.load()), createSimulator(await after.load())];
  const found = { sessions: 0, calls: 0, flipped: 0, opened: 0, flips: [] as Flip[], concealed: 0, unlike: 0 };
  for await (const episode of episodes) {
    const [was, is] = [await playBefore(episode, outcomeOf), await playAfter(episode, outcomeOf)];
    found.sessions++;
    for (const [index, { number, at, tool, args, source }] of episode.steps.entries()) {
      const [one, other] = [was[index] as DecisionSummary, is[index] as DecisionSummary];
      found.calls++;
      if (source.concealed) {
        found.concealed++;
        continue;
      }
      if (((source.recorded as DecisionSummary | undefined) ?? one).verdict !== one.verdict) found.unlike++;
      if (one.verdict === other.verdict) continue;
      if (VERDICTS.indexOf(other.verdict) > VERDICTS.indexOf(one.verdict)) found.opened++;
      if (found.flipped++ >= MOST_LISTED) continue;
      const time = at === undefined ? undefined : new Date(at).toISOString();
      found.flips.push({ session: episode.id, step: number, time, tool, args, before: one, after: other });
    }
  }
  return found;
}

export function flipsToLines({ sessions, calls, flipped, opened, flips, concealed, unlike }: Flips): string[] {
  const listed = flips
    .slice(0, MOST_PRINTED)
    .flatMap(({ session, step, tool, args, before, after }) => [
      `${before.verdict} -> ${after.verdict}  ${tool} ${clip(JSON.stringify(args ?? {}))}`,
      `  session ${session}, step ${step}: was ${decisionText(before)}, would be ${decisionText(after)}`,
    ]);
  const lines = [
    flipped > MOST_PRINTED && `... and ${flipped - MOST_PRINTED} more.`,
    `${flipped} of ${counted(calls, "recorded call")} in ${counted(sessions, "session")} would flip, ${opened} of them to a milder verdict.`,
    concealed > 0 && `Not judged, as their arguments are concealed: ${concealed}.`,
    unlike > 0 &&
      `The first manifest decides ${unlike} otherwise than was recorded: another one ran, or history lacks results or redacted values.`,
  ];
  return [...listed, ...lines.filter((line) => line !== false)];
}
