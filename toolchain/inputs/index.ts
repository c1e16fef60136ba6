import type { Dict } from "../../ir/data.js";
import { auditEpisodes, isAuditRecord } from "./audit.js";
import { type Episode, toEpisode } from "./episode.js";
import { BadLine, type Line, orBadLine, type ReadOptions, readJsonLines } from "./json-lines.js";
import { readValues } from "./logs/index.js";

export type { Episode, Recorded, Step } from "./episode.js";
export { allApproved, isEpisode, MAX_SECONDS, TRACE_CHANNEL, toEpisode } from "./episode.js";
export { filesIn } from "./files.js";
export { HISTORY } from "./json-lines.js";
export { BadLine, isAuditRecord, type Line, type ReadOptions, readJsonLines, readValues };

/** To bound memory, a longer audit log gives a session as several episodes of one id. */
const MAX_HELD_DECISIONS = 10_000;

/** Streams a file of episodes, upstream's traces, audit records or agents' logs, in any mix. */
export function readEpisodes(file: string, options: ReadOptions = {}): AsyncGenerator<Episode> {
  return episodesOf(readValues(file, options), file, options);
}

export async function* episodesOf(
  lines: AsyncIterable<Line>,
  file: string,
  options: ReadOptions,
): AsyncGenerator<Episode> {
  const decisions: (Line & { readonly value: Dict })[] = [];
  for await (const { value, line } of lines) {
    if (isAuditRecord(value)) {
      if (value.event === "decision" && !value.repeated) decisions.push({ value, line });
      if (decisions.length >= MAX_HELD_DECISIONS) yield* auditEpisodes(decisions.splice(0));
      continue;
    }
    const episode = orBadLine(file, line, options, () => toEpisode(value, line));
    if (episode) yield episode;
  }
  yield* auditEpisodes(decisions);
}
