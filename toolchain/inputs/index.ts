import { AuditSessions, isAuditRecord } from "./audit.js";
import { type Episode, toEpisode } from "./episode.js";
import { BadLine, type Line, orBadLine, type ReadOptions, readJsonLines } from "./json-lines.js";
import { readValues } from "./logs/index.js";

export type { Episode, Recorded, Step } from "./episode.js";
export { allApproved, isEpisode, TRACE_CHANNEL, toEpisode } from "./episode.js";
export { filesIn } from "./files.js";
export { HISTORY } from "./json-lines.js";
export { BadLine, isAuditRecord, type Line, type ReadOptions, readJsonLines, readValues };

/** Streams a file of episodes, upstream's traces, audit records or agents' logs, in any mix. */
export function readEpisodes(file: string, options: ReadOptions = {}): AsyncGenerator<Episode> {
  return episodesOf(readValues(file, options), file, options);
}

export async function* episodesOf(
  lines: AsyncIterable<Line>,
  file: string,
  options: ReadOptions,
): AsyncGenerator<Episode> {
  const audited = new AuditSessions();
  for await (const { value, line } of lines) {
    if (isAuditRecord(value)) {
      audited.add(value, line);
      if (audited.isFull) yield* audited.take();
      continue;
    }
    const episode = orBadLine(file, line, options, () => toEpisode(value, line));
    if (episode) yield episode;
  }
  yield* audited.take();
}
