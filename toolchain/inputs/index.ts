import type { Dict } from "../../ir/data.js";
import { auditEpisodes, isAuditRecord } from "./audit.js";
import { type Episode, isEpisode, toEpisode } from "./episode.js";
import { subAgentFiles } from "./files.js";
import { BadLine, HISTORY, type Line, orBadLine, type ReadOptions, readJsonLines } from "./json-lines.js";
import { ChatLogs } from "./logs/chat.js";
import { Transcripts } from "./logs/claude-code.js";
import { GenAiTraces } from "./logs/gen-ai.js";

export type { Episode, Recorded, Step } from "./episode.js";
export { allApproved, isEpisode, MAX_SECONDS, TRACE_CHANNEL, toEpisode } from "./episode.js";
export { filesIn } from "./files.js";
export { HISTORY } from "./json-lines.js";
export { BadLine, isAuditRecord, type Line, type ReadOptions, readJsonLines };

/** To bound memory, a longer audit log gives a session as several episodes of one id. */
const MAX_HELD_DECISIONS = 10_000;

const asLine = (episode: Episode): Line => ({ value: episode, line: episode.line });

/** The values of a file, where each conversation of an agent's log has become one that `toEpisode` takes. */
export async function* readValues(file: string, options: ReadOptions = {}): AsyncGenerator<Line> {
  if (file === HISTORY && options.history) return yield* options.history();
  const transcripts = new Transcripts();
  const logs = [transcripts, new GenAiTraces(), new ChatLogs()];
  for await (const line of readJsonLines(file, options)) {
    let episodes: Episode[] | undefined;
    if (!isEpisode(line.value)) for (const log of logs) episodes ??= log.add(line);
    yield* episodes?.map(asLine) ?? [line];
  }
  for (const other of subAgentFiles(file))
    for await (const line of readJsonLines(other, { ...options, onProgress: undefined })) transcripts.add(line);
  const episodes = logs.flatMap((log) => log.finish());
  const bare = episodes.flatMap(({ steps }) => steps).filter(({ args }) => args === undefined).length;
  if (bare > 0) options.onWarning?.(`${file}: no arguments were recorded for ${bare} of its calls, so they have none`);
  yield* episodes.map(asLine);
}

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
