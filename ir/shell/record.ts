import type { FeederRecord, PathRecord } from "../parsed/records.js";
import { parseUrl } from "../parsed/url.js";
import type { Analysis, Frame, Target } from "./analysis.js";
import { baseName, type Field, isKnown, type Stream, sourcesOf } from "./field.js";
import { locate } from "./locate.js";
import { type Named, NOTHING } from "./operands.js";
import { isAmong } from "./options.js";
import { DOWNLOADERS } from "./programs.js";

function quote(text: string): string {
  return /^[^\s'"\\;&|<>()`]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

function distinct(paths: readonly (PathRecord | null)[]): PathRecord[] {
  return [...new Map(paths.flatMap((path) => (path ? [[path.text, path] as const] : []))).values()];
}

export function isDownloaded({ sources }: Stream): boolean {
  return sources.some((source) => isAmong(source.name, DOWNLOADERS));
}

/** What the line itself has put into these files. */
export function storedIn(paths: readonly (PathRecord | null)[], analysis: Analysis): Stream[] {
  return paths.flatMap((path) => (path && analysis.files.get(path.text)) ?? []);
}

/** Lists one command. With no `words` it is a bare assignment or redirect, and has no name. */
export function addRecord(words: readonly Field[], frame: Frame, named: Named = NOTHING): FeederRecord {
  const { analysis, state } = frame;
  const locateAll = (fields: readonly Field[], targets: readonly Target[]): (PathRecord | null)[] => [
    ...fields.flatMap((field) => locate(field, state, analysis)),
    ...targets.flatMap((target) => locate(target.file, target.state, analysis)),
  ];
  const paths = locateAll(named.paths, frame.targets);
  const writes = locateAll(
    named.writes,
    frame.targets.filter((target) => target.written),
  );
  const addresses = words
    .slice(1)
    .flatMap(({ text }) => /^(?:[\w-]+=)?([a-z][a-z\d+.-]*:\/\/.*)/is.exec(text)?.[1] ?? []);
  const bareAddresses = named.urls.filter((field) => field.certainty !== "unknown").map((field) => field.text);
  const urls = [...new Set([...addresses, ...bareAddresses])].map(parseUrl);
  // Where the host names no working folder, `git status` is not made unknown by its `status`.
  const isLost = analysis.cwd !== null && state.folders.includes(null) && paths.includes(null);
  const fields = [...words, ...frame.env, ...frame.targets.map((target) => target.file)];
  // What `xargs` appends has no written form.
  const texts = words.filter((word) => word.text !== "" || word.certainty !== "unknown").map((word) => word.text);

  const command: FeederRecord = {
    name: baseName(texts[0] ?? ""),
    args: texts.slice(1),
    text: texts.map(quote).join(" "),
    env: frame.env.map((field) => field.text),
    paths: distinct(paths),
    writes: distinct(writes),
    urls: urls.filter((url) => url !== null),
    dynamic: !fields.every(isKnown) || isLost || writes.includes(null) || urls.includes(null),
  };
  for (const target of frame.targets) analysis.listedTargets.add(target);
  const downloads = storedIn(paths, analysis).filter(isDownloaded);
  analysis.add(command, sourcesOf([...(frame.input ? [frame.input] : []), ...fields, ...downloads]));
  return command;
}
