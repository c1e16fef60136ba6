import type { FeederRecord, PathRecord } from "../records.js";
import type { Analysis, ShellFrame } from "./analysis.js";
import { type Field, type Stream, sourcesOf } from "./field.js";
import { isAmong } from "./options.js";

/** Programs that print or save what another machine sends. */
const DOWNLOADERS = "curl wget aria2c axel fetch http https xh nc ncat netcat socat lynx";
const UNPACKERS = "tar unzip gunzip gzip bunzip2 unxz xz 7z";

export function isDownloaded({ sources }: Stream): boolean {
  return sources.some((source) => isAmong(source.name.toLowerCase(), DOWNLOADERS));
}

/** What the line itself has put into these files. */
export function storedIn(files: readonly (PathRecord | Field | null)[], analysis: Analysis): Stream[] {
  if (analysis.files.size === 0) return [];
  return files.flatMap((file) => (file && analysis.files.get(file.text)) ?? []);
}

/** Notes what a command puts into files, in case the line goes on to run them. An unknown one goes by its spelling. */
export function store(command: FeederRecord, named: readonly Field[], stream: Stream, frame: ShellFrame): void {
  const { analysis, targets } = frame;
  if (stream.content === null && !isDownloaded(stream)) return;
  const written = [...named, ...targets.filter((target) => target.written).map((target) => target.file)];
  const unplaced = written.filter((file) => file.certainty === "unknown");
  if ((unplaced.length > 0 || isAmong(command.name.toLowerCase(), UNPACKERS)) && isDownloaded(stream))
    analysis.hasStrayDownload = true;
  if (isDownloaded(stream)) analysis.downloads.push(...command.writes);
  for (const { text } of [...command.writes, ...unplaced]) {
    const earlier = analysis.files.get(text) ?? { sources: [], content: [] };
    const content = [...(earlier.content ?? []), ...(stream.content ?? [])];
    analysis.spend(content.length + stream.sources.length + earlier.sources.length);
    analysis.files.set(text, { sources: sourcesOf([earlier, stream]), content });
  }
}
