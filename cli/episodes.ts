import { statSync } from "node:fs";
import { BadLine, type Episode, filesIn, type ReadOptions, readEpisodes } from "../toolchain/inputs/index.js";
import { EXIT_USAGE } from "./failure.js";

type FileEpisode = Episode & { readonly file: string };

const BAR_WIDTH = 30;
const QUIET_MILLISECONDS = 300;

/** Names the line on standard error, and makes the command fail once it has done the rest. */
export function reportBadLine(error: BadLine): void {
  console.error(`ahc: ${error.message}`);
  process.exitCode = EXIT_USAGE;
}

export function reportBadEpisode(error: Error, { file, line }: FileEpisode): void {
  reportBadLine(new BadLine(file, line, error.message));
}

const REPORTING: ReadOptions = {
  onBadLine: reportBadLine,
  onWarning: (message) => console.error(`warning: ${message}`),
};

/** Options for reading `files` that report bad lines and, on a terminal, draw a progress bar. */
export function readingOptions(files: readonly string[], showProgress = true): ReadOptions {
  if (!showProgress || !process.stderr.isTTY || files.includes("-")) return REPORTING;
  const total = files.reduce((sum, file) => sum + (statSync(file, { throwIfNoEntry: false })?.size ?? 0), 0);
  let done = 0;
  let drawn = Date.now();
  const onProgress = (bytes: number): void => {
    done += bytes;
    if (done >= total) process.stderr.write("\r\x1b[K");
    else if (Date.now() - drawn > QUIET_MILLISECONDS) {
      drawn = Date.now();
      const bar = "#".repeat(Math.floor((BAR_WIDTH * done) / total)).padEnd(BAR_WIDTH, "-");
      process.stderr.write(`\r[${bar}] ${Math.floor((100 * done) / total)}%\r`);
    }
  };
  return { ...REPORTING, onProgress };
}

/** The episodes of all the files and folders, in order. */
export async function* episodesIn(paths: readonly string[], showProgress = true): AsyncGenerator<FileEpisode> {
  const files = filesIn(paths);
  const options = readingOptions(files, showProgress);
  for (const file of files) for await (const episode of readEpisodes(file, options)) yield { ...episode, file };
}
