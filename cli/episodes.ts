import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { History } from "../runtime/index.js";
import { isRedis, storeIn } from "../runtime/location.js";
import { DATABASE_NAME } from "../runtime/stores/sqlite/database.js";
import { historyEpisodes } from "../toolchain/history/episodes.js";
import {
  BadLine,
  type Episode,
  filesIn,
  HISTORY,
  type Line,
  type ReadOptions,
  readEpisodes,
} from "../toolchain/inputs/index.js";
import { EXIT_USAGE } from "./failure.js";
import { type HistoryOptions, NOT_RECORDED, openHistoryStore } from "./history.js";
import { warn } from "./print.js";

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

const REPORTING: ReadOptions = { onBadLine: reportBadLine, onWarning: warn };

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

async function* recorded(options: HistoryOptions): AsyncGenerator<Line> {
  const facilities = await openHistoryStore(options);
  const { session, since } = options;
  let line = 0;
  try {
    for await (const value of historyEpisodes(new History(facilities), { session, since }))
      yield { value, line: ++line };
  } finally {
    await facilities.store.close();
  }
  if (line > 0) return;
  const isFiltered = session !== undefined || since !== undefined;
  throw new Error(isFiltered ? "no recorded session with a call matches" : `history holds no call. ${NOT_RECORDED}`);
}

/** What to read, and how. A state folder or a Redis address among the paths stands for its history. */
export function inputsOf(
  paths: readonly string[],
  options: HistoryOptions = {},
  showProgress = true,
): { readonly files: string[]; readonly reading: ReadOptions } {
  const stores = paths.filter((path) => isRedis(path) || existsSync(join(storeIn(path), DATABASE_NAME)));
  if (stores.length > 1) throw new Error("only one store's history can be read at a time");
  const files = filesIn(paths.filter((path) => !stores.includes(path)));
  const reading = readingOptions(files, showProgress);
  if (stores.length === 0 && !options.history) return { files, reading };
  const named = stores[0] ? { ...options, state: stores[0], redis: undefined } : options;
  return { files: [...files, HISTORY], reading: { ...reading, history: () => recorded(named) } };
}

/** The episodes of all the files and folders, in order, and then those of history. */
export async function* episodesIn(
  paths: readonly string[],
  options?: HistoryOptions,
  showProgress = true,
): AsyncGenerator<FileEpisode> {
  const { files, reading } = inputsOf(paths, options, showProgress);
  if (files.length === 0) throw new Error("give files to read, or --history");
  for (const file of files) for await (const episode of readEpisodes(file, reading)) yield { ...episode, file };
}
