import { type Episode, isEpisode } from "../episode.js";
import { subAgentFiles } from "../files.js";
import { HISTORY, type Line, type ReadOptions, readJsonLines } from "../json-lines.js";
import { ChatLogs } from "./chat.js";
import { Transcripts } from "./claude-code.js";
import { GenAiTraces } from "./gen-ai.js";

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
